#!/bin/sh
# SPDX-License-Identifier: MIT
# The module and --source drm beside the stand-in for xe.
# shellcheck disable=SC2086,SC2119 # $on_gpu is several options; others are optional
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh
# shellcheck source=selftests/support/workload.sh
. selftests/support/workload.sh
# shellcheck source=selftests/support/chips.sh
. selftests/support/chips.sh

buffered="tglgt2 acmgt3 lnl bmg"

test_each_generation_measures_the_workload()
{
	for name in $buffered mtlgt3; do
		use $name
		measures
	done
	use acmgt3
	measures --polled
	use lnl
	refuses 1 "does not have that mode" gputally stat $on_gpu --polled -t 1ms
}

test_losses_are_counted_and_contexts_add_up()
{
	for name in acmgt3 lnl; do
		use $name
		counts_losses
		splits_by_context
	done
}

# 576 does not divide the buffer, which holds 29,127 reports.
test_xe2_reports_go_round_the_buffer()
{
	use lnl
	# Reading the ring after each step keeps the buffer from overflowing.
	cat >steps <<-EOF
	modelctl align 16384
	for step in 1 2 3; do
		modelctl run $((12000 * 16384)) vertices=120000
		until [ "\$(modelctl get 0xdb00)" = "\$(modelctl get 0xdb04)" ]; do sleep 0.1; done
	done
	EOF
	exits 0 gputally stat $on_gpu --ring-size 32M -m IA_VERTEX --format csv -- sh steps
	equal "IA_VERTEX,360000,events,10,10" "$(tail -n 1 out)"
}

test_polling_leaves_the_ggtt_alone_and_follows_a_carry()
{
	use mtlgt3
	model ratios 72 57
	cat >work <<-EOF
	modelctl @$gpu get ggtt_accesses >before
	modelctl @$gpu run 1000 ps=$((0xffffff00))
	modelctl @$gpu step-on-read 0xd9b0 ps=$((0x200))
	until [ "\$(gputally report rec --summary -m PsThreads --format csv 2>/dev/null | cut -d, -f2 |
		tail -n 1)" = $((0x100000100)) ]; do sleep 0.1; done
	modelctl @$gpu get ggtt_accesses >after
	EOF
	gputally record $on_gpu -p 20ms -o rec -- sh work
	model ratios 72 72
	same_as after <before
	# Half a carry would show as nearly 2^40.
	gputally report rec --summary -m PsThreads --format csv 2>/dev/null | tail -n 1 >row
	[ "$(cut -d, -f5 row)" -le $((0x100000100)) ] || fail "$(cat row)"
	gputally report rec --details --format csv 2>/dev/null | cut -d, -f4-7 | sort -u >details
	same_as details <<-EOF
	,timer,,950000000
	,trigger1,,950000000
	context,reasons,slice_hz,unslice_hz
	EOF
}

test_reset_ends_a_polled_capture()
{
	use mtlgt3
	gputally stat $on_gpu >out 2>err &
	eventually unit_is_on
	model reset
	! wait $! || fail "it should have failed"
	contains err "the GPU was reset"
}

facts()
{
	{
		printf 'gputally-catalog 1\nset Facts\nchips gen12 gen12.5 xe2\n'
		for constant in GpuTimestampFrequency GpuMinFrequency GpuMaxFrequency \
				VectorEngineTotalCount XeCoreMask SliceTotalCount GtSlice1XeCore3 \
				GtXeCore8 L3BankTotalCount L3NodeTotalCount SqidiTotalCount; do
			printf 'metric %s\nvalue $%s\n' $constant $constant
		done
	} >catalog
	gputally stat $on_gpu --catalog catalog -s Facts --format csv "$@" -- \
		modelctl "@$gpu" run 65536 2>err | tail -n +2 | cut -d, -f2 | tr '\n' ,
}

test_fuses_give_what_the_driver_says()
{
	for source in module drm; do
		use acmgt3
		equal "38400000,300000000,1300000000,512,4294967295,8,1,1,,,," "$(facts --source $source)"
		use lnl
		equal "19200000,300000000,1300000000,64,255,2,1,0,8,2,," "$(facts --source $source)"
		use bmg
		equal "19200000,300000000,1300000000,160,1048575,5,1,1,24,6,," "$(facts --source $source)"
		# shellcheck disable=SC2016
		contains err 'SqidiTotalCount is n/a: $SqidiTotalCount is not known'
	done
}

test_intels_sets_run_and_media_sets_are_refused()
{
	need_vendor_data
	for name in acmgt3 mtlgt3 lnl; do
		use $name
		xml=$VENDOR_DATA/intel/xe/oa-$chip.xml
		scaled_workload | to_script
		echo modelctl -f script >work
		[ $name != mtlgt3 ] || polled_work
		metrics=GpuBusy,XveActive,XveStall
		[ $name != lnl ] || metrics=GPU_BUSY,XVE_ACTIVE,XVE_STALL
		exits 0 gputally stat $on_gpu --catalog "$xml" -s RenderBasic -m $metrics --format csv \
			-- sh work
		equal "75 50 15" "$(values <out | cut -d ' ' -f 2 | xargs)"
	done
	refuses 1 "set MediaSet1 is for the media unit" \
		gputally stat $on_gpu --catalog "$xml" -s MediaSet1 -t 1ms
}

test_drm_source_agrees_with_the_module()
{
	for name in $buffered; do
		use $name
		record_workload "$name.rec"
	done
	rmmod gputally
	for name in $buffered; do
		use $name
		let_time_run
		record_workload drm.rec --source drm
		first_intervals "$name.rec" >module
		equal 301 "$(wc -l <module)"
		first_intervals drm.rec | same_as module
	done
	counts_losses --source drm

	# The driver can use the buffer here too, so this is a check on polling.
	use mtlgt3
	let_time_run
	record_workload drm.rec --source drm
	gputally report drm.rec --summary --format csv | values | tail -n 15 >actual
	expected_for_chip | tail -n 15 | same_as actual
}

# The stand-in warns, which fails the run, if a stream outlives it.
test_unbinding_ends_the_capture()
{
	use lnl
	gputally stat $on_gpu >out 2>err &
	eventually unit_is_on
	refuses 1 "another program has the OA unit open through xe" \
		gputally stat $on_gpu --source drm -t 1ms
	echo "$address" >/sys/bus/pci/drivers/xe/unbind
	! wait $! || fail "it should have failed"
	contains err "the GPU's driver was unbound"
	echo "$address" >/sys/bus/pci/drivers/xe/bind
	measures
}

run_tests
