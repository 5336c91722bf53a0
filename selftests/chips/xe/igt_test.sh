#!/bin/sh
# SPDX-License-Identifier: MIT
# The same workload as xe-perf-recorder and xe-perf-reader see it.
# shellcheck disable=SC2086,SC2119 # $on_gpu is several options; others are optional
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh
# shellcheck source=selftests/support/workload.sh
. selftests/support/workload.sh
# shellcheck source=selftests/support/chips.sh
. selftests/support/chips.sh

chips=$(chips_here)

file_has_reports()
{
	[ "$(wc -c <igt.record)" -ge $(($1 * 584)) ]
}

# IGT records at 853 us when it is asked for 400.
record_with_igt()
{
	card=$(echo $sysfs/drm/card*)
	xe-perf-recorder -m RenderBasic -d "${card##*card}" -p 0.0004 -o igt.record >/dev/null &
	eventually unit_is_on
	modelctl -f script
	# The newest reports wait in xe and in IGT's buffer, and IGT needs time to pass after them.
	model run $((40 * 16384 + 100))
	eventually file_has_reports 310
	kill -INT $!
	wait $!
}

# as_igt_reads FILE: "interval metric value" for the first 300 intervals
as_igt_reads()
{
	xe-perf-reader -r -c all "$1" | awk '
		/^ report[0-9]/ { row++ }
		row && row <= 300 && /^   [A-Za-z]/ { sub(":", "", $1); print row, $1, $2 }'
}

# as_we_read FILE: likewise
as_we_read()
{
	gputally report "$1" --catalog $xml --format csv 2>/dev/null | awk -F, '
		NR == 1 { split($0, names); next }
		NR <= 301 { for (i = 4; i <= NF; i++) print NR - 1, names[i], $i }'
}

# differing OURS THEIRS: the metrics in THEIRS whose values are not OURS, to IGT's six decimals.
differing()
{
	awk 'NR == FNR { ours[$1, $2] = $3; next }
	     { gap = ours[$1, $2] - $3 }
	     ours[$1, $2] == "" || gap * gap > 1e-12 { print $2 }' "$1" "$2" | sort -u | xargs
}

# counts_so_far VALUES: each count since the start, at the intervals that the file "real" lists.
counts_so_far()
{
	awk 'NR == FNR { real[$1]; next }
	     $2 ~ /^(GpuCoreClocks|IA_|PIXEL_|RASTERIZER_SAMPLE|SAMPLER_2X2|GPGPU_THREADG)/ {
		sum[$2] += $3
		if ($1 in real)
			printf "%s %s %.0f\n", $1, $2, sum[$2]
	     }' real "$1" | sort
}

# IGT takes an EU to have seven threads, and so has another occupancy.
test_igt_agrees_on_render_basic()
{
	need_vendor_data
	for name in $chips; do
		use $name
		xml=$VENDOR_DATA/intel/xe/oa-$chip.xml
		scaled_workload | to_script
		gputally record $on_gpu --catalog $xml -s RenderBasic -o ours.rec -- modelctl -f script
		as_we_read ours.rec >ours
		gputally export ours.rec --to xe-perf -o exported
		as_igt_reads exported >theirs
		[ "$(wc -l <theirs)" -ge $((300 * 65)) ] || fail "$(wc -l <theirs) values"
		equal XVE_THREADS_OCCUPANCY_ALL "$(differing ours theirs)"

		# The recorder writes the first report of each read in place of the others.
		record_with_igt
		as_igt_reads igt.record >theirs
		awk '$2 == "GpuTime" && $3 { print $1 }' theirs >real
		counts_so_far theirs >expected
		[ "$(wc -l <expected)" -ge 200 ] || fail "$(wc -l <expected) counts"
		counts_so_far ours | same_as expected

		# Its file does not tell the number of compute engines.
		as_we_read igt.record >ours
		awk 'NR == FNR { real[$1]; next } $1 in real' real theirs >in_real_intervals
		equal "COMMAND_PARSER_COMPUTE_ENGINE_BUSY XVE_THREADS_OCCUPANCY_ALL" \
		      "$(differing ours in_real_intervals)"
	done
}

run_tests
