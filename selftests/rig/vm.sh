#!/bin/bash
# SPDX-License-Identifier: MIT
set -euo pipefail
# shellcheck source=selftests/support/suites.sh
. selftests/support/suites.sh

usage()
{
	cat >&2 <<-EOF
	usage: $0 -k KERNEL -m MODULE [OPTION...] COMMAND
	Boots a guest with modelled GPUs, loads gputally and runs the shell COMMAND in
	/gputally, where the checkout's files keep their paths. Run it from the checkout.
	  -k KERNEL   a kernel image, a build tree, or a kernel folder made by "make setup"
	  -m MODULE   gputally.ko, built for that kernel
	  -g ID,...   PCI ids of the GPUs (default 9a49, Tiger Lake); AMD's as 1002:7300
	  -x          the Intel GPUs' driver is not i915 but xe_standin.ko, from MODULE's folder
	  -n          do not load the GPUs' drivers; AMD's is amdgpu_standin.ko
	  -i          put the GPUs behind an IOMMU
	  -a FILE     add a file or folder, with the libraries that it needs; repeatable
	  -A TEXT     add to the kernel's command line; repeatable
	  -o FOLDER   keep the console log there, and what COMMAND left in /out
	  -s SUITE    the options in selftests/SUITE/guest
	  -c          one CPU, whose time is 2 ns for each instruction however busy the host is
	  -t SECONDS  give up after this long (default 300)
	EOF
	exit 2
}

# What a healthy kernel never prints.
alarms='WARNING:|BUG[: ]|corruption|Oops|Call Trace:|Kernel panic|blocked for more than|\*ERROR\*|wedged'
alarms+='|UBSAN:|unreferenced object|usage count underflow|Unbalanced pm_runtime'

kernel='' module='' gpus=9a49 intel_driver=default load_driver=1 append='' out='' limit=300
files=(build/gputally build/selftests/rig/modelctl) iommu=() cpus=(-smp 2)
while getopts k:m:g:xGnica:A:o:s:t: option; do
	case $option in
	k) kernel=$OPTARG ;;
	m) module=$OPTARG ;;
	g) gpus=$OPTARG ;;
	x) intel_driver=xe ;;
	G) intel_driver=i915-guc ;;
	n) load_driver=0 ;;
	i) iommu=(-device 'intel-iommu,intremap=off') append+=' intel_iommu=on reboot=force' ;;
	a) files+=("$OPTARG") ;;
	A) append+=" $OPTARG" ;;
	o) out=$OPTARG ;;
	s) folder=$(suite_folder "$OPTARG")
	   read -ra preset < <(suite_options "$folder")
	   set -- "${preset[@]}" -A "gputally_suite=$OPTARG" "${@:OPTIND}"; OPTIND=1 ;;
	c) cpus=(-smp 1 -icount shift=1) ;;
	t) limit=$OPTARG ;;
	*) usage ;;
	esac
