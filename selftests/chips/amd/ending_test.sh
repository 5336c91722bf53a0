#!/bin/sh
# SPDX-License-Identifier: MIT
# What a capture leaves behind: the order of putting back, and counters that it could not stop.
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh
# shellcheck source=selftests/support/amd.sh
. selftests/support/amd.sh

grbm_select=0xd840 tcc_select=0xdb80 control=0xd808

has_latched_since()
{
	[ "$(model get latches)" -gt $(($1 + 3)) ]
}

# lose_capture EVENT: the GPU stops responding while EVENT is counted, and comes back reset.
lose_capture()
{
	latches=$(model get latches)
	gputally stat -d "$address" -p 50ms -t 120s -m "$1" >out 2>err &
	eventually has_latched_since "$latches"
	model dead 1
	! wait $! || fail "it should have failed"
	contains err "stopped responding"
	model dead 0
}

# start_counters SELECT EVENT: as another profiler would, or as a lost capture may have left them.
start_counters()
{
	model poke "$1" "$2"
	model poke $control 1
}

is_refused()
{
	refuses 1 "use --force" gputally stat -d "$address" --source module -t 1ms -m GRBM:2
	is_counting || fail "the rival's counters were stopped"
}

test_a_rival_that_starts_after_a_lost_capture_keeps_its_counters()
{
	use polaris11
	lose_capture GRBM:2
	start_counters $grbm_select 5
	is_refused
	# The counters are now known to be the rival's, whatever it selects later.
	start_counters $grbm_select 2
	is_refused
	model reset
}

test_the_counters_of_a_lost_capture_are_taken_over()
{
	use polaris11
	lose_capture GRBM:2
	start_counters $grbm_select 2
	measure "1000 GRBM:2=250" -m GPUBusy
	contains out GPUBusy,25,
	model reset
}

# A reset between the module's check and its latch leaves just this: running, with selects of 0.
test_counters_that_a_latch_restarted_after_a_reset_are_taken_over()
{
	use polaris11
	latches=$(model get latches)
	gputally stat -d "$address" -p 50ms -t 120s -m GRBM:2 >out 2>err &
	eventually has_latched_since "$latches"
	model poke $grbm_select 0
	! wait $! || fail "it should have failed"
	contains err "the GPU was reset"
	measure "1000 GRBM:2=250" -m GPUBusy
	contains out GPUBusy,25,
	model reset
}

test_a_banked_select_is_looked_at_only_in_banked_mode()
{
	allow_all
	use polaris11
	lose_capture TCC:2
	start_counters $tcc_select 2
	echo 0 >$ours/amd_banked
	writes=$(model get index_writes)
	is_refused
	equal "$writes" "$(model get index_writes)"
	allow_all
	measure "1000 GRBM:2=250" -m GPUBusy
	contains out GPUBusy,25,
	model reset
}

# The clock control is RLC_PERFMON_CLK_CNTL, and the log has offsets in bytes.
test_the_counters_clock_is_started_first_and_stopped_last()
{
	log=/proc/dynamic_debug/control
	[ -e $log ] || skip "the kernel has no dynamic debug"
	use polaris11
	echo 'module gputally func write_settings +p' >$log
	measure "1000 GRBM:2=250" -m GPUBusy
	echo 'module gputally -p' >$log
	dmesg | sed -n 's/.*gputally: write //p' >writes
	contains writes "$(printf %#x $((grbm_select * 4))) = 0x2"
	equal "$(printf %#x $((0xdcbf * 4))) = 0x1" "$(head -n 1 writes)"
	equal "$(printf %#x $((0xdcbf * 4))) = 0x0" "$(tail -n 1 writes)"
}

run_tests
