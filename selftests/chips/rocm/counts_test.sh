#!/bin/sh
# SPDX-License-Identifier: MIT
# The known totals of a ROCm program, and each kernel's part of them.
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh
# shellcheck source=selftests/support/amd.sh
. selftests/support/amd.sh
# shellcheck source=selftests/support/unmodified.sh
. selftests/support/unmodified.sh
# shellcheck source=selftests/support/rocm.sh
. selftests/support/rocm.sh

has_known_totals()
{
	equal "FETCH_SIZE $((100 * slices)) L2CacheHit 75 VALUInsts 56 Wavefronts $((250 * sqs))" \
		"$(values <results | sort | xargs)"
}

# The comma in the name of scale would upset "columns".
has_known_parts()
{
	sed 's/^"void scale<float>(float\*, int)"/scale/' results |
		columns kernel calls time_ns share_percent Wavefronts VALUInsts L2CacheHit \
			FETCH_SIZE >parts
	same_as parts <<-EOF
	scale,1,$((4500 * tick_ns)),45,$((90 * sqs)),70,75,$((45 * slices))
	fill,2,$((3000 * tick_ns)),30,$((60 * sqs)),70,75,$((30 * slices))
	reduce,5,$((2500 * tick_ns)),25,$((100 * sqs)),35,75,$((25 * slices))
	EOF
}

test_stat_gives_the_totals_of_both_queues()
{
	for name in $chips; do
		take_for_rocm "$name"
		closed=$(model get closed_dispatches)
		with_three_kernels exits 0 measure -m $four --
		has_known_totals
		model_says closed_dispatches "$closed" || fail "a queue's window stayed closed"
		! grep "one at a time" err || fail "nobody asked for that"
	done
}

test_by_kernel_gives_the_parts()
{
	for name in $chips; do
		take_for_rocm "$name"
		with_three_kernels exits 0 measure -m $four --by kernel --
		has_known_parts
		contains err "measuring through amdgpu"
		contains err "the dispatches ran one at a time"
	done
}

test_the_module_gives_the_same_parts()
{
	take_for_rocm "${chips%%[!a-z0-9]*}"
	echo 1 >$ours/amd_banked
	with_three_kernels exits 0 measure -m $four --by kernel --source module -p 100ms --
	has_known_parts
}

test_a_recording_has_the_totals()
{
	take_for_rocm "${chips##*[!a-z0-9]}"
	with_three_kernels exits 0 gputally record -d "$address" -m Wavefronts -o run.rec --
	exits 0 gputally report run.rec --summary --format csv
	equal "Wavefronts $((250 * sqs))" "$(results)"
}

# Each work group reads 1 KiB from each slice in 100 ticks, however long the samples take.
test_a_kernels_rates_are_for_its_own_time()
{
	take_for_rocm "${chips%%[!a-z0-9]*}"
	exits 0 gputally stat -d "$address" -s Compute -m ReadBandwidth,AvgGpuCoreFrequency \
		--by kernel --format json -o results -- hsawork "$isa" "dispatch 0 fill 10 $cost" wait
	tr -d ' \n' <results >document
	contains document '"kernel":"fill","calls":1,'
	contains document "\"value\":$((1024 * slices * 10000000 / tick_ns))"
	contains document '"metric":"AvgGpuCoreFrequency","value":null'
	contains err "AvgGpuCoreFrequency is n/a: clocks are counted for longer"
	contains document '"dispatches":{"one_at_a_time":true,"counted":1,"left_out":0}'
}

test_the_table_says_that_the_dispatches_ran_alone()
{
	take_for_rocm "${chips##*[!a-z0-9]}"
	with_three_kernels exits 0 gputally stat -d "$address" --by kernel --
	contains out ": 8 dispatches, run one at a time"
	grep -q "^ *1 .* 45.00 .* $((90 * sqs)) .*  void scale<float>(float\*, int)$" out ||
		fail "$(cat out)"
}

run_tests
