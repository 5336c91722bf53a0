#!/bin/sh
# SPDX-License-Identifier: MIT
# On each chip of the guest: work that amdgpu submits, and what amdgpu can do to a capture.
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh
# shellcheck source=selftests/support/amd.sh
. selftests/support/amd.sh

# shellcheck disable=SC2086 # a list
chips=$(present $every_chip)

# After a reset or system sleep, an older amdgpu names a level that it has not put back.
renew_level()
{
	case $chip in
	navi* | deck | strix) set_level auto && set_level profile_standard ;;
	esac
}

# Prints the number of the GPU's busy clocks during one dispatch.
count_a_dispatch()
{
	exits 0 gputally stat -d "$address" -m GRBM:2 --format csv -- \
		amdwork "$(render_node)" "dispatch 10 100 GRBM:2=25"
	values <out
}

test_dispatches_and_draws_of_a_libdrm_program()
{
	allow_all
	for name in $chips; do
		use "$name"
		set -- "window 1" "dispatch 100 1000 GRBM:2=700 SQ:4=2 TA:32=5"
		case $chip in
		mi*) set -- "$@" "dispatch 50 2000 GRBM:2=1600 SQ:4=1" ;;
		*) set -- "$@" "draw 50 2000 GRBM:2=1600 SQ:4=1" ;;
		esac
		exits 0 gputally stat -d "$address" -m GPUBusy,Wavefronts,TA:32 --format csv -- \
			amdwork "$(render_node)" "$@"
		waves=$((250 * $(model instances SQ | wc -w)))
		equal "GPUBusy 75 Wavefronts $waves TA:32 $((500 * cus))" "$(values <out | xargs)"
	done
}

# amdgpu passes on what the board's firmware says: 2 slices for Vega20's 16, and 16 for MI100's 32.
test_l2_totals_cover_every_slice()
{
	allow_all
	for name in $(present vega10 vega20 mi100 mi200); do
		use "$name"
		last=$(model instances TCC | sed 's/.*\.//')
		exits 0 gputally stat -d "$address" -m "TCC:17,TCC[$last]:17" --format csv -- \
			amdwork "$(render_node)" "window 1" "dispatch 10 0 TCC:17=100"
		equal "TCC:17 $((1000 * slices)) TCC[$last]:17 1000" "$(values <out | xargs)"
	done
}

# Starts a capture on the GPU in use, and keeps its process id and its messages in files.
start_capture()
{
	gputally stat -d "$address" -p 50ms -t 200s -m GRBM:2,TA:15 >/dev/null 2>"$chip.err" &
	echo $! >"$chip.pid"
	eventually samples_since "$(model get latches)" 3
}

expect_end()
{
	! wait "$(cat "$chip.pid")" || fail "the capture on $chip should have failed"
	contains "$chip.err" "$1"
	! is_counting || fail "the counters of $chip were left running"
}

test_a_reset_ends_the_capture()
{
	allow_all
	for name in $chips; do
		use "$name"
		start_capture
		cat "$(debugfs)/amdgpu_gpu_recover"
		expect_end "the GPU was reset"
		renew_level
		equal "GRBM:2 250" "$(count_a_dispatch)"
	done
}

test_system_sleep_ends_every_capture()
{
	allow_all
	for name in $chips; do
		use "$name"
		start_capture
	done
	suspend_devices
	for name in $chips; do
		describe "$name"
		expect_end suspended
		renew_level
		equal "GRBM:2 250" "$(count_a_dispatch)"
	done
}

test_a_kill_or_an_unbinding_leaves_the_registers_as_they_were()
{
	allow_all
	for name in $chips; do
		use "$name"
		model state >before
		start_capture
		kill -KILL "$(cat "$chip.pid")"
		wait "$(cat "$chip.pid")" || true
		model state | same_as before

		# On gfx12, an amdgpu that loads the firmware itself leaks memory, and warns of that.
		[ "$generation" != 12 ] || continue
		start_capture
		unbind
		expect_end "driver was unbound"
		bind
		use "$name"
		equal "GRBM:2 250" "$(count_a_dispatch)"
	done
}

run_tests
