#!/bin/sh
# SPDX-License-Identifier: MIT
# Under xe, even fdinfo wakes the GPU, and a stream of the driver's own would crash a suspend.
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh
# shellcheck source=selftests/support/monitor.sh
. selftests/support/monitor.sh

on 0

after_test()
{
	cat "$folder/monitor.err"
	equal 0 "$(model get violations)"
}

counts_work()
{
	prime_intel
	busy=$(value busy_cycles_total)
	intel_work vs=1
	await_intervals
	near 122880000 "$(value busy_cycles_total) - $busy"
}

test_counts_through_a_suspend_with_only_the_capability_of_its_unit()
{
	keep_gpus_awake
	/usr/bin/setpriv --bounding-set=-all,+perfmon --no-new-privs \
		gputally monitor -o monitor.prom --interval 300ms 2>monitor.err &
	eventually test -e monitor.prom
	grep -x 'CapEff:.0000004000000000' /proc/$!/status
	counts_work
	exceeds 0 clock_hertz 'clock="core"'
	is 0 throttled 'reason="thermal"'

	echo devices >/sys/power/pm_test
	echo freeze >/sys/power/state
	await_intervals
	counts_work
	no_counter_went_backwards
}

test_a_gpu_with_an_idle_client_falls_asleep_and_stays_asleep()
{
	keep_gpus_awake
	sleep 3600 3</dev/dri/renderD128 &
	start_monitor --clients process
	await_counting
	grep '^gputally_client_resident_bytes.*client="sleep"' monitor.prom
	echo auto >"$device/power/control"
	eventually grep -qx suspended "$device/power/runtime_status"
	active=$(cat "$device/power/runtime_active_time")
	await_intervals 5
	equal "$active" "$(cat "$device/power/runtime_active_time")"
}

run_tests
