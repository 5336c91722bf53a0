#!/bin/sh
# SPDX-License-Identifier: MIT
# Runtime power, loading and unloading. Lockdown comes last, as it cannot be undone.
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh

power=/sys/bus/pci/devices/0000:00:02.0/power

asleep()
{
	[ "$(cat $power/runtime_status) $(modelctl get power_state)" = "suspended 3" ]
}

let_it_sleep()
{
	echo auto >$power/control
	echo 0 >$power/autosuspend_delay_ms
	eventually asleep
}

running()
{
	[ $(($(modelctl get forcewake) & 2)) = 2 ]
}

test_loading_and_listing_wake_nothing()
{
	let_it_sleep
	accesses=$(modelctl get accesses)
	active=$(cat $power/runtime_active_time)
	rmmod gputally
	refuses 1 "the gputally module is not loaded" gputally stat --source module -t 1ms
	exits 0 gputally list --source module
	contains out "module not loaded"
	exits 0 gputally list
	contains out "ready, with --source drm"
	insmod /modules/gputally.ko
	exits 0 gputally list
	contains out "tglgt2  i915"
	equal "$accesses $active" "$(modelctl get accesses) $(cat $power/runtime_active_time)"
}

test_capture_wakes_the_gpu_and_sigkill_lets_it_sleep()
{
	let_it_sleep
	gputally stat &
	eventually running
	equal active "$(cat $power/runtime_status)"
	kill -KILL $!
	eventually asleep
}

test_lockdown_is_honoured()
{
	# Left running: if its lease blocked the guest's power-off, the suite would time out.
	(gputally stat >/dev/null 2>&1 &)
	eventually running

	echo integrity >/sys/kernel/security/lockdown
	refuses 1 "kernel lockdown" gputally stat --source module -t 1ms
}

run_tests
