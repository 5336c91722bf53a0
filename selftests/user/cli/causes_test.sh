#!/bin/sh
# SPDX-License-Identifier: MIT
# What diff says of why a run got slower, on made-up recordings with intervals of 1 ms.
# shellcheck disable=SC2046 # lists of intervals
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh

recording()
{
	file=$1
	shift
	"$top/selftests/user/cli/make-recording.py" set=Basic "$@" >"$file"
}

# busy MS MHZ THREADS TEXELS MISSES: the last three are for each ms, and texels come in fours.
busy()
{
	yes "clocks:${2}000,busy:${2}000,ps:$3,texels:$4,misses:$5" | head -n "$1"
}

# idle MS MHZ
idle()
{
	yes "clocks:${2}000" | head -n "$1"
}

# 4 ms at 1.2 GHz for 2,400 threads, and then 2 ms at rest.
old_frame()
{
	recording old $(busy 4 1200 600 6000 300) $(idle 2 300)
}

# first_lines COUNT <EXPECTED
first_lines()
{
	exits 0 gputally diff old new
	head -n "$1" out >first
	same_as first
}

test_a_lower_clock()
{
	old_frame
	recording new $(busy 6 800 400 4000 200) $(idle 2 300)
	first_lines 5 <<-EOF
	The time rose by 33.3%, from 6.000 ms to 8.000 ms.
	   +2.000 ms  clock frequency fell by 33.3%, from 1.200 GHz to 800.000 MHz
	   +0.000 ms  busy cycles stayed at 4.8 million
	   +0.000 ms  idle time stayed at 2.000 ms

	EOF
}

test_more_work()
{
	old_frame
	recording new $(busy 6 1200 600 6000 300) $(idle 2 300)
	first_lines 7 <<-EOF
	The time rose by 33.3%, from 6.000 ms to 8.000 ms.
	   +2.000 ms  busy cycles rose by 50%, from 4.8 million to 7.2 million
	       +2.000 ms  work rose by 50%, from 2400 to 3600, in shader threads
	       +0.000 ms  cycles for each unit of work stayed at 2000
	   +0.000 ms  clock frequency stayed at 1.200 GHz
	   +0.000 ms  idle time stayed at 2.000 ms

	EOF
}

test_more_cache_misses()
{
	old_frame
	recording new $(busy 6 1200 400 4200 1600) $(idle 2 300)
	exits 0 gputally diff old new
	same_as out <<-EOF
	The time rose by 33.3%, from 6.000 ms to 8.000 ms.
	   +2.000 ms  busy cycles rose by 50%, from 4.8 million to 7.2 million
	       +2.000 ms  cycles for each unit of work rose by 50%, from 2000 to 3000
	       +0.000 ms  work stayed at 2400, in shader threads
	   +0.000 ms  clock frequency stayed at 1.200 GHz
	   +0.000 ms  idle time stayed at 2.000 ms
	  For each unit of work, these counters moved most:
	    SamplerTexelMisses rose by 700%, from 2 texels to 16 texels
	    SamplerTexels rose by 5%, from 40 texels to 42 texels

	metric                     a        b  unit       change
	SamplerTexelMisses      4800    38400  texels   +700.00%
	GpuCoreClocks        5400000  7800000  cycles    +44.44%
	GpuTime                6.000    8.000  ms        +33.33%
	AvgGpuCoreFrequency  900.000  975.000  MHz        +8.33%
	SamplerTexels          96000   100800  texels     +5.00%
	GpuBusy               88.889   92.308  percent    +3.85%

	Not shown without --all: 13 that changed by less than 1%.
	EOF
	exits 0 gputally diff old new --all
	equal 19 "$(grep -c '%$' out)"
	exits 0 gputally diff old new --format csv
	equal "metric GpuTime GpuCoreClocks 20" "$(head -n 3 out | cut -d , -f 1 | xargs) $(wc -l <out)"

	exits 0 gputally diff old new --work samplertexels -m GpuTime
	contains out "work rose by 5%, from 96000 to 100800, in SamplerTexels"
	refuses 1 "Texles is not one" gputally diff old new --work Texles
}

# client NUMBER NAME IS_WORKLOAD MS: the notes on a process that used the GPU for so long.
client()
{
	printf '+process.identity {"process":%s,"pid":7%s,"name":"%s","workload":%s}\n' \
		"$1" "$1" "$2" "$3"
	printf '+process.usage {"process":%s,"engine_ns":{"rcs":%s000000},%s}\n' "$1" "$4" \
		'"memory_bytes":0,"from_cpu_ns":5001000000,"to_cpu_ns":5002000000'
}

# shared FILE MS <NOTES: a frame that keeps the GPU busy for so long.
shared()
{
	tr '\n' '\0' | xargs -0 "$top/selftests/user/cli/make-recording.py" set=Basic \
		'+process.tracking {"has_owners":false}' $(busy "$2" 1200 600 6000 300) >"$1"
}

