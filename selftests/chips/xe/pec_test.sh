#!/bin/sh
# SPDX-License-Identifier: MIT
# What is particular to Xe2 and its PEC counters. Xe2 is the guest's first GPU.
# shellcheck disable=SC2086,SC2119 # $on_gpu is several options; others are optional
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh
# shellcheck source=selftests/support/workload.sh
. selftests/support/workload.sh
# shellcheck source=selftests/support/chips.sh
. selftests/support/chips.sh

chips=$(chips_here)

test_polling_and_media_sets_are_refused()
{
	use "${chips%% *}"
	refuses 1 "does not have that mode" gputally stat $on_gpu --polled -t 1ms
	need_vendor_data
	refuses 1 "set MediaSet1 is for the media unit" gputally stat $on_gpu \
		--catalog "$VENDOR_DATA/intel/xe/oa-$chip.xml" -s MediaSet1 -t 1ms
}

# 576 does not divide the buffer, which holds 29,127 reports.
test_xe2_reports_go_round_the_buffer()
{
	use "${chips%% *}"
	# Reading the ring after each step keeps the buffer from overflowing.
	cat >steps <<-EOF
	modelctl align 16384
	for step in 1 2 3; do
		modelctl run $((12000 * 16384)) vertices=120000
		until [ "\$(modelctl get 0xdb00)" = "\$(modelctl get 0xdb04)" ]; do sleep 0.1; done
	done
	EOF
	exits 0 gputally stat $on_gpu --ring-size 32M -m IA_VERTEX --format csv -- sh steps
	equal "IA_VERTEX,360000,events,10,10" "$(tail -n 1 out)"
}

run_tests
