#!/bin/sh
# SPDX-License-Identifier: MIT
# diff, and the trace for Perfetto, on made-up recordings.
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

# events FILTER: "TIME PHASE NAME VALUE" of those in "trace", in ns after 5 s.
events()
{
	jq -r ".traceEvents[] | select($1) |
	       \"\((.ts - 5e6) * 1000 | round) \(.ph) \(.name // \"-\") \([.args[]?][0] // \"\")\"" trace |
		sed 's/ $//'
}

test_perfetto_steps_at_the_start_of_each_interval_on_the_cpus_clock()
{
	recording rec 1 2 '@a "b' 3 clock 0 lose 5 5 @ 6
	exits 0 gputally export rec --to perfetto -o trace
	events '.name == "Work"' >actual
	same_as actual <<-EOF
	0 C Work 1
	1010000 C Work 2
	2020000 C Work 3
	3030000 C Work 0
	4040000 C Work 10
	6060000 C Work 6
	7070000 C Work 0
	EOF
	events '.ph == "B" or .ph == "E"' | sort -n >actual
	same_as actual <<-EOF
	2020000 B a "b
	3030000 B Inverse is n/a
	4040000 B lost samples
	4040000 E -
	6060000 E -
	6060000 E -
	EOF
	equal "=a,\"b\\" "$(jq -r 'first(.traceEvents[] | select(.name == "Work")).args | keys[0]' trace)"
}

test_perfetto_trace_of_a_cut_recording_is_whole()
{
	recording rec @open 1 2 cut
	exits 0 gputally export rec --to perfetto -m Work -o trace
	contains err truncated
	equal "B C C C E" "$(events '.ph != "M"' | cut -d ' ' -f 2 | xargs)"
}

test_ctrl_c_still_prints_the_totals_so_far()
{
	recording start 20 22 cut
	mkfifo pipe
	env --default-signal=INT gputally report pipe --summary -m Work --format csv >out 2>err &
	exec 3>pipe
	cat start >&3
	eventually grep -q pipe /proc/$!/wchan
	kill -INT $!
	printf '\0\177\0\0\10\0\0\0' >&3
	! wait $! || fail "it should have failed"
	contains err interrupted
	contains out Work,42,
}

# The full pipe holds the reading up until the line is due.
test_progress_is_shown_only_on_a_terminal()
{
	# shellcheck disable=SC2046
	recording rec $(seq 9000)
	slowly='gputally report rec --format csv | { read -r _; sleep 0.5; cat >rows; }'
	script -qec "$slowly" /dev/null </dev/null >terminal
	grep -q 'reading: [0-9]*%' terminal || fail "$(cat terminal)"
	equal 9000 "$(wc -l <rows)"
	exits 0 sh -c "$slowly"
	equal "" "$(cat err)"
}

test_an_imported_catalog_is_found_again()
{
	exits 0 gputally import "$top/selftests/user/cli/data/v1.catalog"
	contains err "saved as $PWD/data/gputally/v1.catalog"
	echo nonsense >data/gputally/broken.catalog
	exits 0 gputally plan --chip tglgt2 -m PixelsPerThread
	equal Sample "$(jq -r '.passes[0].set' out)"
	contains err "this saved catalog is ignored"
	exits 0 gputally list Pixels --chip tglgt2
	contains out PixelsPerThread
}

test_near_matches_and_examples()
{
	refuses 2 "did you mean report?" gputally reprot
	refuses 2 "did you mean --summary?" gputally report file --sumary
	for command in $(gputally --help | sed -n 's/^  \([a-z]*\) .*/\1/p'); do
		exits 0 gputally "$command" --help
		contains out "example: gputally $command"
	done
}

run_tests
