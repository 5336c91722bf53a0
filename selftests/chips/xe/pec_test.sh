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

test_polling_is_refused()
{
	use "${chips%% *}"
	refuses 1 "does not have that mode" gputally stat $on_gpu --polled -t 1ms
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

# The module is told of 32 cores.
test_selfcheck_fails_if_the_fuses_and_the_counters_disagree()
{
	use "${chips%% *}"
	model free-run 1
	model stuck 0x9144 0xffffffff
	exits 1 gputally selfcheck -d $address
	model stuck 0 0
	equal "answers fuses" "$(awk '$1 == "FAIL" { print $3 }' out | xargs)"
	contains out "AverageCore counts $(awk "BEGIN { printf \"%.2f\", $eus / 8 / 32 }") for each clock"
	slices=$(constants SliceTotalCount --)
	contains out "${slices%,}.0 count their clocks; by the fuses there are ${slices%,}"
}

# The lease must write some register, and Intel's sets for Xe2 write no report trigger.
test_the_lease_leaves_the_report_triggers_alone()
{
	use "${chips%% *}"
	model poke 0xd920 5
	exits 0 gputally stat $on_gpu -- modelctl run 65536
	equal 5 "$(model get 0xd920)"
	model poke 0xd920 0
}

# registers SET SOURCE: the unit's and the set's, during a capture. The buffer's are left out.
registers()
{
	model reset
	gputally stat $on_gpu --catalog intel.catalog -s "$1" --source "$2" -- \
		sh -c "modelctl state >state; modelctl run 65536; modelctl free-run 1" >/dev/null 2>&1
	model free-run 0
	tr ' ' '\n' <state
}

test_we_program_what_xe_programs()
{
	need_vendor_data
	use "${chips%% *}"
	gputally import "$VENDOR_DATA/intel/xe/oa-$chip.xml" -o intel.catalog 2>err
	for set in RenderBasic ComputeBasic VectorEngineStalls TestOa Basic; do
		registers $set drm >theirs
		contains theirs 13700=
		# The module keeps batches from triggering reports, which is bit 14.
		debug=$(sed -n 's/^daf8=//p' theirs)
		sed "s/^daf8=.*/daf8=$(printf %x $((0x$debug | 1 << 14)))/" theirs >expected
		registers $set module | same_as expected
	done
}

test_no_metric_of_intels_lacks_a_constant()
{
	need_vendor_data
	use "${chips%% *}"
	file=$VENDOR_DATA/intel/xe/oa-$chip.xml
	gputally import "$file" -o intel.catalog 2>err
	sets=$(sed -n 's/^set //p' intel.catalog | grep -v Media)
	equal 12 "$(echo "$sets" | wc -l)"
	for set in $sets; do
		exits 0 gputally stat $on_gpu --catalog intel.catalog -s $set -- modelctl run 65536
		! grep 'is not known' err || fail "in $set"
	done
}

run_tests
