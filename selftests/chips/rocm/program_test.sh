#!/bin/sh
# SPDX-License-Identifier: MIT
# A ROCm program does what it would do without gputally, whatever goes wrong.
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh
# shellcheck source=selftests/support/amd.sh
. selftests/support/amd.sh
# shellcheck source=selftests/support/unmodified.sh
. selftests/support/unmodified.sh
# shellcheck source=selftests/support/rocm.sh
. selftests/support/rocm.sh

# The smaller GPU, whose queues take less memory.
take_for_rocm navi21 >/dev/null

# behaves_alike STATUS STEP... <OUTPUT: alone, under stat, and last under stat --by kernel.
behaves_alike()
{
	ending=$1
	shift
	cat >output
	for prefix in "" "measure -m Wavefronts -o totals --" "measure -m Wavefronts --by kernel --"; do
		echo "with \"$prefix\":"
		# shellcheck disable=SC2086 # words
		exits "$ending" $prefix hsawork "$isa" "$@"
		same_as out <output
		sed '/^gputally: /d; /^Killed$/d' err >messages
		[ "$prefix" ] || cp messages usual-messages
		same_as messages <usual-messages
	done
}

has_ended()
{
	! pidof hsawork
}

test_output_and_status_are_the_same_when_it_forks()
{
	behaves_alike 3 "dispatch 0 fill 10 $cost" wait ticks "waiter 1 reduce 5 $cost" begun fork \
		"sh echo another program runs" open wait "exit 3" <<-EOF
	1 dispatches are done
	the last took 1000 ticks
	the child runs
	the child's status is 0x700
	another program runs
	2 dispatches are done
	EOF
	equal "fill 1 $((20 * sqs)) reduce 1 $((10 * sqs))" "$(calls_and_waves)"
}

test_output_and_status_are_the_same_when_it_is_killed_in_a_kernel()
{
	# shellcheck disable=SC2016 # for the program's shell
	behaves_alike 137 "dispatch 0 fill 10 $cost" wait "waiter 1 reduce 5 $cost" begun \
		'sh kill -KILL $PPID' <<-EOF
	1 dispatches are done
	EOF
	equal "fill 1 $((20 * sqs))" "$(calls_and_waves)"
	contains err "1 of 2 dispatches are left out: they did not finish"
}

# A queue has 64 slots. The thread that fills it is also the one that lets it go on.
test_a_queue_may_wait_for_the_program_and_overflow()
{
	exits 0 measure -m Wavefronts --by kernel -- hsawork "$isa" "hold 0" "times 62" \
		"dispatch 0 fill 1 $cost" "waiter 1 reduce 1 $cost" begun open release "times 88" \
		"dispatch 0 fill 1 $cost" wait
	equal "151 dispatches are done" "$(cat out)"
	equal "fill 150 $((300 * sqs)) reduce 1 $((2 * sqs))" "$(calls_and_waves)"
}

# Without its turn, fill would run while the program sleeps, and so in the middle of reduce.
test_a_dispatch_waits_for_that_of_another_queue()
{
	exits 0 measure -m Wavefronts --by kernel -- hsawork "$isa" "dispatch 1 fill 10 $cost" wait \
		"waiter 0 reduce 5 $cost" begun "dispatch 1 fill 10 $cost" "sh sleep 0.5" open wait
	equal "fill 2 $((40 * sqs)) reduce 1 $((10 * sqs))" "$(calls_and_waves)"
}

test_cooperative_queues_are_counted()
{
	behaves_alike 0 cooperative "dispatch 0 reduce 5 $cost" wait <<-EOF
	1 dispatches are done
	EOF
	equal "Wavefronts $((10 * sqs))" "$(values <totals)"
	equal "reduce 1 $((10 * sqs))" "$(calls_and_waves)"
}

test_the_runtime_may_shut_down_and_start_again()
{
	set -- hsawork "$isa" "dispatch 0 fill 10 $cost" wait restart "dispatch 0 reduce 5 $cost" wait
	if ! "$@" >out 2>err; then
		contains out "1 dispatches are done"
		contains err "hsa_init()"
		skip "this runtime cannot start twice, even without gputally"
	fi
	exits 0 measure -m Wavefronts --by kernel -- "$@"
	equal "fill 1 $((20 * sqs)) reduce 1 $((10 * sqs))" "$(calls_and_waves)"
}

