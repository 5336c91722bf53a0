#!/bin/bash
# SPDX-License-Identifier: MIT
set -euo pipefail
# shellcheck source=selftests/rig/machine.sh
. selftests/rig/machine.sh

usage()
{
	cat >&2 <<-EOF
	usage: $0 -k KERNEL -m MODULE [OPTION...] COMMAND
	Boots a guest with modelled GPUs, loads gputally and runs the shell COMMAND in
	/gputally, where the checkout's files keep their paths. Run it from the checkout.
	  -k KERNEL   a kernel image, a build tree, or a kernel folder made by "make setup"
	  -m MODULE   gputally.ko, built for that kernel
	  -g ID,...   PCI ids of the GPUs (default 9a49, Tiger Lake); AMD's as 1002:7300
	  -x          give all Intel GPUs to xe, and not each to its usual driver
	  -G          give all Intel GPUs to i915, with submission through the GuC
	  -n          do not load the GPUs' drivers
	  -i          put the GPUs behind an IOMMU
	  -a FILE     add a file or folder, with the libraries that it needs; repeatable.
	              terminfo/LETTER stands for that part of the system's terminfo database
	  -A TEXT     add to the kernel's command line; repeatable
	  -o FOLDER   keep the console log there, and what COMMAND left in /out
	  -s SUITE    the options in that suite's file "guest"; for "guest.NAME", SUITE.NAME
	  -c          one CPU, whose time is 2 ns for each instruction however busy the host is
	  -t SECONDS  give up after this long (default 300)
	EOF
	exit 2
}

parse_options "$@"
((${#operands[@]} == 1)) || usage
busybox=$(command -v busybox)
files+=(build/gputally build/selftests/rig/modelctl "$busybox")

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
root=$scratch/root
: "${out:=$scratch}"
adopt_kernel "$scratch/kernel"

add_files()
{
	local file terminfo

	# Debian 12 and 13 keep the descriptions of terminals in different folders.
	[[ -d /lib/terminfo ]] && terminfo=/lib/terminfo || terminfo=/usr/share/terminfo
	files=("${files[@]/#terminfo\//$terminfo/}")
	for file in "${files[@]}"; do
		if [[ $file == /* ]]; then
			# The copy of a read-only folder must still take the next file.
			cp -RL --parents "$file" "$root"
			chmod -R u+w "$root"
		else
			cp -RL --parents "$file" "$root/gputally"
		fi
	done
	chmod -R u+w "$root"
	find "${files[@]}" -xtype f \( -executable -o -name '*.so.*' \) -exec ldd {} + 2>/dev/null |
		awk '/\(0x/ && $(NF - 1) ~ /^\// { print $(NF - 1) }' | sort -u |
		xargs cp -L --parents -t "$root" || true
}

make_initramfs()
{
	mkdir -p "$root"/{bin,dev,proc,sys,tmp,out,gputally} "$out"
	chmod 1777 "$root/tmp"
	cp "$busybox" "$root/bin"
	ln -s busybox "$root/bin/sh"
	cp selftests/rig/init "$root"
	printf '%s\n' "$1" >"$root/command"
	add_files
	gather_modules "$root"
	(cd "$root" && find . | cpio --quiet -o -H newc -R 0:0) >"$scratch/initramfs"
}

fail()
{
	echo "# $1; the console ends:"
	grep -av '^rig-' "$out/console.log" | tail -n 60 | sed 's/^/#   /'
	exit 1
} >&2

make_initramfs "${operands[0]}"

boot()
{
	local image=$kernel/vmlinux

	[[ -e $image ]] || image=$kernel/vmlinuz
	qemu_command "$gpus" 1024M
	timeout --foreground "$limit" "${qemu[@]}" -machine q35 -m 1024 "${cpus[@]}" "${iommu[@]}" \
		-nodefaults -display none -no-reboot -kernel "$image" -initrd "$scratch/initramfs" \
		-append "console=ttyS0 loglevel=5 panic=-1 oops=panic no_console_suspend $append" \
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
check_console "$out/console.log"
status=$(sed -n 's/^rig-status: //p' "$out/console.log")
[[ $status ]] || fail "the guest did not finish"
sed -n 's/^rig-out: //p' "$out/console.log" | base64 -d | tar -xzm -C "$out"
exit "$status"
