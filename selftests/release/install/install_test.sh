#!/bin/sh
# SPDX-License-Identifier: MIT
# What "make install" leaves, and what a user does with it.
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh
# shellcheck source=selftests/support/howto.sh
. selftests/support/howto.sh

run_make()
{
	MAKEFLAGS='' make -s -C "$top" -o user "$@"
}

test_uninstall_removes_all_that_was_installed_and_no_more()
{
	mkdir -p "a root/opt/bin"
	touch "a root/opt/bin/other"
	set -- DESTDIR="$PWD/a root" PREFIX=/opt LIBDIR=/opt/lib64
	run_make install install-dkms "$@"
	equal "-I/opt/include -L/opt/lib64 -lgputally" \
		"$(PKG_CONFIG_PATH="a root/opt/lib64/pkgconfig" pkg-config --cflags --libs gputally | xargs)"
	contains "a root"/usr/src/gputally-*/dkms.conf "VERSION=\"$(gputally --version | cut -d' ' -f2)\""
	run_make uninstall uninstall-dkms "$@"
	equal "a root/opt/bin/other" "$(find "a root" ! -type d)"
}

# It must load into any program, whichever runtime that brings, and add no name to it.
test_the_library_for_rocm_needs_only_libc_and_exports_only_its_entry_points()
{
	[ -e "$top/build/libgputally-hsa.so" ] || skip "the HSA runtime's headers are not installed"
	run_make install PREFIX="$PWD/usr" LIBDIR="$PWD/usr/lib64"
	library=usr/lib/gputally/libgputally-hsa.so
	equal libc.so.6 "$(objdump -p $library | awk '$1 == "NEEDED" { print $2 }')"
	equal "OnLoad OnUnload" "$(nm -D --defined-only $library | cut -d ' ' -f 3 | xargs)"
}

test_systemd_accepts_the_monitors_unit_and_finds_it_hardened()
{
	command -v systemd-analyze >/dev/null || skip "systemd-analyze is not installed"
	run_make install PREFIX="$PWD/usr"
	unit=$PWD/usr/lib/systemd/system/gputally-monitor.service
	exits 0 systemd-analyze verify --man=no "$unit"
	equal "" "$(grep gputally-monitor err)"
	exits 0 systemd-analyze security --offline=yes --threshold=30 "$unit"
}

test_packages_have_the_commands_version()
{
	head -n 1 "$top/debian/changelog" >entry
	contains entry "gputally ($(gputally --version | cut -d' ' -f2))"
}

test_man_page_has_every_command()
{
	"$top/packaging/man-page.sh" 1 <"$top/Documentation/reference/commands.rst" >page
	contains page 'gputally \- measure'
	for command in $(gputally --help | awk '/^  [a-z]/ { print $1 }'); do
		contains page "gputally $command"
	done
	contains page "(catalog.rst)"
}

test_howto_own_tool()
{
	blocks c howto-own-tool.rst >pixels.c
	follow howto-own-tool.rst "$top"
	equal "" "$(cat err)"
	blocks text howto-own-tool.rst | same_as out
}

run_tests
