#!/bin/bash
# SPDX-License-Identifier: MIT
set -euo pipefail

usage()
{
	cat >&2 <<-EOF
	usage: $0 -k KERNEL -m MODULE [OPTION...] COMMAND [VNG_OPTION...]
	Like vm.sh, but the guest is booted by the virtme-ng ("vng") in PATH. It sees the host's
	files, read-only, and starts in the checkout. Run it from there.
	  -k KERNEL   a kernel image or build tree
	  -m, -g, -x, -n, -s and -A are as for vm.sh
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
	# The machine is that of vm.sh. One serial port is a filler: the channel must be the third.
	exec "$VNG_MODEL" "$VNG_GPUS" qemu-system-x86_64 "${arguments[@]}" -serial null \
		-accel tcg,thread=single -cpu qemu64 -machine memory-backend=ram \
		-object "memory-backend-memfd,id=ram,size=$memory,share=on"
}

# Prints the guest's commands for loading the GPUs' drivers.
load_drivers()
{
	local driver

	for driver in $(tr , '\n' <<<"$gpus" | sed "s/^1002:.*/amdgpu/; t; s/.*/$intel_driver/" | sort -u); do
		case $driver in
		i915) echo "modprobe i915 enable_guc=0" ;;
		*) printf 'modprobe drm; insmod %q\n' "$(dirname "$module")/${driver}_standin.ko" ;;
		esac
	done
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

[[ ! -v VNG_GPUS ]] || be_qemu "$@"
# shellcheck source=selftests/support/suites.sh
. selftests/support/suites.sh

kernel='' module='' gpus=9a49 intel_driver=i915 load_driver=1
# udev would load the real xe and amdgpu, which cannot drive the models.
append='modprobe.blacklist=i915,xe,amdgpu mitigations=off no_timer_check norandmaps'
append+=' cryptomgr.notests'
while getopts k:m:g:xns:a:A: option; do
	case $option in
	k) kernel=$OPTARG ;;
	m) module=$OPTARG ;;
	g) gpus=$OPTARG ;;
	x) intel_driver=xe ;;
	n) load_driver=0 ;;
	s) folder=$(suite_folder "$OPTARG")
	   read -ra preset < <(suite_options "$folder")
	   set -- "${preset[@]}" -A "gputally_suite=$OPTARG" "${@:OPTIND}"; OPTIND=1 ;;
	a) ;;	# in some suites' options; this guest has every file already
	A) append+=" $OPTARG" ;;
	*) usage ;;
	esac
done
shift $((OPTIND - 1))
[[ $kernel && $module && $# -ge 1 ]] || usage
command -v vng >/dev/null || { echo "virtme-ng is not installed: there is no vng in PATH" >&2; exit 1; }

# In a file, because virtme-ng passes a command on the kernel's command line, which is short.
script=$(mktemp build/vng.XXXXXX)
trap 'rm -f "$script"' EXIT
{
	declare -f connect_to_host
	echo "connect_to_host; set -e"
	((load_driver == 0)) || load_drivers
	printf 'insmod %q\n' "$module"
	# shellcheck disable=SC2016 # for the guest's shell
	echo 'set +e; PATH=$PWD/build:$PWD/build/selftests/rig:$PATH'
	printf '%s\n' "$1"
} >"$script"

VNG_GPUS=$gpus VNG_MODEL=$PWD/build/selftests/rig/gpu-model \
	vng --run "$kernel" --qemu "$PWD/selftests/rig/vng.sh" --disable-kvm --disable-microvm \
	--force-9p --user root --cpus 2 --append "$append" "${@:2}" --exec "bash $script"
