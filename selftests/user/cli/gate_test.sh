#!/bin/sh
# SPDX-License-Identifier: MIT
# The rows of diff and its limits, on made-up recordings.
# shellcheck disable=SC2016 # the names of constants
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh

recording()
{
	file=$1
	shift
	"$top/selftests/user/cli/make-recording.py" "$@" >"$file"
}

test_diff_gives_the_change_and_an_exit_status()
{
	recording a 60 40
	recording b 60 46
	exits 0 gputally diff a b -m Work --format csv
	same_as out <<-'EOF'
	metric,a,b,unit,change_percent
	Work,100,106,"'=a,""b\",6
	EOF
	exits 0 gputally diff a b --fail-above work=6% --fail-below Work=0%
	refuses 1 "Work rose by 6%, and the limit is 5%" gputally diff a b --fail-above Work=5%
	refuses 1 "Work fell by 5.66%" gputally diff b - --fail-below Work=5.5% <a
	refuses 2 "is not a limit" gputally diff a b --fail-above Work=5

	recording nothing 0
	refuses 1 "Work rose by inf%" gputally diff nothing a --fail-above Work=5%
	exits 0 gputally diff nothing a --format json
	equal "0 100 null" "$(jq '.metrics[0] | .a, .b, .change_percent' out | xargs)"
}

test_diff_tells_git_bisect_when_it_cannot_tell()
{
	recording a 100
	recording cut 10 cut
	recording nothing 0
	refuses 125 truncated gputally diff a cut --fail-above Work=5%
	refuses 125 "Inverse cannot be compared" gputally diff a nothing --fail-above Inverse=5%
	refuses 125 "there is no Wrok to compare" gputally diff a a --fail-above Wrok=5%
}

test_diff_by_marker()
{
	recording a 1 @load 100 '@=d,"w' 10 @old 7
	recording b 999 @load 50 '@=d,"w' 11 @load 50 @new 3
	refuses 1 'Work of =d,"w rose by 10%' \
		gputally diff a b --by marker -m Work --fail-above Work=5% --format csv
	sed 's/,"'\''=a,""b\\"//' out >rows
	same_as rows <<-'EOF'
	marker,metric,a,b,unit,change_percent
	load,Work,100,100,0
	"'=d,""w",Work,10,11,10
	old,Work,7,,
	new,Work,,3,
	EOF
}

# runs SIDE WORK...: a recording for each amount of work, named SIDE1, SIDE2 and so on.
runs()
{
	side=$1 number=0
	shift
	for work; do
		recording "$side$((number += 1))" "$work"
	done
}

test_a_limit_needs_no_place_in_the_table()
{
	recording a 60
	recording b 30
	refuses 1 "Inverse rose by 100%" gputally diff a b -m Work --fail-above Inverse=5% --format csv
	equal "metric Work" "$(cut -d , -f 1 out | xargs)"
	refuses 1 "A[1] fell by 50%" gputally diff a b --fail-below 'A[1]=5%'
}

test_a_limit_with_a_unit_is_on_the_value_of_side_b()
{
	recording a set=Basic clocks:1200000
	recording b set=Basic clocks:900000,busy:450000,ps:7 clocks:900000,busy:450000
	exits 0 gputally diff a b --fail-above GpuTime=2ms --fail-above GpuBusy=50percent \
		--fail-below AvgGpuCoreFrequency=0.9GHz --fail-above PsThreads=7abs
	contains out "Passed"
	refuses 1 "GpuTime is 2.000 ms, which is above the limit of 1.999 ms" \
		gputally diff b b --fail-above 'GpuTime=1999 us'
	contains out "Failed"
	refuses 1 "is 900.000 MHz, which is below" gputally diff a b --fail-below AvgGpuCoreFrequency=1GHz
	refuses 1 "is 7 threads, which is above" gputally diff a b --fail-above PsThreads=6threads
	refuses 2 "GpuTime is not measured in GHz" gputally diff a b --fail-above GpuTime=2GHz
	refuses 2 "is not a limit" gputally diff a b --fail-above GpuTime=5%s
}

test_json_has_each_limit_and_the_verdict()
{
	recording a set=Basic ps:100
	recording b set=Basic ps:110
	exits 1 gputally diff a b --format json --fail-above psthreads=5% --fail-below GpuTime=1ms \
		--fail-above Wrok=1%
	jq -r '.verdict, (.limits[] | [.metric, .fails, .relative, .limit, .value, .unit, .verdict] |
	       map(numbers += 0 | tostring) | join(" "))' out >rows
	same_as rows <<-EOF
	fail
	PsThreads above true 5 10 percent fail
	GpuTime below false 1000000 1000000 ns pass
	Wrok above true 1 null percent unknown
	EOF
	exits 0 gputally diff a b --format json
	equal null "$(jq .verdict out)"
}

