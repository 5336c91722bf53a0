#!/bin/sh
# SPDX-License-Identifier: MIT
# Living beside amdgpu: modes, refusals, power, faults, and the counting window.
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh
# shellcheck source=selftests/support/amd.sh
. selftests/support/amd.sh

stat_fails()
{
	message=$1
	shift
	refuses 1 "$message" gputally stat -d "$address" --source module -t 1ms "$@"
}

test_global_mode_never_writes_the_index()
{
	use vega10
	writes=$(model get index_writes)
	model state >before
	measure "1000 GRBM:2=250 GRBMSE:6=100+1"
	equal "GPUBusy 25 ShaderBusy 160" "$(values <out | grep Busy | xargs)"
	contains err "most blocks need --source drm, or the module's parameter amd_banked=1"
	stat_fails "block TCC is reached through an index register" -m GPUBusy,L2CacheHit

	# Nor does a capture that may, but need not.
	allow_all
	measure "1000 CPC:25=7" -m CPC:25
	contains out "CPC:25,7,events"
	equal "$writes" "$(model get index_writes)"
	model state | same_as before
}

test_it_programs_only_while_the_index_is_idle()
{
	use vega10
	model poke 0xc200 0x60010000
	model state >before
	stat_fails "index register stays pointed at one unit" -m GRBM:2
	allow_all
	stat_fails "index register stays pointed at one unit" -m SQ:4
	model state | same_as before
	model poke 0xc200 0xe0000000

	start_rival
	measure "1000 GRBM:2=250" -m GPUBusy
	stop_rival
	contains out GPUBusy,25,
}

test_listing_touches_nothing()
{
	use navi21
	set_level auto
	eventually model_says gfxoff 1
	accesses=$(model get accesses)
	let_sleep
	eventually is_asleep
	exits 0 gputally list -d "$address" --source module
	contains out MemUnitBusy
	grep -q '1002:1234 .*not supported' out || fail "$(cat out)"
	equal "$accesses 3" "$(model get accesses) $(model get power_state)"
	describe unknown
	model_says accesses 0
}

test_a_capture_keeps_the_gpu_awake_until_it_is_killed()
{
	use mi100
	let_sleep
	eventually is_asleep
	gputally stat -d "$address" --source module -p 50ms >/dev/null 2>&1 &
	eventually is_counting
	sleep 0.5	# longer than amdgpu now stays awake of its own accord
	equal 0 "$(model get power_state)"
	kill -KILL $!
	eventually is_asleep
}

# Two of a hold's 128 accesses are reads of the index, before and after it is borrowed.
test_other_cpus_are_held_for_a_bounded_number_of_accesses()
{
	allow_all
	use mi100
	measure 1000 -m TA:15,TD:1,TCP:0,TCP:1
	longest=$(model get longest_borrow)
	[ "$longest" -gt 100 ] || fail "too few counters to fill a hold: $longest"
	[ "$longest" -le 126 ] || fail "the index was borrowed for $longest accesses"
}

test_refusals_name_their_cause()
{
	allow_all
	use mi100
	model vf 1
	stat_fails SR-IOV
	model vf 0
	stat_fails "this GPU has no CB to count event 1 in" -m CB:1
	stat_fails "a gfx908 has no block GL2C" -m GL2C:1
	stat_fails "the events of block GRBM end at 63" -m GRBM:64
	refuses 1 "block TCC has 4 counters, and with TCC:1 the metrics need 5" \
		gputally record -d "$address" -o rec -m L2CacheHit,TCC:1,WRITE_SIZE
	contains err "so measure them in separate runs"
	stat_fails "bound to amdgpu" --owner

	use navi31
	stat_fails "gfx11 has no VS" -m SQ:4 --stages vs
}

test_running_counters_are_taken_only_by_force()
{
	use vega10
	model poke 0xd808 0x10
	stat_fails "use --force"
	model poke 0xd808 1
	stat_fails "use --force"
	is_counting || fail "a refusal stopped the other profiler"
	measure 1000 -m GRBM:0 --force
	contains out GRBM:0,1000,
}

test_a_clock_that_stands_still_fails_the_start()
{
	allow_all
	use vega10
	model state >before
	model cpu-start 0
	stat_fails "clock counter stands still"
	stat_fails "clock counter stands still" -m SQ:4
	model cpu-start 1
	model state | same_as before

	use navi31
	model stable-pstate 0
	stat_fails power_dpm_force_performance_level -m GRBM:2
	model stable-pstate 1
}

