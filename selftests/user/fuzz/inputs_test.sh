#!/bin/sh
# SPDX-License-Identifier: MIT
# The fuzzers' stored inputs: their seeds, and each one that once found a fault.
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh

replay()
{
	set -- "$top/build/replay/$1" "$top/selftests/user/fuzz/inputs/$1"/*
	exits 0 "$@"
	equal $(($# - 1)) "$(grep -ac 'Executed /' err)"
}

test_catalog()
{
	replay catalog
}

test_records()
{
	replay records
}

test_recording()
{
	replay recording
}

test_queries()
{
	replay queries
	for chip in tglgt2 hsw gfx900; do
		contains out "a result on $chip"
	done
}

# The seeds must get past the parsers, or the fuzzer would start from a refusal.
test_commands()
{
	replay commands
	equal 4 "$(grep -ac 'gputally-catalog 1' out)"
	contains out '"TCC_HIT[0]"'
	contains out "100,200,,4,3,0.52"
	contains out '"chip": "gfx908"'
	contains out '"dur":2.0,"name":"add"'
	contains err "GpuTime of add rose by 100%"
}

run_tests
