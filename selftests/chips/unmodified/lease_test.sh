#!/bin/sh
# SPDX-License-Identifier: MIT
# The lease: who holds it, what the results say of it, and every way to lose it.
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh
# shellcheck source=selftests/support/amd.sh
. selftests/support/amd.sh
# shellcheck source=selftests/support/unmodified.sh
. selftests/support/unmodified.sh

# for_each_source FUNCTION: on each chip that has GFXOFF, with $source set.
for_each_source()
{
	[ "$chips_with_gfxoff" ] || skip "no chip of this guest has GFXOFF"
	echo 1 >$ours/amd_banked
	for name in $chips_with_gfxoff; do
		take "$name"
		echo on >"$device/power/control"
		for source in module drm; do
			echo "from $source:"
			set_level auto
			"$1"
		done
		set_level auto
	done
}

begin_capture()
{
	capture_in_background --source "$source" -m GPUBusy,L2CacheHit -p 50ms
	equal "profile_standard 0" "$(level) $(model get gfxoff)"
}

is_as_before()
{
	[ "$(level) $(model get gfxoff)" = "auto 1" ]
}

counts_again()
{
	stat_program -m Wavefronts -p 100ms
	equal "Wavefronts $((200 * sqs))" "$(results)"
}

kill_holder()
{
	eventually is_as_before
	begin_capture
	kill -KILL "$capture"
	wait "$capture" || true
	eventually is_as_before
	counts_again
}

test_a_killed_holder_leaves_the_power_as_it_was_and_the_counters_to_the_next()
{
	for_each_source kill_holder
}

change_level()
{
	begin_capture
	set_level auto
	capture_ends "the GPU's power level was changed"
	eventually is_as_before
	counts_again

	# The level is the same again at the next sample, but the counters may have stood still.
	begin_capture
	[ "$source" = module ] || kill -STOP "$capture"
	set_level auto
	set_level profile_standard
	[ "$source" = module ] || kill -CONT "$capture"
	capture_ends "the GPU's power level was changed"
	equal profile_standard "$(level)"
	counts_again
}

test_changing_the_level_ends_the_capture()
{
	for_each_source change_level
}

# With so short a period, the write often comes in the middle of a check of the lease.
cancel_users_level()
{
	[ "$source" = module ] || return 0
	for _ in 1 2 3; do
		set_level profile_peak
		capture_in_background --source module -m GPUBusy -p 100us -t 20s
		set_level auto
		capture_ends "the GPU's power level was changed"
		eventually is_as_before
	done
}

test_a_check_of_the_lease_does_not_undo_the_users_change_of_level()
{
	for_each_source cancel_users_level
}

keep_level()
{
	for chosen in high:profile_standard profile_peak:profile_peak; do
		set_level "${chosen%:*}"
		exits 0 gputally record -d "$address" --source "$source" -m GPUBusy -p 50ms -t 1ms -o rec
		equal "${chosen%:*}" "$(level)"
		exits 0 gputally report rec --summary --format json
		contains out "\"pinned_clocks\": \"${chosen#*:}\""
		contains err "clocks were pinned at ${chosen#*:}"
	done
}

test_the_users_level_is_put_back_and_the_results_name_the_pinned_one()
{
	for_each_source keep_level
}

reset_gpu()
{
	begin_capture
	cat "$(debugfs)/amdgpu_gpu_recover"
	capture_ends "the GPU was reset"
	set_level auto
	counts_again
}

test_a_reset_ends_the_capture()
{
	for_each_source reset_gpu
}

run_tests
