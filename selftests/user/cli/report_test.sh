#!/bin/sh
# SPDX-License-Identifier: MIT
# Every output format, from the stored version 1 recording. Expected values are from v1.workload.
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh

data=$top/selftests/user/cli/data

test_intervals_as_csv()
{
	exits 0 gputally report "$data/v1.rec" --format csv
	same_as out <<-EOF
	start_ns,end_ns,flags,Threads,Busy,PixelsPerThread
	0,853333,,3,50,1.33333333333333
	853333,1706666,,0,0,
	1706666,4266666,lost,30,100,2
	4266666,55929173333,lost unmeasured,,,
	55929173333,55930026666,,10,25,4
	EOF
	contains err "65538 samples were lost"
	contains err "the totals leave out 55.9249 s"
}

test_intervals_as_a_table()
{
	exits 0 gputally report "$data/v1.rec" -m PixelsPerThread,Threads
	sed 's/  */ /g' out >squeezed
	same_as squeezed <<-EOF
	 start_ns end_ns flags PixelsPerThread Threads
	 0 853333 1.333 3
	 853333 1706666 n/a 0
	 1706666 4266666 lost 2.000 30
	 4266666 55929173333 lost lost lost
	 55929173333 55930026666 4.000 10
	EOF
}

test_intervals_as_json()
{
	exits 0 gputally report "$data/v1.rec" --format json
	equal '["Sample",65538,[3,0,30,null,10],[[],[],["lost"],["lost","unmeasured"],[]],null,true]' "$(jq -c '[
		.source.set, .totals.lost_samples, [.intervals[].values.Threads], [.intervals[].flags],
		.intervals[1].values.PixelsPerThread, .totals.complete]' out)"
}

test_summary_as_csv_keeps_text_as_text()
{
	exits 0 gputally report "$data/v1.rec" --summary --format csv -m Threads,Busy,Seventh
	same_as out <<-'EOF'
	metric,value,unit,min,max
	Threads,43,threads,0,30
	Busy,62.5,"'=1+1, ""percent""",0,100
	Seventh,,,,
	EOF
	contains err "Seventh is n/a: absent from this GPU, as it needs \$SubsliceMask & 0x40"
}

test_summary_as_json()
{
	exits 0 gputally report --summary --format=JSON -m Busy,Seventh - <"$data/v1.rec"
	equal '[62.5,"=1+1, \"percent\"",null,"n/a",5120000]' "$(jq -c '[.metrics[0].value,
		.metrics[0].unit, .metrics[1].value, .metrics[1].status, .totals.measured_ns]' out)"
}

test_summary_as_a_table()
{
	exits 0 gputally report "$data/v1.rec" --summary -m Threads,Seventh
	same_as out <<-EOF
	Sample on tglgt2: 5.12 ms in 5 intervals of 853.333 us, 65538 samples lost

	metric   value  unit     min  max
	Threads     43  threads    0   30
	Seventh    n/a           n/a  n/a
	EOF
}

# From v1-amd.workload; the built-in catalog has no part in it.
test_amd_recording_with_markers_and_instances()
{
	for catalog in "" "--catalog=$data/v1-amd.catalog"; do
		exits 0 gputally report "$data/v1-amd.rec" --by marker --format csv ${catalog:+"$catalog"}
		awk -F, 'NR > 1 { row[$1] = row[$1] " " $3 } END { for (m in row) print m row[m] }' out |
			sort >rows
		same_as rows <<-EOF
		draw 28 16 1 7 1 7 16 25
		load 6440 960 49 1110 75 1610 16 75
		unmarked 4 16 1 1 1 1 16 50
		EOF
	done
}

test_new_formulas_need_the_same_registers()
{
	{ cat "$data/v1.catalog"; printf 'metric Double\nvalue 2 * Threads\n'; } >extended
	exits 0 gputally report "$data/v1.rec" --catalog extended -m Double --summary --format csv
	equal "Double 86" "$(values <out)"
	sed s/tglgt2/adl/ extended >other-chip
	refuses 0 "the recorded formulas are used" gputally report "$data/v1.rec" --catalog other-chip
	sed -i s/0x804704/0x805705/ extended
	refuses 1 "programs the GPU differently" gputally report "$data/v1.rec" --catalog extended
	refuses 1 "programs the GPU differently" gputally report "$data/v1.rec" -s Basic
}

test_truncated_recording_gives_its_intact_part()
{
	head -c -200 "$data/v1.rec" >short
	refuses 0 "truncated" gputally report short --format json
	equal "[3,0,30,null,false]" "$(jq -c '[.intervals[].values.Threads, .totals.complete]' out)"
}

test_zeros_left_by_a_crash_are_no_sample()
{
	size=$(wc -c <"$data/v1.rec")
	{ head -c $((size - 48 - 256)) "$data/v1.rec"; head -c 4096 /dev/zero; } >crashed
	refuses 1 "zeros in place of data" gputally report crashed --summary --format csv -m Threads
	equal "Threads 33" "$(values <out)"
}

# v2.rec has the records of v1.rec and a note. Its frames were made without the library.
test_version_2_gives_what_version_1_does()
{
	gputally report "$data/v1.rec" --format json >from-v1 2>/dev/null
	for path in "" scalar; do
		exits 0 env GPUTALLY_SIMD=$path gputally report "$data/v2.rec" --format json
		same_as out <from-v1
	done
}

# The byte is in a counter of the last SAMPLES record, whose interval has the last 10 threads.
# Version 1 has no checksums. This byte is the highest of a record's GPU time.
test_an_export_refuses_times_that_are_centuries_apart()
{
	cp "$data/v1.rec" bad
	printf x | dd of=bad bs=1 seek=2375 conv=notrunc status=none
	refuses 1 "centuries apart" gputally export bad --to i915-perf -o igt
	[ ! -e igt ] || fail "it left an export"
}

test_damage_gives_the_intact_part_the_place_and_status_1()
{
	cp "$data/v2.rec" bad
	printf X | dd of=bad bs=1 seek=3000 conv=notrunc status=none
	place="damaged at byte 2648"

	refuses 1 "$place" gputally report bad --summary --format csv -m Threads
	equal "Threads 33" "$(values <out)"
	refuses 1 "$place" gputally explain Threads bad --format csv
	contains out ",Threads,33,"
	refuses 1 "$place" gputally export bad --to perfetto -m Threads -o trace
	# Counts of 3 in 853 us and of 30 in 2.56 ms, as rates.
	equal "3516 0 11719 0" "$(jq '.traceEvents[] | select(.ph == "C") | .args[] | round' trace | xargs)"
	refuses 1 "$place" gputally export bad --to i915-perf -o igt
	gputally report igt --format csv 2>/dev/null | grep -v unmeasured | cut -d, -f2 >ends
	equal "end_ns 853333 1706666 4266666" "$(xargs <ends)"
}

test_bad_input_and_output()
{
	: >empty
	refuses 1 "empty: not a gputally recording: it is empty" gputally report empty
	refuses 1 "not a gputally recording" gputally report "$data/v1.catalog"
	refuses 1 "missing: No such file" gputally report missing
	mkdir folder
	refuses 1 "folder has no counters" gputally report folder
	refuses 1 "did you mean Threads?" gputally report "$data/v1.rec" -m Thread
	refuses 1 "writing the output" sh -c "gputally report '$data/v1.rec' >/dev/full"
}

run_tests