test_a_crashed_workload_or_another_chip_never_passes()
{
	recording good '$EuCoresTotalCount=96' 100 '+run.exit_status 0' '+run.ended_by command'
	recording crashed 33 '+run.exit_status 139' '+run.ended_by command'
	recording stopped '+run.command ./frame' 33 '+run.ended_by signal'
	recording other chip=rkl 100
	recording smaller '$EuCoresTotalCount=80' 100
	exits 0 gputally diff good good --fail-above Work=5%
	refuses 125 "crashed: the workload failed, with exit status 139" \
		gputally diff good crashed --fail-above Work=5% --format json
	equal "unknown unknown 1" "$(jq -r '.verdict, .limits[].verdict, (.problems | length)' out | xargs)"
	refuses 125 "status 139" gputally diff crashed good --fail-above Work=5%
	refuses 125 "status 139" gputally diff good vs good crashed good --fail-above Work=1000abs
	refuses 0 "status 139" gputally diff good crashed
	refuses 125 interrupted gputally diff good stopped --fail-above Work=5%
	refuses 125 "different chips, tglgt2 and rkl" gputally diff good other --fail-above Work=5%
	refuses 125 "different chips" gputally diff good other vs good --fail-above Work=5%
	refuses 125 "96 and 80 execution units" gputally diff good smaller --fail-above Work=5%
}

test_new_phases_are_held_against_the_sum_of_the_old()
{
	recording a @load 100 @draw 200
	recording b @load 100 @draw 200 @shadows 200
	refuses 1 "Work of shadows is new: it adds 66.7% to the total" \
		gputally diff a b --by marker --fail-above Work=5%
	contains out "shadows is new, and takes 1.000 ms"
	exits 0 gputally diff a b --by marker --fail-above Work=67%
	recording same set=Basic @draw ps:5
	recording more set=Basic @draw ps:5 @bloom ps:6
	exits 0 gputally diff same more --by marker
	equal "GpuTime PsThreads" "$(awk '$NF == "new" { print $2 }' out | xargs)"
	recording two @load 100 @draw 200 @x 10 @y 10
	refuses 1 "it adds 6.67%" gputally diff a two --by marker --fail-above Work=5%
	refuses 1 "Work of shadows is 200" gputally diff a b --by marker --fail-above Work=150abs

	# A rate has no sum, and a phase that is gone may be work that was skipped.
	refuses 125 "Inverse of shadows cannot be compared" \
		gputally diff a b --by marker --fail-above Inverse=1000%
	refuses 125 "Work of shadows cannot be compared" \
		gputally diff b a --by marker --fail-above Work=5%
	refuses 125 "only some runs" gputally diff b vs a b --by marker --fail-above Work=5%
	recording missed @load 100 missed @draw 200
	refuses 125 "markers were lost" gputally diff a missed --by marker --fail-above Work=5%
}

# Each side's standard deviation is 10. For 4 degrees of freedom, tables of Student's t give
# 2.776, so the noise is 2.776 * sqrt(100 / 3 + 100 / 3) = 22.67.
test_several_runs_give_a_mean_a_spread_and_the_noise()
{
	runs a 90 100 110
	runs near 112 122 132
	runs far 113 123 133
	exits 0 gputally diff a? vs near? -m 'A[1]' --format csv
	equal "metric,a,b,unit,change_percent,a_stddev,b_stddev,noise_percent" "$(head -n 1 out)"
	contains out "A[1],100,122,events,22,10,10,22.66"
	refuses 125 "within the noise of 22.7%" gputally diff a? vs near? --fail-above Work=5%
	grep -q '^Work .* +22.00%  22.67%  within the noise$' out || fail "$(cat out)"
	refuses 1 "Work rose by 23%" gputally diff a? vs far? --fail-above Work=5% --format json
	equal "false 3 3" "$(jq '.metrics[0].within_noise, .repeats[]' out | xargs)"
	refuses 0 "could hide a change" gputally diff a? vs a? --fail-above Work=5%

	# One run against three: 4.303 * 10 * sqrt(1 + 1 / 3) = 49.69.
	exits 0 gputally diff a? vs far1 -m 'A[1]' --format csv
	contains out "A[1],100,113,events,13,10,,49.68"
	# For 20 degrees of freedom, t is 2.086, and 2.086 * sqrt(11 / 11 + 11 / 11) = 2.950.
	runs many 95 96 97 98 99 100 101 102 103 104 105
	exits 0 gputally diff many* vs many* -m 'A[1]' --format json
	equal 295 "$(jq '.metrics[0].noise_percent * 100 | round' out)"

	refuses 2 'put "vs" between' gputally diff a1 a2 a3
	refuses 2 'put "vs" between' gputally diff a1 a2 vs
}

test_the_most_markers_in_another_order()
{
	# shellcheck disable=SC2046 # a list of words
	recording a $(seq 4096 | sed 's/.*/@m& &/')
	# shellcheck disable=SC2046
	recording b $(seq 4096 -1 1 | sed 's/.*/@m& & &/')
	exits 0 gputally diff a b --by marker -m 'A[1]' --fail-above 'A[1]=100%' --format csv
	tail -n +2 out >rows
	seq 4096 | awk '{ print "m" $1 ",A[1]," $1 "," 2 * $1 ",events,100" }' | same_as rows
}

run_tests
