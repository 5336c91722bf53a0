#!/bin/sh
# SPDX-License-Identifier: MIT
# The module and --source drm on each generation that the stock i915 drives here.
# shellcheck disable=SC2086 # $on_gpu is several options
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh
# shellcheck source=selftests/support/workload.sh
. selftests/support/workload.sh
# shellcheck source=selftests/support/chips.sh
. selftests/support/chips.sh
# shellcheck source=selftests/support/submitter.sh
. selftests/support/submitter.sh

chips="hsw bdw sklgt2 bxt icl ehl tglgt2"

# This comes first, and leaves the parameter set for the rest.
test_haswell_needs_the_unsafe_parameter()
{
	use hsw
	writes=$(model get perf_writes)
	refuses 1 "unsafe_haswell=1" gputally stat $on_gpu --source module -t 1ms
	equal "$writes" "$(model get perf_writes)"
	gputally list >out
	contains out "blocked by its driver"

	echo 1 >/sys/module/gputally/parameters/unsafe_haswell
	refuses 1 "the reports of gen7.5 name no context" gputally stat $on_gpu --by context -t 1ms
}

test_each_generation_measures_the_workload()
{
	for name in $chips; do
		use $name
		measures
	done
}

test_each_generation_counts_losses()
{
	for name in hsw bdw sklgt2; do
		use $name
		counts_losses
	done
}

test_contexts_add_up_to_the_whole()
{
	for name in bdw sklgt2 tglgt2; do
		use $name
		splits_by_context
	done
}

test_details_give_reasons_and_clocks()
{
	use icl
	to_script <<-EOF
	ratios 138 21
	align 16384
	run 100
	switch 96
	ratios 30 60
	align 16384
	ratios 72 72
	EOF
	gputally record $on_gpu -o rec -- modelctl -f script
	gputally report rec --details -m GpuCoreClocks --format csv | cut -d, -f3- >actual
	same_as actual <<-EOF
	flags,context,reasons,slice_hz,unslice_hz,GpuCoreClocks
	,,context-switch,2300000000,350000000,6250
	,96,timer,500000000,1000000000,1017750
	EOF
}

# Context 1 is older than the lease, and 2 is newer. Had they any other timer or flex
# values, samples would be missing and the EU metrics wrong.
test_lease_survives_context_switches()
{
	for name in bdw sklgt2 icl; do
		use $name
		start_submitter
		submit_in 1
		scaled_workload | to_script
		awk '/^@[0-9]* run/ { phase++ } { print >("phase" phase + 0) }' script
		mkfifo "end-$name"
		gputally stat $on_gpu --format csv -o out -- cat "end-$name" 3>&- &
		measuring=$!
		eventually is_capturing module
		reloads=$(model get reloads)
		modelctl -f phase0
		for step in "1 1" "2 2" "1 3"; do
			submit_in "${step% *}"
			modelctl -f "phase${step#* }"
		done
		[ "$(model get reloads)" -ge $((reloads + 3)) ] || fail "the contexts were not loaded"
		[ $name != icl ] || equal 2 $(($(model get rpcs) >> 12 & 7))	# all 8 subslices
		: >"end-$name"
		wait $measuring
		exec 3>&- 4<&-
		values <out >actual
		expected_for_chip | same_as actual
	done
}

xml()
{
	echo "$VENDOR_DATA/intel/i915/oa-$chip.xml"
}

# state_under OPTION...: the registers while RenderBasic runs.
state_under()
{
	model reset
	gputally stat $on_gpu --catalog "$(xml)" -s RenderBasic -o /dev/null "$@" -- \
		sh -c "modelctl @$gpu state | tr ' ' '\n'; modelctl @$gpu run 65536"
}

