#!/bin/sh
# SPDX-License-Identifier: MIT
# The example frame profiler, through the driver and the GuC.
# shellcheck disable=SC2154 # chips.sh sets the facts of a chip
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh
# shellcheck source=selftests/support/chips.sh
. selftests/support/chips.sh

# cost N: that many times a draw of 2.4 million clocks. Active is a quarter of all EUs' time.
cost()
{
	echo $(($1 * 38400)) clocks=$(($1 * 2400000)) busy=$(($1 * 1200000)) \
		eu_active=$(($1 * 600000 * eus)) written_quads=$(($1 * 7)) ia_vertices=$(($1 * 11))
}

# Draw 1 of the first context and draw 2 of the second are preempted halfway.
profiles_each_draw()
{
	written_metric
	{
		for draw in 0 1 2 3 4 5 6 7; do
			echo "draw $draw $(cost $((draw + 1)))"
		done
		echo "rival 1 $(cost 100)"
		echo "rival 6 $(cost 1)"
		echo "report-switches 1"
		# For the driver's stream, to which the profiler turns if the module can only poll.
		echo "free-run 1"
	} | to_script
	modelctl -f script
	exits 0 "$top/build/selftests/rig/frame-profiler" \
		"/dev/dri/$(basename "$sysfs"/drm/renderD*)" "$gpu"
	printf '%s\n' "rival 1 0" "rival 6 0" "report-switches 0" "free-run 0" | to_script
	modelctl -f script

	columns context draw split GpuTime GpuBusy EuActive "$metric" IAVertices <out >series
	printf '%s\n' "0 0 0 1" "0 1 1 2" "0 2 0 3" "0 3 0 4" "0 frame 1 10" \
		"1 0 0 5" "1 1 0 6" "1 2 1 7" "1 3 0 8" "1 frame 1 26" |
		while read -r context draw split times; do
			printf '%s,%s,%s,%d,50,25,%d,%d\n' "$context" "$draw" "$split" \
				$((times * 38400 * 1000000000 / hz)) $((times * 7 * per_quad)) $((times * 11))
		done | same_as series
}

test_each_draw_costs_what_was_scripted()
{
	for each in $(chips_here); do
		use "$each"
		profiles_each_draw
	done
}

run_tests
