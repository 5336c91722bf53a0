#!/bin/sh
# SPDX-License-Identifier: MIT
# The example frame profiler, through i915's execbuffer.
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh

after_test()
{
	printf '@%d get violations\n' 0 1 2 3 >"$folder/tidy"
	equal 0 "$(modelctl -f "$folder/tidy" | sort -u)"
}

# cost N: that many times a draw of 2.4 million clocks. Active is a quarter of all $eus EUs' time.
cost()
{
	printf '%d' $(($1 * 38400))
	for term in clocks=2400000 busy=1200000 eu_active=$((600000 * eus)) vs=1 hs=2 ds=3 gs=4 ps=5 \
		    cs=6 texel_quads=7 ia_vertices=11 ia_primitives=12 vs_invocations=13 \
		    gs_invocations=14 gs_primitives=15 cl_invocations=16 cl_primitives=17 \
		    ps_invocations=18 hs_invocations=19 ds_invocations=20 cs_invocations=21; do
		printf ' %s=%d' "${term%=*}" $(($1 * ${term#*=}))
	done
}

# row CONTEXT DRAW SPLIT N: what cost N is, with a timestamp of $hz.
row()
{
	printf '%s,%s,%s,%d,%d,50,25' "$1" "$2" "$3" $(($4 * 38400 * 1000000000 / hz)) $(($4 * 2400000))
	for each in 1 2 3 4 5 6 28 11 12 13 14 15 16 17 18 19 20 21; do
		printf ',%d' $(($4 * each))
	done
	echo
}

# Draw 1 of the first context and draw 2 of the second are preempted halfway.
profile()
{
	gpu=$1 hz=$2 eus=$3
	shift 3
	{
		echo "report-switches 1"
		for draw in 0 1 2 3 4 5 6 7; do
			echo "draw $draw $(cost $((draw + 1)))"
		done
		echo "rival 1 $(cost 100)"
		echo "rival 6 $(cost 1)"
	} | sed "s/^/@$gpu /" >script
	modelctl -f script
	exits 0 "$top/build/examples/frame-profiler" \
		"/dev/dri/$(basename /sys/class/misc/gputally"$gpu"/device/drm/renderD*)" "$gpu" "$@"
}

each_draw_costs_what_was_scripted()
{
	profile "$@"
	columns context draw split GpuTime GpuCoreClocks GpuBusy EuActive VsThreads HsThreads \
		DsThreads GsThreads PsThreads CsThreads SamplerTexels IAVertices IAPrimitives \
		VSInvocations GSInvocations GSPrimitives CInvocations CPrimitives PSInvocations \
		HSInvocations DSInvocations CSInvocations <out >series
	printf '%s\n' "0 0 0 1" "0 1 1 2" "0 2 0 3" "0 3 0 4" "0 frame 1 10" \
		"1 0 0 5" "1 1 0 6" "1 2 1 7" "1 3 0 8" "1 frame 1 26" |
		while read -r context draw split times; do
			row "$context" "$draw" "$split" "$times"
		done | same_as series
}

test_broadwell()
{
	each_draw_costs_what_was_scripted 2 12500000 24
}

test_skylake()
{
	each_draw_costs_what_was_scripted 0 12000000 24
}

test_ice_lake()
{
	each_draw_costs_what_was_scripted 3 19200000 64
}

test_tiger_lake()
{
	each_draw_costs_what_was_scripted 1 19200000 96
}

test_series_of_one_metric()
{
	profile 1 19200000 96 PsThreads
	equal context,draw,split,PsThreads "$(head -n 1 out)"
	equal "5 10 15 20 50 25 30 35 40 130" "$(columns PsThreads <out | xargs)"
}

run_tests
