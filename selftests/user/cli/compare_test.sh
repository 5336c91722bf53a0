#!/bin/sh
# SPDX-License-Identifier: MIT
# The trace for Perfetto, and the reading of files, on made-up recordings.
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh

recording()
{
	file=$1
	shift
	"$top/selftests/user/cli/make-recording.py" "$@" >"$file"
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
	0 C Work 1000
	1010000 C Work 2000
	2020000 C Work 3000
	3030000 C Work 0
	4040000 C Work 5000
	6060000 C Work 6000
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
	equal "=a,\"b\\/s" "$(jq -r 'first(.traceEvents[] | select(.name == "Work")).args | keys[0]' trace)"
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
