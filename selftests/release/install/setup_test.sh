#!/bin/sh
# SPDX-License-Identifier: MIT
# "make setup" on a distribution that it does not know.
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh

test_another_distribution_is_told_what_it_lacks_and_how_to_test()
{
	printf 'ID=fedora\nVERSION_ID=42\n' >os-release
	mkdir bin
	for program in cat uname make cpio; do
		ln -s "$(command -v $program)" bin
	done
	# A compiler that finds every header but one
	printf '#!/bin/sh\nread -r line; [ "$%s" != "#include <csv.h>" ]\n' line >bin/cc
	chmod +x bin/cc
	exits 1 env -C "$top" OS_RELEASE="$PWD/os-release" PATH="$PWD/bin" scripts/setup.sh "$PWD/cache" 6.12
	contains err "qemu-system-x86_64 (Debian's qemu-system-x86)"
	contains err "<csv.h> (Debian's libcsv-dev)"
	contains err "make test-kernel KERNEL=/boot/vmlinuz-$(uname -r) KERNEL_SOURCE="
	equal "" "$(grep -e cpio -e yaml.h err || true)"
	[ ! -e cache ] || fail "it made a cache"
}

run_tests
