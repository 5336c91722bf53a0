#!/bin/sh
# SPDX-License-Identifier: MIT
# The guest's recordings, decoded on the host with no module and no catalog.
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh

decodes_as_live()
{
	exits 0 gputally report "$OUT/$1.rec" --summary --format csv
	contains out "GpuBusy,75,"
	same_as out <"$OUT/$1.csv"
}

test_built_in_set()
{
	decodes_as_live Basic
}

test_vendor_set()
{
	need_vendor_data
	decodes_as_live RenderBasic
}

test_intervals_add_up_to_the_live_totals()
{
	gputally report "$OUT/Basic.rec" -m PsThreads,GpuCoreClocks --format csv |
		awk -F, 'NR > 1 { threads += $4; clocks += $5; end = $2 } END { print threads, clocks, end }' >sums
	equal "518400 307200000 256000000" "$(cat sums)"
}

test_prometheus_accepts_our_format()
{
	contains "$OUT/gpu.prom" gputally_value
	PATH=$CACHE/promtool:$PATH
	command -v promtool >/dev/null || skip "promtool is not installed"
	exits 0 promtool check metrics <"$OUT/gpu.prom"
}

run_tests
