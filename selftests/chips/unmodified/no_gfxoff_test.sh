#!/bin/sh
# SPDX-License-Identifier: MIT
# With GFXOFF disabled in amdgpu, the module can do without a lease.
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh
# shellcheck source=selftests/support/amd.sh
. selftests/support/amd.sh
# shellcheck source=selftests/support/unmodified.sh
. selftests/support/unmodified.sh

# The model of Raven grants no stable power state, so the packet source has no lease either.
test_raven_needs_the_parameter_only_for_the_module()
{
	take raven
	refuses 1 "the module has no lease" gputally stat -d "$address" --source module -t 1ms
	stat_program -m $four
	has_known_values
	contains err "measuring through amdgpu"
	allow_all
	stat_program -m $four --source module -p 100ms
	has_known_values
}

test_navi21_keeps_its_clocks_free_and_notices_when_amdgpu_stops_the_counters_clock()
{
	take navi21
	allow_all
	capture_in_background -m GPUBusy -p 50ms
	equal auto "$(level)"
	set_level profile_standard
	capture_ends "the GPU's power level was changed"
	! is_counting || fail "the counters were left running"
	model_says 0xdce4 0
	set_level auto
}

run_tests
