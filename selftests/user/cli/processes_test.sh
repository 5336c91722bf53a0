#!/bin/sh
# SPDX-License-Identifier: MIT
# Processes in made-up recordings: report, diff and the trace for Perfetto.
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh

# identity NUMBER PID NAME IS_WORKLOAD
identity()
{
	printf '+process.identity {"process":%s,"pid":%s,"name":"%s","workload":%s}' "$@"
}

# owner GUC_ID NUMBER MICROSECONDS: from that time of the GPU on, by the CPU's clock.
owner()
{
	printf '+process.owner {"guc_id":%s,"process":%s,"from_cpu_ns":%s}' "$1" "$2" \
		$((${3:+5000000000 + }${3:-0} * 1010))
}

# usage NUMBER NS: for the second millisecond.
usage()
{
	printf '+process.usage {"process":%s,"engine_ns":{"rcs":%s},"memory_bytes":4096,%s}' "$@" \
		'"from_cpu_ns":5001000000,"to_cpu_ns":5002000000'
}

# record_game FILE WORK: the load is steady at 1,000 for each millisecond, unless WORK is not 500.
# The game has contexts 128 and 256. The shell then gets id 1, and nobody is known to have id 3.
record_game()
{
	"$top/selftests/user/cli/make-recording.py" "driver=${driver:-xe}" '+run.command game' \
		'+process.tracking {"has_owners":true}' \
		"$(identity 0 "${game_pid:-70}" game true)" "$(identity 1 9 'sh\u001b[2J' false)" \
		"$(owner 1 0)" "$(owner 2 0)" clock "$(owner 1 1 2500)" \
		1000,context:128 "$2,us:500,context:256" 125,us:125,context:0 375,us:375 clock \
		1000,context:128 250,us:250,context:384 750,us:750,context:0 \
		"$(usage 0 625000)" "$(usage 1 250000)" >"$1"
}

test_counters_follow_the_owner_of_each_context()
{
	record_game rec 500
	exits 0 gputally report rec --by process -m Work --format csv
	cut -d, -f1-4 out >actual
	same_as actual <<-'EOF'
	process,pid,metric,value
	game,70,engine_time,625000
	game,70,engine_time.rcs,625000
	game,70,resident_memory,4096
	game,70,Work,625
	sh?[2J,9,engine_time,250000
	sh?[2J,9,engine_time.rcs,250000
	sh?[2J,9,resident_memory,4096
	sh?[2J,9,Work,250
	unknown,,Work,750
	unattributed,,Work,2375
	EOF
	contains err "include 250 us of other processes' work, 6.25% of the run: sh?[2J (pid 9)"

	exits 0 gputally report rec --by process -m Work --format json
	equal "6.25 game true 625000 625" "$(jq -r '.other_processes.percent, (.processes[0] |
		.process, .workload, .measured_ns, .metrics[0].value)' out | xargs)"
}

test_no_counter_is_split_without_owners()
{
	driver=i915 record_game rec 500
	exits 0 gputally report rec --by process -m Work --format csv
	equal "unattributed,,Work,4000" "$(grep Work out | cut -d, -f1-4)"
	contains out game,70,engine_time,625000

	exits 0 gputally report "$top/selftests/user/cli/data/v1.rec" --by process
	contains err "the recording says nothing of processes"
}

test_notes_that_make_no_sense_are_ignored()
{
	"$top/selftests/user/cli/make-recording.py" driver=xe '+process.tracking {"has_owners":true}' \
		'+process.identity [' "$(identity 5 1 gap true)" "$(identity -1 1 below true)" \
		"$(usage 0 1)" "$(owner 1 7)" '+process.owner {"guc_id":"one"}' \
		1,context:128 20 >rec
	exits 0 gputally report rec --by process -m Work --format csv
	equal "unknown,,Work,20 unattributed,,Work,1" "$(tail -n +2 out | cut -d, -f1-4 | xargs)"
}

test_diff_matches_the_workloads_processes_by_name()
{
	record_game a 500
	game_pid=71 record_game b 1125
	refuses 1 "Work of game rose by 100%" \
		gputally diff a b --by process -m Work --fail-above Work=50% --format csv
	equal "process,metric,a,b game,Work,625,1250" \
	      "$(grep -v '_time\|memory' out | cut -d, -f1-4 | xargs)"
	exits 0 gputally diff a b --by process --fail-above engine_time=1%

	driver=i915 record_game a 500
	driver=i915 record_game b 1125
	exits 125 gputally diff a b --by process --fail-above Work=50%
}

# slices TRACK: "start end name" in microseconds of the GPU's clock.
slices()
{
	jq -r --arg track "$1" '.traceEvents | first(.[] | select(.args.name == $track)).tid as $tid |
		.[] | select(.tid == $tid and .ph != "M") | ((.ts - 5e6) / 1.01 | round), .name // empty' \
		trace | xargs -d '\n'
}

test_perfetto_has_rates_contexts_and_processes()
{
	record_game rec 500
	exits 0 gputally export rec --to perfetto -m 'Work,Ratio=Work/GPU_TIME[0],Mine=Work+A[1]' -o trace
	# shellcheck disable=SC2016 # for jq
	plotted='[.traceEvents[] | select(.name == $name) | .args | to_entries[]][:-1] | unique[] |
		 "\(.value) \(.key[-2:])"'
	equal "1000000 /s" "$(jq -r --arg name Work "$plotted" trace)"
	equal "2000000 nd" "$(jq -r --arg name Mine "$plotted" trace)"
	equal "1 ue" "$(jq -r --arg name Ratio "$plotted" trace)"
	equal "62.5 nt" "$(jq -r --arg name "game (70) engines" "$plotted" trace)"

	equal "1000 context 128 1500 1500 context 256 1625 3000 context 128 3250 3250 context 384 4000" \
	      "$(slices contexts)"
	equal "1000 game 1625 3000 sh?[2J 3250" "$(slices processes)"
	equal true "$(jq '[.traceEvents[] | .pid, .tid // empty] | min > 4194304' trace)"
}

run_tests