# Under a lease, these need a new stream for each turn.
test_sets_with_other_flex_values_take_turns()
{
	use sklgt2
	printf '%s\n' "gputally-catalog 1" "set Stall" "chips gen9" "metric Stalled" "value A[7]" \
		"registers flex" "0xe458 0x4" >catalog
	cat >work <<-EOF
	for flex in $((0x4)) $((0x5004)) $((0x4)); do
		until [ \$(modelctl get enabled)\$(modelctl get 0xe458) = 1\$flex ]; do :; done
	done
	EOF
	model free-run 1
	exits 0 gputally stat $on_gpu --catalog catalog -m Stalled,EuActive --rotate 300ms \
		--format json -- sh work
	equal 2 "$(grep -c '"status": "valid"' out)"
	equal 2 "$(grep -c '"coverage": [1-9]' out)"
}

test_we_program_what_i915_programs()
{
	need_vendor_data
	for name in hsw bdw sklgt2 icl; do
		use $name
		state_under --source drm >theirs
		state_under >ours
		! grep -q '^mux=0:' theirs || fail "i915 loaded no mux list"
		same_as ours <theirs
	done
}

# "interval metric value", with floats as IGT prints them
reader_intervals()
{
	i915-perf-reader -r -c all "$1" | awk '
		/^ report[0-9]/ { row++ }
		row && /^   [A-Za-z]/ { sub(":", "", $1); print row, $1, sprintf("%f", $2) }' | sort
}

test_i915_perf_reader_prints_our_values_from_an_export()
{
	need_vendor_data
	for name in sklgt2 tglgt2; do
		use $name
		record_workload ours.rec --catalog "$(xml)" -s RenderBasic
		gputally export ours.rec --to i915-perf -o ours.i915-dat
		gputally report ours.rec --format csv | awk -F, '
			NR == 1 { split($0, names); next }
			{ for (i = 4; i <= NF; i++) print NR - 1, names[i], sprintf("%f", $i) }' |
			sort >ours
		contains ours "150 EuActive 75.000000"
		reader_intervals ours.i915-dat | same_as ours
	done
}

# This unloads the module, and so forgets its parameter.
test_drm_source_agrees_with_the_module()
{
	for name in $chips; do
		use $name
		record_workload "$name.rec"
	done
	rmmod gputally
	refuses 1 "--source drm" gputally stat --source module -t 1ms
	exits 0 gputally list --source drm
	equal 7 "$(grep -c 'ready, with --source drm' out)"

	for name in $chips; do
		use $name
		let_time_run
		record_workload drm.rec --source drm
		first_intervals "$name.rec" >module
		equal 301 "$(wc -l <module)"
		first_intervals drm.rec | same_as module
	done
}

test_drm_source_counts_losses_and_splits_by_context()
{
	rmmod gputally
	use sklgt2
	let_time_run
	counts_losses --source drm
	model free-run 0
	splits_by_context --source drm
}

test_drm_source_names_what_stops_it()
{
	use tglgt2
	refuses 1 "another program has the OA unit open" \
		gputally stat $on_gpu -o /dev/null -- gputally stat $on_gpu --source drm -t 1ms
	refuses 1 "is not an index, a PCI address or a DRM node" \
		gputally stat --source drm -d /dev/gputally0
	refuses 1 "there is no /dev/dri/renderD178" gputally stat --source drm -d 50
}

has_written_since()
{
	[ "$(model get perf_writes)" -gt "$1" ]
}

# As i915 frees the client's memory, it invalidates the TLB of the running OA unit.
test_a_client_may_exit_during_a_capture()
{
	use tglgt2
	gputally stat $on_gpu >out 2>err &
	capture=$!
	eventually is_capturing module
	start_submitter
	submit_in 1
	writes=$(model get perf_writes)
	stop_submitter
	eventually has_written_since "$writes"
	model run 65536
	kill -INT $capture
	wait $capture
}

# This comes last, because nothing lifts a lockdown.
test_drm_source_works_under_lockdown()
{
	use sklgt2
	echo integrity >/sys/kernel/security/lockdown
	refuses 1 "lockdown" gputally stat $on_gpu --source module -t 1ms
	let_time_run
	record_workload drm.rec --source drm
	gputally report drm.rec --summary -m VsThreads,CsThreads --format csv | values >actual
	equal "VsThreads 120000 CsThreads 65536" "$(xargs <actual)"
}

run_tests
