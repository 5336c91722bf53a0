#!/bin/sh
# SPDX-License-Identifier: MIT
# That the model follows amdgpu's power management.
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh
# shellcheck source=selftests/support/amd.sh
. selftests/support/amd.sh

test_amdgpus_own_accesses_are_not_counted()
{
	# shellcheck disable=SC2086 # a list
	for name in $(present $every_chip) unknown; do
		use "$name"
		equal amdgpu "$(basename "$(readlink "$device/driver")")"
		writes=$(model get driver_index_writes)
		make_amdgpu_use_the_index "$(debugfs)"
		equal $((writes + 2)) "$(model get driver_index_writes)"
		equal "0 0" "$(model get accesses) $(model get index_writes)"
	done
}

test_a_context_holds_the_stable_power_state()
{
	for name in mi100 mi200 navi21 navi31; do
		use $name
		level=$device/power_dpm_force_performance_level
		set_level auto
		exits 0 amdwork "$(render_node)" stable-pstate \
			"sh cat $level; modelctl @$gpu get gfxoff"
		equal "profile_standard 0" "$(xargs <out)"
		equal auto "$(cat "$level")"
	done
}

test_gfxoff_comes_and_goes_as_amdgpu_tells_the_smu()
{
	for name in navi21 navi31; do
		use $name
		model_says gfxoff 0
		set_level auto
		eventually model_says gfxoff 1
		amdwork "$(render_node)" "dispatch 1 1"
		set_level profile_peak
		model_says gfxoff 0
	done
}

test_runtime_suspend_wipes_the_counters_and_a_submission_wakes_the_gpu()
{
	for name in mi100 navi21 navi31; do
		use $name
		model poke 0xd840 5
		let_sleep
		eventually is_asleep
		model_says 0xd840 0
		amdwork "$(render_node)" "dispatch 1 1"
		echo on >"$device/power/control"
		model_says power_state 0
		amdwork "$(render_node)" "window 1"
		model_says window 1
	done
}

run_tests
