#!/bin/sh
# SPDX-License-Identifier: MIT
# The packet source as a stream: sharing, markers, recordings, time, and how it ends.
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh
# shellcheck source=selftests/support/amd.sh
. selftests/support/amd.sh
# shellcheck source=selftests/support/unmodified.sh
. selftests/support/unmodified.sh

joins_and_refuses()
{
	capture_in_background
	stat_program -m GPUBusy,L2CacheHit
	equal "GPUBusy 75 L2CacheHit 75" "$(results)"
	for other in "-m TCC:9" "-m GPUBusy -p 7ms" "-m Wavefronts --stages ps"; do
		# shellcheck disable=SC2086 # several options
		refuses 1 "process $capture is capturing" gputally stat -d "$address" -t 1ms $other
	done
	stop_capture
	grep -Eq "^Wavefronts +$((200 * sqs)) " first.out || fail "$(cat first.out)"
}

test_a_request_joins_a_capture_that_counts_its_events()
{
	take vega10
	joins_and_refuses
	echo 1 >$ours/amd_banked
	joins_and_refuses
}

test_a_follower_is_told_when_the_owner_leaves()
{
	take vega10
	capture_in_background
	refuses 1 "stopped serving it" gputally stat -d "$address" -m GPUBusy -- \
		sh -c "kill -INT $capture; while kill -0 $capture && [ ! -s first.out ]; do sleep 0.1; done"
	wait "$capture"
}

test_a_recording_keeps_its_source_and_its_markers()
{
	take vega10
	exits 0 gputally record -d "$address" -m Wavefronts -o rec -- amdwork "$(render_node)" \
		"sh gputally mark -d $address small" "dispatch 1 $cost" \
		"sh gputally mark -d $address large" "dispatch 10 $cost"
	grep -aq '^source drm$' rec || fail "the recording does not name its source"
	exits 0 gputally report rec --summary --by marker --format csv
	grep -q "^small,.*Wavefronts,$((2 * sqs))," out || fail "$(cat out)"
	grep -q "^large,.*Wavefronts,$((20 * sqs))," out || fail "$(cat out)"
}

test_ticks_that_were_skipped_are_told()
{
	take vega10
	# shellcheck disable=SC2016 # for the workload's shell
	exits 0 gputally stat -d "$address" --source drm -m GPUBusy -p 1ms -- \
		sh -c 'kill -STOP $PPID; sleep 1; kill -CONT $PPID'
	skipped=$(sed -n 's/.*: \([0-9]*\) ticks were skipped.*/\1/p' err)
	[ "${skipped:-0}" -ge 900 ] || fail "$(cat err)"
	grep -q "intervals of .* on average, with a period of 1 ms" out || fail "$(cat out)"
}

test_passes_take_turns_on_one_stream()
{
	take navi31
	exits 0 gputally stat -d "$address" -m GL2C:1,GL2C:2,L2CacheHit,FETCH_SIZE --rotate 200ms \
		--format csv -- sh -c "until [ \$(modelctl @$gpu get latches) -gt \
			$(($(model get latches) + 25)) ]; do sleep 0.1; done"
	awk -F, 'NR > 1 && !($6 > 0 && $6 < 100) { exit 1 }' out || fail "$(cat out)"
}

test_narrow_counters_are_restarted()
{
	take navi31
	capture_in_background -m "SQ[se0.sa0.0]:62" --format csv
	for _ in 1 2; do
		model run 1 SQ:62=0xc0000000
		eventually samples_since "$(model get latches)" 3
	done
	stop_capture
	contains first.out "SQ[se0.sa0.0]:62,$((2 * 0xc0000000)),"
	contains first.err "the totals leave out"
}

test_another_profiler_is_neither_disturbed_nor_believed()
{
	take vega10
	model state >before
	stat_program -m Wavefronts
	model state | same_as before

	model poke 0xd808 1
	refuses 1 "use --force" gputally stat -d "$address" --source drm -t 1ms
	is_counting || fail "a refusal stopped the other profiler"
	stat_program -m Wavefronts --force
	equal "Wavefronts $((200 * sqs))" "$(results)"

	capture_in_background -m TCC:20
	model poke 0xdb80 5
	model poke 0xdb82 5
	capture_ends "the GPU was reset"
	is_counting || fail "the counters of whoever took over were stopped"
	model reset
}

test_a_clock_that_stops_is_an_end_and_not_a_zero()
{
	take navi31
	capture_in_background --source drm -m GRBM:2
	model stable-pstate 0
	model run 1000 GRBM:2=500
	capture_ends "counters' clock stopped"
}

test_sleep_and_unbinding_end_the_capture()
{
	take vega10
	capture_in_background
	suspend_devices
	capture_ends suspended
	capture_in_background
	unbind
	capture_ends "driver was unbound"
	bind
	stat_program -m Wavefronts
	equal "Wavefronts $((200 * sqs))" "$(results)"
}

run_tests
