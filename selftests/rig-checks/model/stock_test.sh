#!/bin/sh
# SPDX-License-Identifier: MIT
# The model against i915 and IGT alone. If these fail, no test of the module on these GPUs counts.
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh
# shellcheck source=selftests/support/submitter.sh
. selftests/support/submitter.sh

haswell=0 broadwell=1 skylake=2 broxton=3 ice_lake=4 elkhart_lake=5

model()
{
	modelctl "@$gpu" "$@"
}

after_test()
{
	printf '@%d get violations\n' 0 1 2 3 4 5 >"$folder/script"
	equal "0 0 0 0 0 0" "$(modelctl -f "$folder/script" | xargs)"
}

unit_is_on()
{
	[ "$(model get enabled)" = 1 ]
}

# Sets $period, in ticks, to what IGT has chosen.
start_recorder()
{
	i915-perf-recorder -m RenderBasic -d "$gpu" -p 0.0004 -o "igt$gpu.record" >/dev/null 3>&- &
	recorder=$!
	eventually unit_is_on
	period=$((2 << ($(model get timer) >> 2)))
}

stop_recorder()
{
	kill -INT "$recorder"
	wait "$recorder"
}

file_has_reports()
{
	[ "$(wc -c <"igt$gpu.record")" -ge $(($1 * 264)) ]
}

# records GPU EUS TICK_HZ [WORK...]: one period of a million clocks, as IGT reads it.
records()
{
	gpu=$1 eus=$2 hz=$3
	shift 3
	start_recorder
	model wire-loaded
	model align $period
	model run $period clocks=1000000 busy=750000 eu_active=$((eus * 500000)) \
		eu_stalled=$((eus * 125000)) vs=11 hs=12 ds=13 gs=14 ps=15 cs=16 \
		hiz_failed_quads=100 early_failed_quads=200 killed_quads=300 written_quads=400 "$@"
	# The newest reports wait in i915 and in IGT's buffer, and IGT needs time to pass after them.
	model run $((24 * period + 100))
	eventually file_has_reports 4
	stop_recorder

	i915-perf-reader -r -c all "igt$gpu.record" | awk '
		/^ report[0-9]/ { row++ }
		row == 1 && /^   [A-Za-z]/ { sub(":", "", $1); print $1, $2 }' >interval
	cat >wanted <<-EOF
	GpuTime $((period * 1000000000 / hz))
	GpuCoreClocks 1000000
	GpuBusy 75.000000
	EuActive 50.000000
	EuStall 12.500000
	VsThreads 11
	HsThreads 12
	DsThreads 13
	GsThreads 14
	PsThreads 15
	CsThreads 16
	HiDepthTestFails 400
	EarlyDepthTestFails 800
	SamplesKilledInPs 1200
	SamplesWritten 1600
	EOF
	awk 'NR == FNR { value[$1] = $2; next } { print $1, value[$1] }' interval wanted >actual
	same_as actual <wanted
}

test_igt_records_haswell()
{
	# Its clocks are a C counter.
	records $haswell 20 12500000 c2=1000000 late_failed_quads=500
	contains interval "PostPsDepthTestFails 2000"
}

test_igt_records_broadwell()
{
	records $broadwell 24 12500000
}

test_igt_records_skylake()
{
	records $skylake 24 12000000
}

test_igt_records_broxton()
{
	records $broxton 18 19200000
}

test_igt_records_ice_lake()
{
	records $ice_lake 64 19200000
}

test_igt_records_elkhart_lake()
{
	records $elkhart_lake 32 19200000
}

per_context="0x2360 0xe458 0xe558 0xe658 0xe758 0xe45c 0xe55c 0xe65c"

# for_registers FORMAT: sends that command for each register that a context holds.
for_registers()
{
	# shellcheck disable=SC2059,SC2086
	printf "@$gpu $1\n" $per_context >script
	modelctl -f script
}

# Context 1 is older than the stream, so i915 edits its image; context 2 starts from the default one.
test_submission_reloads_the_timer_and_flex_registers()
{
	for gpu in $broadwell $skylake $ice_lake; do
		start_submitter
		submit_in 1
		start_recorder
		for_registers "get %s" >programmed
		equal $((0x5004)) "$(sed -n 2p programmed)"
		reports=$(model get reports)
		for context in 1 2 1; do
			reloads=$(model get reloads)
			for_registers "poke %s 0x7c"
			submit_in $context
			for_registers "get %s" | same_as programmed
			[ "$(model get reloads)" -gt "$reloads" ] || fail "no reload was counted"
		done
		equal "$reports" "$(model get reports)"
		stop_recorder
		stop_submitter
	done
}

# This is why nobody may enable the unit without a buffer of their own.
test_contexts_keep_the_timer_on_after_the_stream()
{
	gpu=$skylake
	start_submitter
	start_recorder
	submit_in 1
	timer=$(model get timer)
	stop_recorder
	equal 2 $((timer & 2))
	model poke 0x2360 0
	submit_in 1
	equal "$timer" "$(model get timer)"
	stop_submitter
}

# Eight subslices are asked for as two slices, and four as one slice of four.
slices_and_subslices()
{
	rpcs=$(model get rpcs)
	echo $((rpcs >> 12 & 7)) $((rpcs >> 8 & 7))
}

test_i915_halves_ice_lakes_subslices_for_a_stream()
{
	gpu=$ice_lake
	start_submitter
	submit_in 1
	equal "2 0" "$(slices_and_subslices)"
	start_recorder
	submit_in 1
	equal "1 4" "$(slices_and_subslices)"
	stop_recorder
	stop_submitter
}

# forcewake VALUE: to the GT's and the render engine's request registers.
forcewake()
{
	bar=$(head -c 18 "/sys/bus/pci/devices/0000:00:0$((gpu + 2)).0/resource")
	devmem $((bar + 0xa188)) 32 "$1"
	[ "$gpu" = $haswell ] || devmem $((bar + 0xa278)) 32 "$1"
}

test_i915s_writes_are_not_taken_for_the_modules()
{
	for gpu in $haswell $skylake $ice_lake; do
		start_recorder
		forcewake 0x20002
		equal 3 "$(model get forcewake)"
		model run $((4 * period))
		equal "done done" "$(printf '1\n2\n' | submit "/dev/dri/renderD$((128 + gpu))" | xargs)"
		forcewake 0x20000
		stop_recorder
	done
}

run_tests
