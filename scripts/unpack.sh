# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2034,SC2154 # setup.sh uses the lists, and sets $cache and the mirrors
#
# Downloads packages from any suite of Debian, whichever the host runs, and unpacks them into
# folders of $cache. Source it after debian.sh.

# From Linux 6.12, so that the linters' verdict does not change with the calendar.
tool_sources=(
	scripts/checkpatch.pl scripts/spelling.txt scripts/const_structs.checkpatch
	tools/testing/selftests/kselftest.h tools/testing/selftests/kselftest_harness.h
	tools/testing/selftests/kselftest tools/testing/selftests/run_kselftest.sh
	include/uapi/drm/{i915_drm.h,xe_drm.h}
)

# From the newest kernel: the drivers' own definitions, which tests hold ours against.
driver_headers=(
	include/uapi/drm include/drm/intel 'drivers/gpu/drm/i915/*.h' drivers/gpu/drm/xe/regs
	drivers/gpu/drm/amd/amdgpu/{amdgpu_drv.c,vid.h,soc15d.h}
	drivers/gpu/drm/amd/amdkfd/kfd_device.c
	drivers/gpu/drm/amd/include/{vega10_ip_offset.h,sienna_cichlid_ip_offset.h,soc21_enum.h}
	drivers/gpu/drm/amd/include/asic_reg/gca/gfx_8_0_{d,sh_mask,enum}.h
	drivers/gpu/drm/amd/include/asic_reg/gc/gc_{9_0,9_4_3,10_1_0,10_3_0,11_0_0,11_5_0,12_0_0}_{offset,sh_mask}.h
	drivers/gpu/drm/amd/include/asic_reg/{bif/bif_5_0_d.h,nbio/nbio_6_1_offset.h}
)

# use_suite SUITE: apt now sees only SUITE, in lists of our own. The host's stay as they are.
use_suite()
{
	local state=$cache/apt/$1
	local type='deb [arch=amd64 signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]'

	mkdir -p "$state/lists/partial"
	{
		echo "$type $mirror $1 main"
		# Debian 12 has Linux 6.12 only among its security updates.
		[[ $1 == *-backports ]] || echo "$type $security_mirror $1-security main"
	} >"$state/sources.list"
	cat >"$state/apt.conf" <<-EOF
	Dir::Etc::SourceList "$state/sources.list";
	Dir::Etc::SourceParts "-";
	Dir::State::Lists "$state/lists";
	Dir::State::Status "/dev/null";
	Dir::Cache "$state";
	APT::Sandbox::User "root";
	EOF
	export APT_CONFIG=$state/apt.conf
	apt-get -qq --error-on=any update
}

# dependencies PACKAGE PATTERN
dependencies()
{
	LC_ALL=C apt-cache depends "$1" | awk -v want="$2" '/Depends:/ && $2 ~ want { print $2 }'
}

# fill NAME COMMAND...: COMMAND fills the current folder, which becomes $cache/NAME only once it
# is complete.
fill()
{
	local folder=$cache/$1

	shift
	echo "unpacking $folder"
	rm -rf "$folder.partial" "$folder.old"
	mkdir -p "$folder.partial"
	(cd "$folder.partial" || exit; "$@")
	[[ ! -d $folder ]] || mv "$folder" "$folder.old"
	mv "$folder.partial" "$folder"
	rm -rf "$folder.old"
}

# number_at FILE OFFSET BYTES
number_at()
{
	od -An -j "$(($2))" -N "$3" -t "u$3" "$1"
}

# Prints the ELF file that is packed into the bzImage $1. QEMU can boot that by its PVH entry,
# which spares the emulated CPU the unpacking. The header's fields are in the kernel's boot.rst.
extract_vmlinux()
{
	local start=$((($(number_at "$1" 0x1f1 1) + 1) * 512 + $(number_at "$1" 0x248 4)))

	# The last four bytes are the unpacked size. Debian's zstd also reads xz.
	dd if="$1" bs=1M iflag=skip_bytes,count_bytes skip="$start" \
		count=$(($(number_at "$1" 0x24c 4) - 4)) status=none | zstd -qdc
}

# unpack_kernel SUITE HEADERS_META_PACKAGE
unpack_kernel()
{
	local headers release packages deb

	use_suite "$1"
	headers=$(dependencies "$2" '^linux-headers-')
	release=${headers#linux-headers-}
	# Newer kernels have their image, modules and configuration in separate packages.
	mapfile -t packages < <(dependencies "$headers" '-common$|^linux-kbuild-'
		dependencies "linux-image-$release" '^linux-(base|binary|modules)-[0-9]')
	apt-get -qq download "linux-image-$release" "$headers" "${packages[@]}"
	for deb in *.deb; do
		dpkg-deb -x "$deb" .
		rm "$deb"
	done
	[[ -e lib/modules/$release/kernel ]] || { rm -rf lib && ln -s usr/lib lib; }
	depmod -b . "$release"

	# The packaged Makefile names /usr/src.
	# shellcheck disable=SC2016 # for make
	sed -i -e '1i usr_src := $(realpath $(dir $(realpath $(lastword $(MAKEFILE_LIST))))..)' \
		-e 's|/usr/src/|$(usr_src)/|' "usr/src/$headers/Makefile"
	ln -s "usr/src/$headers" build
	ln -s "$(find boot "lib/modules/$release" -maxdepth 1 -type f -name 'vmlinuz*' 2>/dev/null |
		sed -n 1p)" vmlinuz
	echo "$release" >release
}

# provide_kernel SERIES SUITE HEADERS_META_PACKAGE
provide_kernel()
{
	local folder=$cache/linux-$1

	[[ -d $folder ]] || fill "linux-$1" unpack_kernel "$2" "$3"
	[[ ! -e $folder/vmlinux ]] || return 0
	extract_vmlinux "$folder/vmlinuz" >"$folder/vmlinux.partial"
	mv "$folder/vmlinux.partial" "$folder/vmlinux"
}

# unpack_source SUITE PACKAGE PART...
unpack_source()
{
	local package=$2 parts=("${@:3}")

	use_suite "$1"
	[[ $package != linux-source ]] || package=$(dependencies linux-source '^linux-source-')
	apt-get -qq download "$package"
	dpkg-deb --fsys-tarfile ./*.deb | tar -xO "./usr/src/$package.tar.xz" | xz -dT0 |
		tar -x --strip-components=1 --wildcards "${parts[@]/#/$package/}"
	rm ./*.deb
	printf '%s\n' "${parts[@]}" >parts
}

# provide_source NAME SUITE PACKAGE PART...: again, if a part has been added to the list.
provide_source()
{
	local part

	for part in "${@:4}"; do
		grep -qswF -- "$part" "$cache/$1/parts" && continue
		fill "$1" unpack_source "${@:2}"
		break
	done
}

# Installing Debian 12's package would start a server.
unpack_promtool()
{
	use_suite bookworm
	apt-get -qq download prometheus
	dpkg-deb --fsys-tarfile ./*.deb | tar -x --strip-components=3 ./usr/bin/{promtool,prometheus}
	rm ./*.deb
}
