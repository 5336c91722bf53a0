#!/bin/sh
# SPDX-License-Identifier: MIT
# With no driver bound. The tests that load i915 or remove a GPU come last.
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh
# shellcheck source=selftests/support/workload.sh
. selftests/support/workload.sh

hardware()
{
	for query in state "get ggtt_hash" "get 0xdb08" "get forcewake" "get bus_master" \
		     "get other_writes"; do
		# shellcheck disable=SC2086
		modelctl $query
	done
}

test_nothing_is_touched_until_the_operator_asks()
{
	accesses=$(modelctl get accesses)
	exits 0 gputally list
	contains out "ready, with --owner"
	refuses 1 "no driver is bound to the GPU" gputally stat -t 1ms
	equal "$accesses" "$(modelctl get accesses)"
}

test_unknown_gpu_gets_no_node()
{
	equal 6 "$(find /dev -name 'gputally*' | wc -l)"
	refuses 1 "supports no GPU at 00:08.0" gputally stat -d 00:08.0 --owner
	equal 0 "$(modelctl @6 get accesses)"
}

test_measures_the_workload_and_restores_the_ggtt()
{
	hardware >before
	gputally stat --owner -- modelctl get ggtt_hash 2>/dev/null | head -n 1 >during
	[ "$(cat during)" != "$(modelctl get ggtt_hash)" ] || fail "no GGTT entry was used"
	measures_basic 0 --owner
	hardware | same_as before
	equal "$(modelctl @6 get ggtt_hash)" "$(modelctl get ggtt_hash)"	# as at power-on
	equal 0 "$(modelctl get other_writes)"
}

test_each_gen12_id_is_recognized_and_measures()
{
	equal "tglgt2 tglgt1 rkl dg1 adl adl" "$(cat /sys/class/misc/gputally?/chip | xargs)"
	for gpu in 1 2 3 4 5; do
		measures_basic $gpu --owner
	done
}

test_fuses_and_clocks_reach_the_metrics()
{
	modelctl @1 poke 0x913c 0x29	# three dual subslices
	modelctl @1 poke 0x9134 0x81	# of twelve EUs
	cat >catalog <<-'EOF'
	gputally-catalog 1
	set Facts
	chips gen12
	metric Eus
	value $EuCoresTotalCount
	metric Subslices
	value $EuSubslicesTotalCount
	metric Hz
	value $GpuTimestampFrequency
	EOF
	# 0xd00, 0xa26c and 0x44074, then the rate that they stand for
	for clock in "0x06 0 0 24000000" "0x14 0 0 19200000" "0x18 0 0 3125000" "0 1 0x400b 12200000"; do
		# shellcheck disable=SC2086
		set -- $clock
		modelctl @1 poke 0xd00 "$1"
		modelctl @1 poke 0xa26c "$2"
		modelctl @1 poke 0x44074 "$3"
		exits 0 gputally stat -d 1 --owner --catalog catalog -s Facts --format csv \
			-- modelctl @1 run 65536
		equal "Eus 36 Subslices 3 Hz $4" "$(values <out | xargs)"
	done
	modelctl @1 poke 0xa26c 0
	modelctl @1 poke 0xd00 0x3e
	refuses 1 "at register 0xd00" gputally stat -d 1 --owner -t 1ms
}

test_forcewake_that_is_never_acknowledged()
{
	hardware >before
	modelctl stuck 0xd84 0
	refuses 1 "does not respond as it should at register 0xd84" gputally stat --owner -t 1ms
	modelctl stuck 0 0
	hardware | same_as before
}

test_running_unit_is_left_alone()
{
	modelctl poke 0xdaf4 0x15
	refuses 1 "something else is using" gputally stat --owner -t 1ms
	equal 21 "$(modelctl get 0xdaf4)"
	modelctl reset
}

test_all_ones_is_never_a_sample()
{
	gputally stat -d 5 --owner --format csv >out 2>err &
	eventually capturing 5
	modelctl @5 dead 1
	! wait $! || fail "it should have failed"
	contains err "the GPU stopped responding"
	contains out "GpuTime,,"
	equal 0 "$(modelctl @5 get bus_master)"
}

test_removal_ends_the_capture()
{
	gputally stat -d 4 --owner >out 2>err &
	eventually capturing 4
	for slot in 3 4 5 6 7 8; do
		echo 1 >/sys/bus/pci/devices/0000:00:0$slot.0/remove
	done
	! wait $! || fail "it should have failed"
	contains err "the GPU was removed"
}

test_binding_a_driver_ends_the_capture()
{
	gputally stat --owner >out 2>err &
	eventually capturing
	while read -r module; do
		# shellcheck disable=SC2086
		insmod $module
	done </modules/i915.order
	! wait $! || fail "it should have failed"
	contains err "a driver was bound to the GPU"
	measures_basic 0
}

run_tests