done
shift $((OPTIND - 1))
[[ $kernel && $module && $# == 1 ]] || usage

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
root=$scratch/root
: "${out:=$scratch}"
if [[ ! -e $kernel/release ]]; then
	selftests/rig/adopt-kernel.sh "$kernel" "$scratch/kernel"
	kernel=$scratch/kernel
fi

add_files()
{
	local file

	for file in "${files[@]}"; do
		[[ $file == /* ]] && cp -RL --parents "$file" "$root"
		[[ $file == /* ]] || cp -RL --parents "$file" "$root/gputally"
	done
	chmod -R u+w "$root"
	find "${files[@]}" -type f -executable -exec ldd {} + 2>/dev/null |
		awk '/\(0x/ && $(NF - 1) ~ /^\// { print $(NF - 1) }' | sort -u |
		xargs cp -L --parents -t "$root" || true
}

# Adds one of the kernel's modules after those that it needs, and prints their paths.
# The emulated CPU would take seconds to unpack a large module and to check its signature and
# its type information, so it is unpacked here, and loses both. Its code stays as it is.
add_stock_module()
{
	local path name

	PATH=$PATH:/usr/sbin modprobe -C /dev/null -d "$kernel" -S "$(<"$kernel/release")" \
		--show-depends "$1" | awk '$1 == "insmod" && !seen[$2]++ { print $2 }' |
		while read -r path; do
			name=$(basename "${path%.ko*}").ko
			case $path in
			*.zst) zstd -qdc <"$path" ;;
			*.gz) gzip -dc <"$path" ;;
			*) xz -dcf <"$path" ;;
			esac >"$root/modules/$name"
			objcopy --remove-section=.BTF "$root/modules/$name"
			echo "/modules/$name"
		done
}

# add_driver NAME PARAMETERS: prints what to give insmod, a line for each module.
add_driver()
{
	if [[ $1 == *_standin ]]; then
		add_stock_module drm
		cp "$(dirname "$module")/$1.ko" "$root/modules"
		echo "/modules/$1.ko"
	else
		add_stock_module "$1" | sed "\$s|\$| $2|"
	fi
}

make_initramfs()
{
	local driver parameters

	mkdir -p "$root"/{lib/firmware,bin,dev,proc,sys,tmp,out,modules,gputally} "$out"
	chmod 1777 "$root/tmp"
	cp /bin/busybox "$root/bin"
	ln -s busybox "$root/bin/sh"
	cp selftests/rig/init "$root"
	printf '%s\n' "$1" >"$root/command"
	add_files
	selftests/rig/drivers/prepare.sh "$(<"$kernel/release")" "$root/lib/firmware" \
		"$intel_driver" "$gpus" >"$scratch/drivers"
	while read -r driver parameters; do
		# A driver that is not to be loaded may be missing.
		add_driver "$driver" "$parameters" >"$root/modules/${driver%_standin}.order" ||
			((load_driver == 0))
	done <"$scratch/drivers"
	cp "$module" "$root/modules/gputally.ko"
	((load_driver == 0)) || awk '!seen[$1]++' "$root"/modules/*.order >"$root/modules/order"
	echo /modules/gputally.ko >>"$root/modules/order"
	(cd "$root" && find . | cpio --quiet -o -H newc -R 0:0) >"$scratch/initramfs"
}

fail()
{
	echo "# $1; the console ends:"
	grep -av '^rig-' "$out/console.log" | tail -n 60 | sed 's/^/#   /'
	exit 1
} >&2

make_initramfs "$1"

# With a thread for each CPU, QEMU drops concurrent accesses to the proxy device. It translates
# code anew for each address, so random mappings would make each program three times as slow.
boot()
{
	timeout --foreground "$limit" build/selftests/rig/gpu-model "$gpus" qemu-system-x86_64 \
		-accel tcg,thread=single -cpu qemu64 "${cpus[@]}" -m 1024 \
		-machine q35,memory-backend=ram \
		-object memory-backend-memfd,id=ram,size=1024M,share=on "${iommu[@]}" \
		-nodefaults -display none -no-reboot -kernel "$kernel/vmlinuz" \
		-initrd "$scratch/initramfs" \
		-append "console=ttyS0 loglevel=5 panic=-1 oops=panic mitigations=off no_timer_check \
			 cryptomgr.notests norandmaps nosoftlockup no_console_suspend $append" \
		-serial "file:$out/console.log" -chardev stdio,id=out,signal=off -serial chardev:out \
		</dev/null
}

# On a busy host, QEMU 7.2 can crash as the guest turns the IOMMU on or off. With reboot=force
# it is never turned off, and a guest that has not got as far as init has tested nothing yet.
for ((tries = ${#iommu[@]} ? 5 : 1; ; tries--)); do
	boot && break
	if (($? == 124 || tries == 1)) || grep -aq '^rig-began' "$out/console.log"; then
		fail "the rig failed, or took more than $limit s"
	fi
done

sed -i 's/\r$//' "$out/console.log"
grep -av '^rig-' "$out/console.log" >"$scratch/messages"
if grep -aE -m 3 -A 25 "$alarms" "$scratch/messages" | sed 's/^/#   /' >&2; then
	echo "# the guest's kernel complained" >&2
	exit 1
fi
status=$(sed -n 's/^rig-status: //p' "$out/console.log")
[[ $status ]] || fail "the guest did not finish"
sed -n 's/^rig-out: //p' "$out/console.log" | base64 -d | tar -xzm -C "$out"
exit "$status"