test_a_witness_vouches_only_for_its_own_block()
{
	allow_all
	use vega10
	metrics=Wavefronts,SQ_INSTS_SALU,TCC_MISS,TA:32
	measure "1000 SQ:4=9 SQ:26=90" -m $metrics
	equal "36,0,,," "$(tail -n +2 out | cut -d, -f2 | tr '\n' ,)"
	measure "1000 TCC:3=4" -m $metrics
	equal ",,0,," "$(tail -n +2 out | cut -d, -f2 | tr '\n' ,)"
}

test_selfcheck_tells_of_slices_that_do_not_count()
{
	use polaris11
	model free-run 1
	exits 1 gputally selfcheck -d "$address"
	grep -q '^skip .* banked' out || fail "$(cat out)"
	grep -q '^FAIL .* drm-banked' out || fail "$(cat out)"
	allow_all
	exits 1 gputally selfcheck -d "$address"
	model free-run 0
	grep -q '^FAIL .* banked  *0 of 4 L2 slices count their cycles' out || fail "$(cat out)"
}

test_sq_counts_by_stage_and_compute_unit()
{
	allow_all
	use polaris11
	model window 1
	printf "@$gpu run 0 SQ:4=%s\n" "7000 stage=0" "700 stage=1" "70 stage=6" >stages
	exits 0 gputally stat -d "$address" -m Wavefronts --stages ps,CS --format csv -- \
		modelctl -f stages
	contains out Wavefronts,14140,
	# Each engine has seven CUs, and the first lacks number 2.
	measure "0 SQ:4=700" -m Wavefronts --cu-mask 0x7 --per-instance
	equal "Wavefronts 500 Wavefronts[se0] 200 Wavefronts[se1] 300" "$(values <out | xargs)"
}

# in_turn OPTIONS COMMAND...: records, with a whole sample after each of the model's commands.
in_turn()
{
	options=$1
	shift
	# shellcheck disable=SC2086 # several options
	gputally record -d "$address" -p 20ms -o rec $options 2>err &
	eventually is_counting
	for command in "get window" "$@"; do
		model "$command" >/dev/null
		eventually samples_since "$(model get latches)" 4
	done
	kill -INT $!
	wait $!
	exits 0 gputally report rec --summary --format csv
}

test_narrow_counters_wrap_or_are_restarted()
{
	allow_all
	use polaris11
	model window 1
	# From 2^47 - 1, and so across 2^48.
	in_turn "-m PA_SU:8" "run 0 PA_SU:8=0x7fffffffffff" "run 0 PA_SU:8=0x7fffffffffff" \
		"run 0 PA_SU:8=10"
	contains out "PA_SU:8,$((2 * (0xfffffffffffe + 10))),"

	use navi31
	model window 1
	work="run 0 SQ:62=0xc0000000"
	in_turn "-m SQ[se0.sa0.0]:62" "$work" "$work"
	contains out "SQ[se0.sa0.0]:62,$((2 * 0xc0000000)),"
	contains err "the totals leave out"
	in_turn "-m SQ[se0.sa0.0]:62" "run 0 SQ:62=0x100000000"
	contains out "SQ[se0.sa0.0]:62,,"
}

test_firmware_at_the_index_never_gives_a_neighbors_value()
{
	allow_all
	use polaris11
	model window 1
	in_turn "-m TCC:8" "run 0 TCC:8=10+1" "firmware-index 2" "run 0 TCC:8=10+1" \
		"firmware-index 40"
	contains err "samples were lost"
	gputally report rec --summary --per-instance --format csv 2>/dev/null | cut -d, -f1,2,5 >rows
	same_as rows <<-EOF
	metric,value,max
	TCC:8,92,46
	TCC[0]:8,20,10
	TCC[1]:8,22,11
	TCC[2]:8,24,12
	TCC[3]:8,26,13
	EOF
}

# ends_with REASON COMMAND...
ends_with()
{
	reason=$1
	shift
	gputally stat -d "$address" -p 50ms -t 120s >out 2>err &
	eventually samples_since "$(model get latches)" 3
	"$@"
	! wait $! || fail "it should have failed"
	contains err "$reason"
}

test_losing_the_gpu_ends_the_capture_and_the_next_one_works()
{
	allow_all
	use polaris11
	ends_with "the GPU was reset" model reset
	ends_with "the GPU was reset" model poke 0xdb85 1
	is_counting || fail "the counters of whoever took over were stopped"
	model reset
	ends_with "stopped responding" model dead 1
	model dead 0
	ends_with suspended suspend_devices
	ends_with "driver was unbound" unbind
	! is_counting || fail "the counters were left running"
	bind
	measure "1000 GRBM:2=250" -m GPUBusy
	contains out GPUBusy,25,
}

run_tests
