#!/bin/bash
# SPDX-License-Identifier: MIT
# Usage: intel.sh KERNEL_RELEASE FIRMWARE_FOLDER INTEL_DRIVER DEVICE_ID...; see prepare.sh.
set -euo pipefail

release=$1 firmware=$2 choice=$3
shift 3

# The drivers read only the header of the GuC's firmware, and the model runs none of the rest.
write_firmware()
{
	local header=() word i

	header[7]=64 header[8]=64 header[9]=1		# dwords of key, modulus and exponent
	header[1]=$((32 + 64 + 64 + 1))			# those, with the header
	header[6]=$((header[1] + 1024))			# and with 4 KiB of code
	header[16]=$((70 << 16 | 60 << 8))		# release 70.60.0
	header[17]=$((1 << 16 | 26 << 8))		# interface 1.26.0
	header[30]=4096					# bytes of private data
	for i in {0..31}; do
		word=$(printf %08x "${header[i]:-0}")
		printf %b "\\x${word:6:2}\\x${word:4:2}\\x${word:2:2}\\x${word:0:2}"
	done
	head -c $((4096 + 4 * 64)) /dev/zero
}

# kernel_is_from VERSION
kernel_is_from()
{
	printf '%s\n' "$1" "$release" | sort --check=quiet --version-sort
}

lacks()
{
	echo "# Linux $release has no $1: that needs $2 or later" >&2
}

for_i915=() for_xe=()
for id; do
	case $choice:$id in
	xe:* | *:64* | *:e2* | *:b0* | *:fd8* | *:d7*) for_xe+=("$id") ;;
	*) for_i915+=("$id") ;;
	esac
done
write_firmware >"$firmware/guc.bin"
# An empty path turns the other two microcontrollers off.
paths='guc_firmware_path=guc.bin huc_firmware_path= gsc_firmware_path='

if ((${#for_i915[@]})); then
	if [[ " ${for_i915[*]}" == *" "@(56|7d|b64)* ]] && ! kernel_is_from 6.7; then
		lacks "i915 that drives both DG2 and Meteor Lake" 6.7
	fi
	# DG1 is modelled only as far as the module needs, without its memory.
	# At a reset, error capture would copy every buffer through the aperture, which takes minutes.
	echo "i915 enable_guc=$([[ $choice == i915-guc ]] && echo 1 || echo -1)" error_capture=0 \
		"force_probe=!4905,!4906,!4907,!4908,!4909 $paths"
fi
if ((${#for_xe[@]} == 0)); then
	exit
elif kernel_is_from 6.12; then
	echo "xe force_probe=$(IFS=,; echo "${for_xe[*]}") probe_display=0 $paths"
else
	lacks "xe to drive ${for_xe[*]}" 6.12
	[[ $choice != xe ]]
fi