test_a_busy_neighbour()
{
	{ client 0 frame true 4; client 1 Xorg false 1; } | shared old 5
	{ client 0 ffmpeg false 2; client 1 Xorg false 1; client 2 frame true 4
	  client 3 ffmpeg false 1; } | shared new 8
	first_lines 4 <<-EOF
	Other processes used the GPU, and the counters include their work:
	  ffmpeg, for 0 ns on side A and 3.000 ms on side B
	  Xorg, for 1.000 ms on side A and 1.000 ms on side B
	The time rose by 60%, from 5.000 ms to 8.000 ms.
	EOF
	refuses 1 "other processes, such as ffmpeg" \
		gputally diff old vs old new --fail-above GpuTime=6ms --format json
	equal "ffmpeg 0 1500000" "$(jq -r '.other_processes[0][] | numbers += 0' out | xargs)"

	# A neighbour that did the same on both sides is named, but not first.
	{ client 0 frame true 7; client 1 Xorg false 1; } | shared new 8
	first_lines 1 <<-EOF
	The time rose by 60%, from 5.000 ms to 8.000 ms.
	EOF
	contains out "Xorg, for 1.000 ms on side A"

	# A recording that does not tell of processes is not taken for one that had none.
	old_frame
	exits 0 gputally diff old new
	contains out "Xorg, for n/a on side A and 1.000 ms on side B"
}

# The run's average frequency falls by a third here, but no work waited for the clock.
test_idle_time_at_a_low_clock_is_not_blamed_on_the_clock()
{
	old_frame
	recording new $(busy 4 1200 600 6000 300) $(idle 8 300)
	first_lines 4 <<-EOF
	The time rose by 100%, from 6.000 ms to 12.000 ms.
	   +6.000 ms  idle time rose by 300%, from 2.000 ms to 8.000 ms
	   +0.000 ms  busy cycles stayed at 4.8 million
	   +0.000 ms  clock frequency stayed at 1.200 GHz
	EOF
}

# parts A B: in us, the whole, then idle time, clock and cycles, then the two parts of the cycles.
parts()
{
	gputally diff "$@" --format json | jq '.causes[0] | .time, .idle_time, .clock_frequency,
		.busy_cycles, .work, .cycles_per_work | .change_ns // 0 | . / 1000 | round + 0' | xargs
}

# Cycles go from 4.8 to 7.2 million, and a cycle's time from 1/1.2 to 1/0.8 ns. So the cycles
# cost 2.4 * (1/1.2 + 1/0.8) / 2 = 2.5 ms, and the clock (4.8 + 7.2) / 2 * (1/0.8 - 1/1.2) = 2.5 ms.
# Threads go from 2400 to 7200, at 2000 and then 1000 cycles each: 4800 * 1500 cycles are 7.5 ms.
test_the_parts_add_up_when_everything_changes()
{
	old_frame
	recording new $(busy 9 800 800 0 0) $(idle 1 300)
	equal "4000 -1000 2500 2500 7500 -5000" "$(parts old new)"
	equal "-4000 1000 -2500 -2500 -7500 5000" "$(parts new old)"
	recording asleep $(idle 3 0)
	equal "3000 -1000 0 4000 0 0" "$(parts asleep old)"
	equal "0 0 0 0 0 0" "$(parts asleep asleep)"
}

test_the_marker_that_changed_most_comes_first()
{
	recording old @load $(busy 1 1200 1 0 0) @draw $(busy 4 1200 600 0 0) @show $(idle 1 300)
	recording new @load $(busy 1 1200 9 0 0) @draw $(busy 6 800 400 0 0) @show $(idle 1 300)
	exits 0 gputally diff old new --by marker
	head -n 2 out >first
	same_as first <<-EOF
	The time of draw rose by 50%, from 4.000 ms to 6.000 ms.
	   +2.000 ms  clock frequency fell by 33.3%, from 1.200 GHz to 800.000 MHz
	EOF
	equal "draw draw load" "$(awk '$2 ~ /^[A-Z]/ && /%$/ { print $1 }' out | xargs)"
}

test_no_cause_is_made_up()
{
	"$top/selftests/user/cli/make-recording.py" 1 >old
	"$top/selftests/user/cli/make-recording.py" 1 2 >new
	first_lines 3 <<-EOF
	The time rose by 100%, from 1.000 ms to 2.000 ms.
	  To split that into its parts, both sides need GpuBusy and the frequency.

	EOF
	for ms in 3 4 5 6; do
		recording "run$ms" $(busy $ms 1200 600 0 0)
	done
	exits 0 gputally diff run3 run5 vs run4 run6
	contains out "The time rose by 25%, from 4.000 ms to 5.000 ms, within the noise."
	contains out ", 3 that changed within the noise"
}

run_tests
