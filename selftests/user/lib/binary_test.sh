#!/bin/sh
# SPDX-License-Identifier: MIT
# The library and the headers, as built and as installed.
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh

library=$top/build/libgputally.so

test_needs_libc_alone()
{
	equal "[libc.so.6]" "$(readelf -d "$library" | awk '/NEEDED/ { print $NF }')"
}

test_is_under_320_kib_stripped()
{
	strip -o stripped "$library"
	[ "$(wc -c <stripped)" -lt $((320 * 1024)) ] || fail "$(wc -c <stripped) bytes"
}

test_exports_the_header_and_nothing_else()
{
	nm -D --defined-only "$library" | awk '$2 != "A" { sub("@.*", "", $3); print $3 }' | sort >exported
	cc -E -P -I"$top/uapi" "$top/lib/include/gputally.h" | grep -o 'gputally_[a-z_]*(' | tr -d '(' |
		sort -u | same_as exported
}

# Prints each section that is not empty and that a program can write. Constant tables of pointers
# are in .data.rel.ro, which only the loader writes.
writable_sections()
{
	readelf --wide --section-headers "$1" >sections || fail "readelf cannot read $1"
	contains sections .text
	sed -n 's/^ *\[ *[0-9]*\] //p' sections |
		awk '$7 ~ /^WA/ && $5 !~ /^0+$/ && $1 !~ /^\.data\.rel\.ro/ { print $1 }'
}

test_has_no_writable_globals()
{
	cat >globals.c <<-EOF
	int zeroed, number = 1, *pointer = &number;
	__thread int per_thread;
	int *const constant = &number;
	EOF
	cc -fPIC -fno-common -c globals.c
	writable_sections globals.o >found
	equal 4 "$(wc -l <found)"

	writable_sections "$top/build/libgputally.a" >found
	same_as found </dev/null
}

test_ring_reader_links_no_calculator()
{
	cat >reader.c <<-EOF
	#include <gputally.h>
	int main(void)
	{
		const struct gputally_record *record;
		struct gputally_device *device;
		struct gputally_stream *stream;

		return gputally_device_open(0, &device, 0) ||
		       gputally_stream_attach(device, 0, &stream, 0) ||
		       gputally_stream_next(stream, &record, 0);
	}
	EOF
	cc -I"$top/uapi" -I"$top/lib/include" reader.c "$top/build/libgputally.a"
	nm a.out >symbols
	contains symbols gputally_stream_next
	! grep -E 'calc|catalog|compile|tally_node' symbols || fail "linked in"
}

# With no padding left to the compiler, 32-bit and 64-bit layouts cannot differ.
test_abi_structs_have_one_layout()
{
	sed -n 's/^struct \([a-z_]*\) {$/char size_of_\1[sizeof(struct \1)];/p' \
		"$top/uapi/linux/gputally.h" >sizes.c
	for bits in 32 64; do
		cc -m$bits -Wpadded -Werror -I"$top/uapi" -I"/usr/include/$(cc -print-multiarch)" \
			-include linux/gputally.h -c sizes.c
		nm -S -t d sizes.o | awk '{ print $4, $2 + 0 }' >sizes$bits
	done
	contains sizes64 "size_of_gputally_record 8"
	same_as sizes32 <sizes64
}

test_example_builds_against_an_installed_copy()
{
	MAKEFLAGS='' make -s -C "$top" -o user install PREFIX="$PWD/usr"
	# shellcheck disable=SC2046
	cc -Wall -Werror "$top/Documentation/examples/library.c" \
		$(PKG_CONFIG_PATH=usr/lib/pkgconfig pkg-config --cflags --libs gputally)
	refuses 2 "usage: library" env LD_LIBRARY_PATH=usr/lib ./a.out
	exits 0 usr/bin/gputally --version
}

run_tests
