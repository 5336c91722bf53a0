#!/bin/bash
# SPDX-License-Identifier: MIT
set -euo pipefail
# shellcheck source=selftests/rig/machine.sh
. selftests/rig/machine.sh

usage()
{
	cat >&2 <<-EOF
	usage: $0 -k KERNEL -m MODULE [OPTION...] COMMAND [VNG_OPTION...]
	Like vm.sh, but the guest is booted by the virtme-ng ("vng") in PATH. It sees the host's
	files, read-only, and starts in the checkout. Run it from there.
	  -k KERNEL   a kernel image or build tree
	  -m, -g, -x, -G, -n, -s and -A are as for vm.sh; -a and -t have no effect
	EOF
	exit 2
}

# virtme-ng runs this script again, as its QEMU.
be_qemu()
{
	local arguments=() previous='' argument memory slot=16

	[[ $1 != --version ]] || exec qemu-system-x86_64 --version
	for argument; do
		case "$previous $argument" in
		'-m '*) memory=$argument ;;
		# QEMU would give these the GPUs' slots.
		'-device '*-pci | '-device '*-pci,* | '-device i6300esb'*)
			printf -v argument %s,addr=%x "$argument" $((slot++)) ;;
		esac
		arguments+=("$argument") previous=$argument
	done
	qemu_command "$VNG_GPUS" "$memory"
	# One serial port is a filler: the channel must be the third.
	exec "${qemu[@]}" "${arguments[@]}" -serial null
}

# Runs in the guest. virtme-ng leaves these links to udev; on a host that has none, the
# command's output and status would be lost.
connect_to_host()
{
	local port

	[[ ! -d /dev/virtio-ports ]] || return 0
	mkdir /dev/virtio-ports
	for port in /sys/class/virtio-ports/*; do
		[[ ! -e $port/name ]] || ln -s "/dev/${port##*/}" "/dev/virtio-ports/$(<"$port/name")"
	done
	# A port can be open only once, so these have their own.
	ln -sf virtio-ports/virtme.dev_stdout /dev/stdout
	ln -sf virtio-ports/virtme.dev_stderr /dev/stderr
	exec >/dev/virtio-ports/virtme.stdout 2>/dev/virtio-ports/virtme.stderr
}

# Runs in the guest: load_modules FOLDER, which gather_modules has filled.
load_modules()
{
	local module

	printf %s "$1/lib/firmware" >/sys/module/firmware_class/parameters/path
	while read -r module; do
		[[ ! -d /sys/module/$(basename "${module%%.ko*}" | tr - _) ]] || continue
		# shellcheck disable=SC2086 # a file name, then its parameters
		insmod "$1"$module
	done <"$1/modules/order"
}

[[ ! -v VNG_GPUS ]] || be_qemu "$@"

parse_options "$@"
((${#operands[@]} >= 1)) || usage
[[ ${#iommu[@]} == 0 && ${cpus[1]} == 2 && ! $out ]] ||
	{ echo "-i, -c and -o need vm.sh" >&2; exit 2; }
command -v vng >/dev/null || { echo "virtme-ng is not installed: there is no vng in PATH" >&2; exit 1; }

# In the checkout, because the guest has a /tmp of its own.
scratch=$(mktemp -d "$PWD/build/vng.XXXXXX")
trap 'rm -rf "$scratch"' EXIT
image=$kernel
adopt_kernel "$scratch/kernel"
gather_modules "$scratch"

# In a file, because virtme-ng passes a command on the kernel's command line, which is short.
{
	declare -f connect_to_host load_modules
	printf 'connect_to_host; set -e; cd %q; load_modules %q; set +e\n' "$PWD" "$scratch"
	# shellcheck disable=SC2016 # for the guest's shell
	echo 'PATH=$PWD/build:$PWD/build/selftests/rig:$PATH'
	printf 'export GUEST=%q\n%s\n' "$guest" "${operands[0]}"
} >"$scratch/command"

# udev would load the drivers without the parameters and the firmware that the models need.
VNG_GPUS=$gpus vng --run "$image" --qemu "$PWD/selftests/rig/vng.sh" --disable-kvm \
	--disable-microvm --force-9p --user root --cpus 2 \
	--append "modprobe.blacklist=i915,xe,amdgpu $append" "${operands[@]:1}" \
	--exec "bash ${scratch@Q}/command" || {
	status=$?
	((status != 255)) || echo "the guest did not finish: is udev installed? Add -v to see why" >&2
	exit $status
}
