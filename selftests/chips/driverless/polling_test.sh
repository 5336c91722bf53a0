#!/bin/sh
# SPDX-License-Identifier: MIT
# Meteor Lake, where the CPU reads the counters' registers and makes the reports.
# shellcheck disable=SC2086 # $on_gpu is several options
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh
# shellcheck source=selftests/support/workload.sh
. selftests/support/workload.sh
# shellcheck source=selftests/support/chips.sh
. selftests/support/chips.sh

# The first and last counter of A4-A23 that a signal drives directly, and all of A28-A31.
# Each gets another value in bits 39:32, so that bytes in the wrong place would show too.
test_counters_of_40_bits_keep_their_fifth_byte()
{
	use mtlgt3
	printf 'gputally-catalog 1\nset Wide\nchips gen12.5\n' >catalog
	work=
	for pair in 4=cs 23=early_failed_quads 28=texel_quads 29=texel_miss_quads 30=slm_reads \
		    31=slm_writes; do
		counter=${pair%=*}
		amount=$(((counter << 32) + 1000))
		printf 'metric A%d\nvalue A[%d]\n' "$counter" "$counter" >>catalog
		echo "A$counter $amount" >>amounts
		work="$work ${pair#*=}=$amount"
	done
	exits 0 gputally stat $on_gpu --owner --catalog catalog -s Wide --format csv -- \
		modelctl "@$gpu" run 1000 $work
	values <out >actual
	same_as actual <amounts
}

# A trigger would make the unit write a report, and it has no buffer.
test_report_triggers_that_were_left_on_are_off_while_polling()
{
	use mtlgt3
	enabled=$((1 << 31))
	printf 'get 0xd924\nget 0xd934\n' | to_script
	model poke 0xd924 $enabled
	model poke 0xd934 $enabled
	gputally stat $on_gpu --owner -- sh -c 'modelctl -f script >during' >out 2>err
	modelctl -f script >after
	model poke 0xd924 0
	model poke 0xd934 0
	equal "0 0" "$(xargs <during)"
	equal "$enabled $enabled" "$(xargs <after)"
}

test_polling_does_not_start_if_the_clock_counter_stands_still()
{
	use mtlgt3
	model state >before
	model free-run 1
	exits 0 gputally stat $on_gpu --owner -t 1ms
	model stuck 0xda90 0
	refuses 1 "clock counter stands still when the CPU reads it" \
		gputally stat $on_gpu --owner -t 1ms
	model stuck 0 0
	model state | same_as before
	equal "0 0" "$(model get enabled) $(model get forcewake)"
}

run_tests
