#!/bin/sh
# SPDX-License-Identifier: MIT
# Totals by context, and each interval's details, for each layout of the report id.
# shellcheck source=selftests/peers/igt/support/common.sh
. selftests/peers/igt/support/common.sh

# record CHIP [SETTING].. <SCRIPT: Work counts clocks, which every format has.
record()
{
	write_catalog "$1" "Work=GPU_CLOCK[0]"
	fake-recorder "$@" hz=20000000 >file
}

# The work on a line was done before its report, so by the context of the line above.
two_contexts()
{
	record "$@" <<-EOF
	sample 1000 GPU_CLOCK0=1 switch=2000000
	sample 1000 GPU_CLOCK0=20 times=300
	sample 1000 GPU_CLOCK0=300 switch=128
	sample 1000 GPU_CLOCK0=4000 times=2
	sample 1000 GPU_CLOCK0=50000 switch=idle
	sample 1000 GPU_CLOCK0=2 times=3
	sample 1000 GPU_CLOCK0=4 switch=2000000
	sample 1000 GPU_CLOCK0=700000
	EOF
	csv file --catalog catalog --by context
	same_as out <<-EOF
	context,metric,value,unit,min,max,unmeasured_ns,status
	128,Work,58000,,4000,50000,0,valid
	2000000,Work,706300,,20,700000,0,valid
	unattributed,Work,11,,1,4,0,valid
	EOF
	csv file --catalog catalog --summary
	equal "Work $((58000 + 706300 + 11))" "$(values <out)"

	exits 0 gputally report file --catalog catalog --by context --format json
	equal "[[128,3,150000,58000],[2000000,302,15100000,706300],[null,5,250000,11]]" "$(jq -c '
		[.contexts[] | [.context, .intervals, .measured_ns, .metrics[0].value]]' out)"
	equal "[310,15500000]" "$(jq -c '[.totals.intervals, .totals.measured_ns]' out)"
}

test_gen8()
{
	two_contexts bdw
}

test_gen9()
{
	two_contexts sklgt2
}

test_gen12()
{
	two_contexts tglgt2
	two_contexts tglgt2 driver=xe
}

test_gen12_5()
{
	two_contexts acmgt3
	two_contexts acmgt3 markers=1
	two_contexts mtlgt3 format=MPEC8u32
}

test_xe2()
{
	two_contexts lnl
	two_contexts lnl markers=1
	two_contexts ptl markers=1
}

# Sources 8, 9 and 10 are the render, the compute and the copy engine.
test_a_copy_engines_switches_change_nothing()
{
	for chip in acmgt3 mtlgt3 lnl ptl; do
		record $chip markers=1 <<-EOF
		sample 1000 switch=256 source=10
		sample 1000 GPU_CLOCK0=1 switch=128 source=8
		sample 1000 GPU_CLOCK0=20 switch=384 source=10
		sample 1000 GPU_CLOCK0=300
		sample 1000 GPU_CLOCK0=4000 switch=idle source=10
		sample 1000 GPU_CLOCK0=50000 switch=idle source=8
		sample 1000 GPU_CLOCK0=600000
		EOF
		csv file --catalog catalog --by context
		equal "128,54320,valid unattributed,600001,valid" "$(rows 1,3,8)"
	done
}

test_time_that_two_engines_share_goes_to_neither_context()
{
	for chip in acmgt3 lnl; do
		record $chip markers=1 <<-EOF
		sample 1000 switch=128 source=8
		sample 1000 GPU_CLOCK0=1 switch=256 source=9
		sample 1000 GPU_CLOCK0=20
		sample 1000 GPU_CLOCK0=300 switch=idle source=8
		sample 1000 GPU_CLOCK0=4000 switch=384 source=9
		sample 1000 GPU_CLOCK0=50000 switch=384 source=8
		sample 1000 GPU_CLOCK0=600000
		EOF
		csv file --catalog catalog --by context
		equal "128,1,uncertain 256,4000,uncertain 384,650000,valid unattributed,320,valid" \
		      "$(rows 1,3,8)"
	done
}

