#!/bin/sh
# SPDX-License-Identifier: MIT
# The stand-in's power management and its rival, on Navi21.
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh

devices=/sys/bus/pci/devices
navi21=0000:00:09.0
parameters=/sys/module/amdgpu_standin/parameters

is_asleep()
{
	[ "$(modelctl @7 get power_state)" = 3 ]
}

has_index_writes()
{
	[ "$(modelctl @7 get index_writes)" -ge "$1" ]
}

wait_for_rounds()
{
	eventually has_index_writes $(($(modelctl @7 get index_writes) + 60))
}

test_each_vendor_has_its_driver()
{
	equal amdgpu "$(basename "$(readlink $devices/0000:00:0b.0/driver)")"
	equal 0 "$(modelctl @9 get accesses)"
	equal xe "$(basename "$(readlink $devices/0000:00:0c.0/driver)")"
}

test_idle_gpu_sleeps_untouched()
{
	before=$(modelctl @7 get accesses)
	echo on >$devices/$navi21/power/control
	equal 0 "$(modelctl @7 get power_state)"
	echo auto >$devices/$navi21/power/control
	eventually is_asleep
	equal "$before" "$(modelctl @7 get accesses)"
}

test_rival_survives_suspend_and_rebinding()
{
	echo 1 >$parameters/rival
	wait_for_rounds
	echo devices >/sys/power/pm_test
	echo freeze >/sys/power/state
	wait_for_rounds
	echo $navi21 >/sys/bus/pci/drivers/amdgpu/unbind
	echo $navi21 >/sys/bus/pci/drivers/amdgpu/bind
	wait_for_rounds
	echo 0 >$parameters/rival

	rounds=$(cat $parameters/rounds)
	[ "$rounds" -ge 90 ] || fail "only $rounds rounds"
	equal $((0xe0000000)) "$(modelctl @7 get 0xc200)"
	eventually is_asleep
	equal "$rounds 0" "$(cat $parameters/rounds) $(cat $parameters/misdirected)"
}

run_tests
