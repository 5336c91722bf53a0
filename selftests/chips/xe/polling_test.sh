#!/bin/sh
# SPDX-License-Identifier: MIT
# Polling, for a guest with Meteor Lake.
# shellcheck disable=SC2086,SC2119 # $on_gpu is several options; others are optional
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh
# shellcheck source=selftests/support/workload.sh
. selftests/support/workload.sh
# shellcheck source=selftests/support/chips.sh
. selftests/support/chips.sh

test_polling_leaves_the_ggtt_alone_and_follows_a_carry()
{
	use mtlgt3
	model ratios 72 57
	model get ggtt_reads >before
	cat >work <<-EOF
	modelctl @$gpu run 1000 ps=$((0xffffff00))
	modelctl @$gpu step-on-read 0xd9b0 ps=$((0x200))
	until [ "\$(gputally report rec --summary -m PsThreads --format csv 2>/dev/null | cut -d, -f2 |
		tail -n 1)" = $((0x100000100)) ]; do sleep 0.1; done
	modelctl @$gpu get ggtt_reads >after
	EOF
	gputally record $on_gpu --polled -p 20ms -o rec -- sh work
	model ratios 72 72
	same_as after <before
	# Half a carry would show as nearly 2^40.
	gputally report rec --summary -m PsThreads --format csv 2>/dev/null | tail -n 1 >row
	[ "$(cut -d, -f5 row)" -le $((0x100000100)) ] || fail "$(cat row)"
	gputally report rec --details --format csv 2>/dev/null | cut -d, -f4-7 | sort -u >details
	same_as details <<-EOF
	,timer,,950000000
	,trigger1,,950000000
	context,reasons,slice_hz,unslice_hz
	EOF
}

# i915 avoids the GGTT's entries in BAR0, and xe does not.
test_only_beside_xe_the_module_looks_for_the_buffer()
{
	use mtlgt3
	before=$(model get ggtt_reads)
	gputally record $on_gpu -o rec -- modelctl "@$gpu" run 65536
	reads=$(($(model get ggtt_reads) - before))
	if [ $driver = xe ]; then
		equal 4096 $reads
	else
		equal 0 $reads
	fi
}

run_tests
