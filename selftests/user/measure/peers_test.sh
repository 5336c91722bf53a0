#!/bin/sh
# SPDX-License-Identifier: MIT
# Intel's own metric sets, and the same workload as i915-perf and IGT see it.
# shellcheck disable=SC2086 # $workload is a command with arguments
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh
# shellcheck source=selftests/support/workload.sh
. selftests/support/workload.sh

xml=$VENDOR_DATA/intel/i915/oa-tglgt2.xml

# Tells the model which mux list routes the workload to NOA. Not through the importer.
wire()
{
	modelctl wire "$(awk -F '"' -v set="$1" '
		/<set / { in_set = 1 }
		in_set && /symbol_name=/ { wanted = $2 == set; in_set = 0 }
		wanted && /<register type="NOA"/ { printf "%s=%s ", $4, $6 }' "$xml")"
}

file_has_reports()
{
	[ "$(wc -c <igt.record)" -ge $(($1 * 264)) ]
}

# with_igt SET COMMAND...: records at 853 us, which IGT chooses when asked for 400.
with_igt()
{
	i915-perf-recorder -m "$1" -d 0 -p 0.0004 -o igt.record >/dev/null &
	shift
	eventually capturing
	"$@"
	kill -INT $!
	wait $!
}

igt_workload()
{
	$workload
	# The newest reports wait in i915 and in IGT's buffer, and IGT needs time to pass after them.
	modelctl run $((40 * 16384 + 100))
	eventually file_has_reports 310
}

# "interval metric value" for the first 300 intervals, sorted
igt_intervals()
{
	i915-perf-reader -r -c all igt.record | awk '
		/^ report[0-9]/ { row++ }
		row && row <= 300 && /^   [A-Za-z]/ { sub(":", "", $1); print row, $1, $2 }' | sort
}

# The same from our recording, with floats as IGT prints them.
our_intervals()
{
	gputally report "$1" --format csv | awk -F, '
		NR == 1 { split($0, names); next }
		{
			for (i = 4; i <= NF; i++)
				print NR - 1, names[i], names[i] ~ /Busy|Bottleneck|^Eu/ ? sprintf("%f", $i) : $i
		}' | sort
}

test_render_basic_gives_the_workloads_values()
{
	need_vendor_data
	wire RenderBasic
	exits 0 gputally record --catalog "$xml" -s RenderBasic -o /out/RenderBasic.rec -- \
		gputally stat --catalog "$xml" -s RenderBasic --format csv -o /out/RenderBasic.csv -- $workload
	values </out/RenderBasic.csv | sort >actual
	{
		expected_basic
		cat <<-EOF
		Sampler00Busy 20
		SamplersBusy 20
		Sampler00Bottleneck 5
		SamplerBottleneck 5
		SlmBytesRead $((7000 * 64))
		SlmBytesWritten $((5000 * 64))
		ShaderMemoryAccesses 900000
		L3ShaderThroughput $((900000 * 64))
		ShaderAtomics 1100
		ShaderBarriers 1300
		GtiReadThroughput $((100000 * 64))
		GtiWriteThroughput $((3000 * 64))
		EOF
	} | sort | same_as actual
}

test_another_mux_list_counts_something_else()
{
	need_vendor_data
	wire ComputeBasic
	exits 0 gputally stat --catalog "$xml" -m SamplersBusy,GtiReadThroughput --format csv -- $workload
	equal "SamplersBusy 0 GtiReadThroughput 0" "$(values <out | xargs)"
}

test_test_oa_gives_its_known_ratios()
{
	need_vendor_data
	exits 0 gputally stat --catalog "$xml" -s TestOa --format csv -- $workload
	clocks=307200000
	values <out | grep 'Counter[0-7]' >actual
	same_as actual <<-EOF
	Counter0 0
	Counter1 $clocks
	Counter2 $clocks
	Counter3 $((clocks / 2))
	Counter4 $((clocks / 3))
	Counter5 $((clocks / 3))
	Counter6 $((clocks / 6))
	Counter7 $((clocks * 2 / 3))
	EOF
}

save_state()
{
	modelctl state | tr ' ' '\n' >"$1"
	modelctl run 65536
}

test_we_program_what_i915_programs()
{
	need_vendor_data
	for set in RenderBasic ComputeBasic L3_1 TestOa; do
		modelctl reset
		with_igt $set save_state theirs
		modelctl reset
		gputally stat --catalog "$xml" -s $set -- sh -c \
			"modelctl state | tr ' ' '\n' >ours; modelctl run 65536" >/dev/null
		contains theirs "daf4=15"
		! grep -q '^mux=0:' theirs || fail "i915 loaded no mux list"
		same_as ours <theirs
	done
}

test_igt_agrees_on_every_interval_of_render_basic()
{
	need_vendor_data
	wire RenderBasic
	with_igt RenderBasic igt_workload
	gputally record --catalog "$xml" -s RenderBasic -o ours.rec -- $workload
	our_intervals ours.rec >ours
	equal $((300 * 34)) "$(wc -l <ours)"
	igt_intervals | same_as ours
}

# Except for the frequency, which IGT derives from a time rounded to nanoseconds.
test_igt_agrees_with_the_built_in_set()
{
	with_igt RenderBasic igt_workload
	gputally record -o ours.rec -- $workload
	our_intervals ours.rec | grep -v AvgGpuCoreFrequency >ours
	equal $((300 * 21)) "$(wc -l <ours)"
	igt_intervals | awk 'NR == FNR { known[$2]; next } $2 in known' ours - | same_as ours
}

test_metrics_of_two_sets_take_two_runs()
{
	need_vendor_data
	exits 0 gputally stat --catalog "$xml" -m VsThreads,Counter1 --format csv -- \
		sh -c "modelctl align 16384; modelctl run 16384 vs=7"
	equal "VsThreads 7 Counter1 1024000" "$(values <out | xargs)"
	contains err "these metrics take 2 passes"
}

test_sets_that_do_not_fit_or_do_not_combine()
{
	need_vendor_data
	refuses 1 "set RenderBasic is for tglgt2, and this GPU is a rkl" \
		gputally stat -d 1 --catalog "$xml" -s RenderBasic
	refuses 1 "-s TestOa -m Counter3" gputally record -o rec --catalog "$xml" -m GpuBusy,Counter3
}

run_tests