test_bits_beside_the_id_do_not_make_another_context()
{
	for case in tglgt2:0x400000 mtlgt3:0xff80007f lnl:0xff80007f; do
		record "${case%:*}" <<-EOF
		sample 1000 switch=128
		sample 1000 GPU_CLOCK0=1 switch=$((128 | ${case#*:}))
		sample 1000 GPU_CLOCK0=20
		EOF
		csv file --catalog catalog --by context
		equal "128,21 unattributed,0" "$(rows 1,3)"
	done
}

test_ratios_come_from_each_contexts_own_sums()
{
	record tglgt2 <<-EOF
	sample 1000 switch=0
	sample 1000 GPU_CLOCK0=100 A0=100
	sample 1000 GPU_CLOCK0=300 A0=0 switch=1
	sample 1000 GPU_CLOCK0=600 A0=450
	EOF
	csv file --by context -m GpuBusy
	equal "0,25 1,75 unattributed," "$(rows 1,3)"
}

test_interval_with_a_loss_is_unattributed()
{
	for chip in bdw tglgt2 acmgt3 lnl; do
		record $chip <<-EOF
		sample 1000 switch=128
		sample 1000 GPU_CLOCK0=1
		unseen 1000 GPU_CLOCK0=20 switch=256
		report-lost
		sample 1000 GPU_CLOCK0=300 switch=384
		sample 1000 GPU_CLOCK0=4000
		buffer-lost
		sample 1000 GPU_CLOCK0=50000 switch=128
		sample 1000 GPU_CLOCK0=600000
		EOF
		csv file --catalog catalog --by context
		equal "128,600001 384,4000 unattributed,320" "$(rows 1,3)"
		# 1000 ticks are 50 us. Each loss is charged to the context that it began in.
		equal "100000,partial 50000,partial 0,uncertain" "$(rows 7,8)"
		csv file --catalog catalog --details
		equal ", ,128 lost, ,384 lost unmeasured, ,128" "$(rows 3,4)"
	done
}

# From Gen12.5 only a switch says whether an id is valid, and an idle GPU keeps the last one.
test_lost_switch_to_idle_is_not_charged_to_the_last_context()
{
	for chip in tglgt2 acmgt3 lnl; do
		for notice in report-lost buffer-lost; do
			record $chip <<-EOF
			sample 1000 switch=128
			sample 1000 GPU_CLOCK0=1
			unseen 1000 switch=idle
			$notice
			sample 1000
			sample 1000 GPU_CLOCK0=20 times=2
			EOF
			csv file --catalog catalog --by context
			equal "128,1 unattributed,40" "$(rows 1,3)"
		done
	done
}

test_haswell_has_no_contexts()
{
	echo sample 1000 | fake-recorder hsw >file
	refuses 1 "name no context" gputally report file --by context
	csv file --details -m GpuTime
	equal ",timer,," "$(rows 4-7)"
}

test_idle_gpu_is_all_unattributed()
{
	echo sample 1000 GPU_CLOCK0=5 times=2 | record tglgt2
	csv file --catalog catalog --by context
	equal "unattributed,10" "$(rows 1,3)"
	contains err "no sample names a context"
}

test_reasons_are_the_closing_reports()
{
	for chip in bdw sklgt2 icl tglgt2 acmgt3 lnl; do
		reasons="1 2 4 8 16 9" names="timer trigger1 trigger2 context-switch go-transition"
		names="$names timer context-switch"
		[ $chip = bdw ] || reasons="$reasons 32" names="$names clock-ratio-change"
		case $chip in
		acmgt3 | lnl) reasons="$reasons 64" names="$names mmio-trigger" ;;
		esac
		# The lowest bit of the slice ratio and Gen8's valid bit lie next to the reasons.
		for reason in $reasons; do
			echo "sample 1000 switch=5 slice=511 unslice=511 reasons=$reason"
		done | record $chip
		csv file --catalog catalog --details
		equal "start_ns,end_ns,flags,context,reasons,slice_hz,unslice_hz,Work" \
		      "$(head -n 1 out)"
		equal "$names" "$(rows 5)"
	done
}

# A ratio counts in 50/3 MHz.
test_clock_rates_where_the_id_has_them()
{
	printf 'sample 1000 slice=%d unslice=%d\n' 18 21 69 384 387 1 >script
	for chip in sklgt2 icl tglgt2; do
		record $chip <script
		csv file --catalog catalog --details
		equal "300000000,350000000 1150000000,6400000000 6450000000,16666666" "$(rows 6,7)"
	done
	for chip in acmgt3 lnl; do
		record $chip <script
		csv file --catalog catalog --details
		equal ",350000000 ,6400000000 ,16666666" "$(rows 6,7)"
	done
	record bdw <script
	csv file --catalog catalog --details
	equal ", , ," "$(rows 6,7)"
}

test_details_as_json()
{
	printf 'sample 1000 switch=5 slice=18\nsample 1000 reasons=3 unslice=21\n' | record tglgt2
	exits 0 gputally report file --catalog catalog --details --format json
	jq -c '.intervals[] | [.context, .reasons, .slice_hz, .unslice_hz]' out >got
	same_as got <<-EOF
	[null,["context-switch"],300000000,null]
	[5,["timer","trigger1"],300000000,350000000]
	EOF
}

# many COUNT: context N does N clocks of work. They come in no order.
many()
{
	awk -v count="$1" 'BEGIN {
		for (i = 0; i < count; i++) {
			context = i * 1237 % count + 1
			print "sample 1000 GPU_CLOCK0=" last + 0, "switch=" context
			last = context
		}
		print "sample 1000 GPU_CLOCK0=" last
	}' | record tglgt2
}

test_at_most_4096_contexts()
{
	many 4096
	csv file --catalog catalog --by context
	sed 1d out | cut -d, -f 1,3 >got
	{ seq 4096 | sed 's/.*/&,&/'; echo unattributed,0; } | same_as got

	many 4097
	refuses 1 "more than 4096 contexts" gputally report file --catalog catalog --by context
	csv file --catalog catalog --details
	equal 4099 "$(wc -l <out)"
}

run_tests
