#!/bin/bash
# SPDX-License-Identifier: MIT
#
# Usage: [SOURCE_DEB=FILE] debug-kernel.sh FOLDER CONFIG
#
# Builds Debian's linux-source-6.12 with the options in CONFIG, and lays FOLDER out
# like the kernels of setup.sh. It resumes an interrupted build, and does nothing while
# CONFIG and this script stay the same.
set -euo pipefail

config=$(realpath "$2")
recipe=$(cat "$0" "$config" | sha256sum)
mkdir -p "$1"
cd "$1"
! cmp -s - recipe <<<"$recipe" || exit 0

unpack()
{
	[[ ${SOURCE_DEB:-} ]] || apt-get -qq -o APT::Sandbox::User=root download linux-source-6.12
	dpkg-deb --fsys-tarfile "${SOURCE_DEB:-$(echo ./*.deb)}" |
		tar -xO ./usr/src/linux-source-6.12.tar.xz | tar -xJ
	rm -f ./*.deb
	mv linux-source-6.12 build
}

# Only our own modules are built with UBSAN: what it finds elsewhere is not ours to mend.
# lockdep's own code is optimised and built without KASAN, which saves about 30% of a guest's
# time. KASAN still checks the code that takes each lock.
kmake()
{
	MAKEFLAGS='' nice make -s -C build -j "$(nproc)" UBSAN_SANITIZE=n \
		KASAN_SANITIZE_lockdep.o=n CFLAGS_lockdep.o=-O2 "$@"
}

configure()
{
	kmake tinyconfig >/dev/null
	(cd build && scripts/kconfig/merge_config.sh -m .config "$config" >/dev/null)
	kmake olddefconfig
	if grep '^CONFIG' "$config" | grep -vxFf build/.config >&2; then
		echo "the kernel did not take these options" >&2
		exit 1
	fi
}

for package in flex bison bc libelf-dev; do
	[[ $(dpkg-query -Wf '${db:Status-Status}' $package 2>&1) == installed ]] ||
		{ echo "the debug kernel needs Debian's package $package" >&2; exit 1; }
done
echo "building a debug kernel in $PWD"
[[ -d build ]] || unpack
configure
kmake bzImage modules
# Lockdown turns signing on, but this small kernel fails to load what is signed.
kmake modules_install INSTALL_MOD_PATH="$PWD" DEPMOD=true CONFIG_MODULE_SIG_ALL=
cp build/include/config/kernel.release release
PATH=$PATH:/usr/sbin depmod -b . "$(<release)"
ln -sf build/arch/x86/boot/bzImage vmlinuz
echo "$recipe" >recipe
