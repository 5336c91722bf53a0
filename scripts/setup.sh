#!/bin/bash
# SPDX-License-Identifier: MIT
#
# Usage: setup.sh CACHE KERNEL_SERIES...
#
# Installs the missing Debian 12 packages, and unpacks guest kernels and parts
# of the kernel source into CACHE. Kernel packages are never installed: that
# would change what the host boots.
set -euo pipefail

packages=(
	# build
	gcc gcc-12 libc6-dev make pkgconf libelf1 libdrm-dev libexpat1-dev libjansson-dev libcsv-dev
	libyaml-dev libncurses-dev
	# rig and tests
	qemu-system-x86 busybox-static cpio kmod xz-utils intel-gpu-tools jq tmux git python3-yaml
	abigail-tools clang libclang-rt-dev
	# linters
	sparse clang-tidy shellcheck perl python3-docutils python3-pygments
)

source_parts=(
	scripts/checkpatch.pl scripts/spelling.txt scripts/const_structs.checkpatch
	tools/testing/selftests/kselftest.h tools/testing/selftests/kselftest_harness.h
	tools/testing/selftests/kselftest tools/testing/selftests/run_kselftest.sh
	# The drivers' own definitions, which tests hold ours against
	include/uapi/drm/{i915_drm.h,xe_drm.h}
	include/drm/intel/{i915_drm.h,i915_pciids.h,xe_pciids.h}
	drivers/gpu/drm/i915/{i915_reg.h,i915_perf_oa_regs.h,intel_mchbar_regs.h,intel_pci_config.h}
	drivers/gpu/drm/i915/gt/{intel_gt_regs.h,intel_engine_regs.h,intel_gtt.h}
	drivers/gpu/drm/xe/regs/{xe_oa_regs.h,xe_gt_regs.h,xe_regs.h,xe_gtt_defs.h,xe_guc_regs.h}
	drivers/gpu/drm/amd/amdgpu/{amdgpu_drv.c,vid.h,soc15d.h}
	drivers/gpu/drm/amd/include/{vega10_ip_offset.h,sienna_cichlid_ip_offset.h,soc21_enum.h}
	drivers/gpu/drm/amd/include/asic_reg/gca/gfx_8_0_{d,sh_mask,enum}.h
	drivers/gpu/drm/amd/include/asic_reg/gc/gc_{9_0,10_3_0,11_0_0}_{offset,sh_mask}.h
	drivers/gpu/drm/amd/include/asic_reg/{bif/bif_5_0_d.h,nbio/nbio_6_1_offset.h}
)

as_root()
{
	if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

update_lists_once()
{
	[[ -v lists_updated ]] || as_root apt-get -qq update
	lists_updated=1
}

install_packages()
{
	local package missing=()

	for package in "${packages[@]}"; do
		[[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>&1) == installed ]] ||
			missing+=("$package")
	done
	((${#missing[@]})) || return 0
	update_lists_once
	as_root env DEBIAN_FRONTEND=noninteractive \
		apt-get install -y --no-install-recommends "${missing[@]}"
}

# dependency PACKAGE PATTERN
dependency()
{
	LC_ALL=C apt-cache depends "$1" | awk -v want="$2" '/Depends:/ && $2 ~ want { print $2 }'
}

# Each unpack_* function fills the current folder.
unpack_kernel()
{
	local series=-$1 headers release deb

	[[ $1 != 6.1 ]] || series=	# Debian 12's default kernel has no series in its name
	headers=$(dependency "linux-headers$series-amd64" '^linux-headers-')
	release=${headers#linux-headers-}
	apt-get -qq -o APT::Sandbox::User=root download "linux-image-$release" "$headers" \
		"$(dependency "$headers" '-common$')" "$(dependency "$headers" '^linux-kbuild-')"
	for deb in *.deb; do
		dpkg-deb -x "$deb" .
		rm "$deb"
	done
	[[ -e lib/modules/$release/kernel ]] || { rm -rf lib && ln -s usr/lib lib; }
	PATH=$PATH:/usr/sbin depmod -b . "$release"

	# The packaged Makefile names /usr/src; kbuild runs it from its own folder.
	sed -i "s|/usr/src/|\$(CURDIR)/../|" "usr/src/$headers/Makefile"
	ln -s "usr/src/$headers" build
	ln -s "boot/vmlinuz-$release" vmlinuz
	echo "$release" >release
}

unpack_source()
{
	apt-get -qq -o APT::Sandbox::User=root download linux-source-6.12
	dpkg-deb --fsys-tarfile ./*.deb | tar -xO ./usr/src/linux-source-6.12.tar.xz |
		tar -xJ --strip-components=1 "${source_parts[@]/#/linux-source-6.12/}"
	rm ./*.deb
	echo "${source_parts[*]}" >parts
}

# Installing its package would start a server.
unpack_promtool()
{
	apt-get -qq -o APT::Sandbox::User=root download prometheus
	dpkg-deb --fsys-tarfile ./*.deb | tar -x --strip-components=3 ./usr/bin/promtool
	rm ./*.deb
}

# fill FOLDER COMMAND...: FOLDER appears, or is replaced, only once it is complete.
fill()
{
	local folder=$1

	shift
	echo "unpacking $folder"
	update_lists_once
	rm -rf "$folder.partial" "$folder.old"
	mkdir -p "$folder.partial"
	(cd "$folder.partial"; "$@")
	[[ ! -d $folder ]] || mv "$folder" "$folder.old"
	mv "$folder.partial" "$folder"
	rm -rf "$folder.old"
}

cache=$1
shift
install_packages
grep -qsxF "${source_parts[*]}" "$cache/linux-source/parts" ||
	fill "$cache/linux-source" unpack_source
[[ -d $cache/promtool ]] || fill "$cache/promtool" unpack_promtool
for series; do
	[[ -d $cache/linux-$series ]] || fill "$cache/linux-$series" unpack_kernel "$series"
done
