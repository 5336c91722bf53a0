#!/bin/bash
# SPDX-License-Identifier: MIT
#
# Usage: setup.sh CACHE KERNEL_SERIES...
#        setup.sh --packages-only [MORE_PACKAGES...]
#
# On Debian 12 or 13, installs the missing packages, and unpacks guest kernels and parts of the
# kernel source into CACHE. Kernel packages are never installed: that would change what the host
# boots. On any other system it installs nothing, and says what is missing.
set -euo pipefail
# shellcheck source=scripts/debian.sh
. scripts/debian.sh
# shellcheck source=scripts/unpack.sh
. scripts/unpack.sh
PATH=$PATH:/usr/sbin

# Debian's package, and after a colon how any other system shows that it has the same thing:
# a command, <a header>, or nothing if only a few tests or the linters need it.
needs=(
	# build
	gcc:cc make:make pkgconf:pkg-config 'libc6-dev:<stdio.h>' 'libdrm-dev:<xf86drm.h>'
	'libexpat1-dev:<expat.h>' 'libjansson-dev:<jansson.h>' 'libcsv-dev:<csv.h>'
	'libyaml-dev:<yaml.h>' 'libncurses-dev:<curses.h>' 'libmicrohttpd-dev:<microhttpd.h>' 'zlib1g-dev:<zlib.h>'
	'libsqlite3-dev:<sqlite3.h>' 'libyajl-dev:<yajl/yajl_parse.h>'
	'libtraceevent-dev:<traceevent/event-parse.h>' libtracefs-dev:
	# the library for ROCm programs, and the kernels of their tests
	libhsa-runtime-dev: lld:
	# the module for Debian 12's kernels
	gcc-12: libelf-dev:
	# rig
	qemu-system-x86:qemu-system-x86_64 busybox-static:busybox cpio:cpio kmod:modprobe
	xz-utils:xz zstd:zstd
	# tests
	intel-gpu-tools:i915-perf-reader jq:jq tmux:tmux git:git python3-yaml: abigail-tools:abidw
	clang:clang libclang-rt-dev:
	# linters
	sparse: clang-tidy: shellcheck: perl: python3-docutils: python3-pygments:
)

has()
{
	if [[ $1 == '<'* ]]; then
		echo "#include $1" | cc -M - &>/dev/null
	else
		command -v "$1" >/dev/null
	fi
}

advise_other_system()
{
	local need missing=()

	for need in "${needs[@]}"; do
		[[ $need == *: ]] || has "${need#*:}" || missing+=("${need#*:} (Debian's ${need%%:*})")
	done
	[[ -d /lib/modules/$(uname -r)/build ]] || missing+=("the headers of Linux $(uname -r)")

	echo "\"make setup\" installs packages and fetches kernels only on Debian 12 and 13."
	if ((${#missing[@]})); then
		echo "This system lacks:"
		printf '  %s\n' "${missing[@]}"
	else
		echo "This system has the programs and headers that the rig needs."
	fi
	cat <<-EOF
	To test with the running kernel, in QEMU, unpack the source of Linux 6.12 or later for its
	kselftest harness, and run:
	  make test-kernel KERNEL=/boot/vmlinuz-$(uname -r) KERNEL_SOURCE=FOLDER
	See Documentation/using/howto-own-kernel.rst.
	EOF
}

# fill_cache KERNEL_SERIES...
fill_cache()
{
	local series

	flock 9
	provide_source linux-source bookworm linux-source-6.12 "${tool_sources[@]}"
	provide_source linux-source-newest trixie-backports linux-source "${driver_headers[@]}"
	[[ -e $cache/promtool/prometheus ]] || fill promtool unpack_promtool
	for series; do
		case $series in
		6.1) provide_kernel "$series" bookworm linux-headers-amd64 ;;
		6.12) provide_kernel "$series" bookworm linux-headers-6.12-amd64 ;;
		newest) provide_kernel "$series" trixie-backports linux-headers-amd64 ;;
		esac
	done
}

if [[ ! $(debian_release) ]]; then
	advise_other_system >&2
	exit 1
fi

if [[ $1 == --packages-only ]]; then
	install_packages "${needs[@]%%:*}" "${@:2}"
	exit
fi
mkdir -p "$1"
cache=$(realpath -s "$1")
shift
for series; do
	[[ $series =~ ^(6\.1|6\.12|newest)$ || -d $cache/linux-$series ]] ||
		{ echo "there is no kernel series \"$series\": choose from 6.1, 6.12 and newest" >&2; exit 2; }
done

# The cache is filled while the other packages are installed.
install_packages debian-archive-keyring kmod xz-utils zstd
find_mirrors
fill_cache "$@" 9>"$cache/setup.lock" &
install_packages "${needs[@]%%:*}"
wait $!