test_kernels_that_need_each_other_still_run_together()
{
	set -- hsawork "$isa" "waiter 0 reduce 5 $cost" begun "opener 1 $scale 7 $cost" wait \
		"dispatch 1 fill 10 $cost" wait
	exits 0 measure -m Wavefronts -- "$@"
	equal "Wavefronts $((44 * sqs))" "$(values <results)"
	exits 0 measure -m Wavefronts --by kernel -- "$@"
	equal "fill 1 $((20 * sqs))" "$(calls_and_waves)"
	contains err "2 dispatches are left out: they ran together"
}

test_processes_take_turns_too()
{
	exits 0 measure -m Wavefronts --by kernel -- sh -c "
		hsawork $isa 'sh touch first; until [ -e second ]; do sleep 0.1; done' \
			'times 20' 'dispatch 0 fill 3 $cost' wait &
		hsawork $isa 'sh touch second; until [ -e first ]; do sleep 0.1; done' \
			'times 20' 'dispatch 0 reduce 1 $cost' wait
		wait"
	equal "fill 20 $((120 * sqs)) reduce 20 $((40 * sqs))" "$(calls_and_waves)"
}

# The first kernel has its turn, and the second waits for one.
test_the_program_outlives_a_killed_gputally()
{
	exits 137 measure -m Wavefronts --by kernel -- hsawork "$isa" "waiter 0 fill 1 $cost" begun \
		"opener 1 reduce 1 $cost" "sh kill -KILL \$(cut -d ' ' -f 4 /proc/\$PPID/stat)" wait \
		"dispatch 0 fill 1 $cost" wait
	eventually grep -q "3 dispatches are done" out
	eventually has_ended
}

test_an_unknown_runtime_is_left_alone_and_is_the_reason()
{
	reason="because the program's HSA runtime is of a version that gputally does not know"
	export HSA_TOOLS_LIB="$rocm/future-runtime.so"
	with_three_kernels exits 0 gputally record -d "$address" -m Wavefronts,GRBM:2 -o run.rec --
	equal "8 dispatches are done" "$(cat out)"
	contains err "$reason"
	exits 0 gputally report run.rec --summary --format csv
	equal "Wavefronts GRBM:2 7500" "$(results)"
	contains err "Wavefronts is n/a: work on ROCm's queues may be uncounted, $reason"

	with_three_kernels exits 0 measure -m Wavefronts --by kernel --format json --
	equal "8 dispatches are done" "$(cat out)"
	contains results "\"reason\": \"work on ROCm's queues may be uncounted, $reason\""
	contains results '"kernels": []'
}

test_a_program_that_counts_packets_from_zero_still_runs()
{
	set -- hsawork "$isa" from-zero "times 3" "dispatch 0 fill 10 $cost" wait
	exits 0 measure -m Wavefronts -- "$@"
	equal "3 dispatches are done" "$(cat out)"
	contains err "Wavefronts is n/a: work on ROCm's queues may be uncounted, because the program counts"
	exits 0 measure -m Wavefronts --by kernel -- "$@"
	equal "fill 3 $((60 * sqs))" "$(calls_and_waves)"
}

test_queues_of_another_gpu_are_left_alone()
{
	closed=$(model get closed_dispatches)
	exits 0 gputally stat -d "$(describe mi200 && echo "$address")" -m Wavefronts --by kernel \
		--format csv -o results -- hsawork "$isa" "times 5" "dispatch 0 fill 10 $cost" wait
	[ "$(model get closed_dispatches)" -ge $((closed + 5)) ] || fail "a window was opened"
	equal kernel,calls,time_ns,share_percent,Wavefronts "$(cat results)"
	contains err "no ROCm dispatch was seen on this GPU"
}

test_the_library_is_found_beside_an_installed_command()
{
	mkdir -p 'a "prefix"/bin' 'a "prefix"/lib/gputally'
	cp "$top/build/gputally" 'a "prefix"/bin'
	set -- './a "prefix"/bin/gputally' stat -d "$address" -m Wavefronts --format csv -o results
	refuses 1 "--by kernel needs libgputally-hsa.so" "$@" --by kernel -- true
	cp "$top/build/libgputally-hsa.so" 'a "prefix"/lib/gputally'
	with_three_kernels exits 0 "$@" --
	equal "Wavefronts $((250 * sqs))" "$(values <results)"
}

test_by_kernel_needs_one_run_of_a_command()
{
	refuses 2 "--by kernel needs a ROCm program" gputally stat --by kernel -t 1s
	refuses 2 "does not go with -r" gputally stat --by kernel -r 2 -- true
	refuses 2 "--by is not for the format" gputally stat --by kernel --format prometheus -- true
}

run_tests
