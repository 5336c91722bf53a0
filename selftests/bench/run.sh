#!/bin/bash
# SPDX-License-Identifier: MIT
# Usage: CACHE=... KERNEL=... run.sh [PART...], from the checkout; see "make bench".
set -euo pipefail

in_guest()
{
	local script=selftests/bench/$1

	shift
	selftests/rig/vm.sh -k "$CACHE/linux-$KERNEL" -m "build/module-$KERNEL/kmod/gputally.ko" \
		-a "$script" "$@" "sh $script"
}

# Debian 12 has no libxe_oa, but the Debian 13 that "make test-newest" fills has.
beside_igt()
{
	local library=usr/lib/x86_64-linux-gnu/libxe_oa.so.1.5

	if [[ ! -e /$library && -e $CACHE/debian-13/$library ]]; then
		scripts/in-debian-13.sh "$CACHE" "$@"
	else
		"$@"
	fi
}

if [[ ${VENDOR_DATA:-} ]]; then
	VENDOR_DATA=$(realpath -e "$VENDOR_DATA")
	export VENDOR_DATA
fi
files=$(mktemp -d build/bench.XXXXXX)
trap 'rm -rf "$files"' EXIT

sed -n '/^model name/ { s/.*: /CPU: /p; q }' /proc/cpuinfo
(($#)) || set -- library command intel amd monitor
for part; do
	case $part in
	library) beside_igt build/selftests/bench/host library "${CASES:-*}" ;;
	command) beside_igt build/selftests/bench/host command "$files" ;;
	intel) in_guest intel.sh -c -t 900 -a build/selftests/bench/pace -a /usr/bin/i915-perf-recorder ;;
	amd) in_guest amd.sh -g 1002:687f,1002:740f ;;
	monitor) in_guest monitor.sh -c -t 1800 -g 9a49,7d55,1002:687f,1002:73bf \
		-a /usr/lib/x86_64-linux-gnu/libmicrohttpd.so.12 ;;
	*) echo "there is no part \"$part\": the parts are library, command, intel, amd and monitor" >&2
		exit 2 ;;
	esac
done
