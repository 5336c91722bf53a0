#!/bin/bash
# SPDX-License-Identifier: MIT
#
# Usage: adopt-kernel.sh IMAGE|BUILD_TREE FOLDER
#
# Fills FOLDER with links, so that it is laid out like the kernels of "make setup".
# Nothing is written to the kernel's own folders.
set -euo pipefail
PATH=$PATH:/usr/sbin

die()
{
	echo "$*" >&2
	exit 1
}

# A bzImage has the magic "HdrS" at 0x202, and at 0x20e the offset of its version, less 0x200.
release_of()
{
	if [[ $(od -An -j $((0x202)) -N 4 -t x4 "$1" 2>&1) == ' 53726448' ]]; then
		dd if="$1" bs=1 skip=$(($(od -An -j $((0x20e)) -N 2 -t u2 "$1") + 0x200)) count=80 \
			status=none | tr '\0' ' ' | awk 'NR == 1 { print $1 }'
	else
		grep -aoE 'Linux version [0-9][^ ]*' "$1" | awk 'NR == 1 { print $3 }' || true
	fi
}

# Before Linux 6.2, modules.order names *.ko; since then, *.o. The links leave out the
# folders, because depmod skips any that is named "build" or "source".
link_built_modules()
{
	mkdir -p "$modules"
	[[ ! -e $tree/modules.order ]] || sed -E 's/\.k?o$/.ko/' "$tree/modules.order" |
		while read -r module; do echo "$tree/$module"; done |
		xargs -r -d '\n' ln -s -t "$modules"
	cp "$tree"/modules.builtin* "$modules"
	touch "$modules/modules.order"
	depmod -b "$folder" "$release"
}

# In lib/modules of the nearest folder above the image that has them, as for /boot/vmlinuz-*.
link_installed_modules()
{
	local root=$image

	while [[ $root ]]; do
		root=${root%/*}
		[[ -e $root/lib/modules/$release/modules.dep ]] || continue
		ln -s "$root/lib/modules/$release" "$modules"
		# The link among the modules is absolute, so it is wrong for an unpacked package.
		for tree in "$root/build" "$modules/build"; do
			[[ -e $tree/Module.symvers ]] && return
		done
		break
	done
	tree=
}

(($# == 2)) || die "usage: $0 IMAGE|BUILD_TREE FOLDER"
image=$(realpath -e "$1") folder=$2
[[ ! -d $image ]] || image+=/arch/x86/boot/bzImage
[[ -f $image ]] || die "$1 has no arch/x86/boot/bzImage: build the kernel first"
release=$(release_of "$image")
[[ $release ]] || die "$1 is not an x86 kernel image"

modules=$folder/lib/modules/$release
mkdir -p "$folder/lib/modules"
tree=${image%/arch/x86/boot/bzImage}
tree=${tree%/vmlinux}
if [[ -e $tree/modules.builtin ]]; then link_built_modules; else link_installed_modules; fi
[[ ! $tree ]] || ln -s "$(realpath "$tree")" "$folder/build"
ln -s "$image" "$folder/vmlinuz"
echo "$release" >"$folder/release"
