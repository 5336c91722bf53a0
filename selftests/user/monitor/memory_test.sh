#!/bin/sh
# SPDX-License-Identifier: MIT
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh
# shellcheck source=selftests/support/monitor.sh
. selftests/support/monitor.sh

# So that the monitor also closes and opens streams.
take_both_gpus()
{
	for slot in 0 1; do
		on $slot
		gputally stat -d "$address" -m GpuBusy -t 1ms
		await_counting
	done
}

test_memory_does_not_grow_while_counting_and_giving_way()
{
	modelctl @0 free-run 1
	keep_gpus_awake
	export MALLOC_TOP_PAD_=0
	start_monitor --interval 1ms
	memory_stays_level "${MONITOR_INTERVALS:-2000}" take_both_gpus
	exceeds 0 time_seconds_total 'state="measured"'
	exceeds 0 time_seconds_total 'state="yielded",cause="program"'
	stop_monitor
}

run_tests
