#!/bin/sh
# SPDX-License-Identifier: MIT
# The media units beside the main one, through the command and from both sources.
# shellcheck disable=SC2086,SC2154 # $on_gpu is several options; chips.sh sets a chip's facts
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh
# shellcheck source=selftests/support/chips.sh
. selftests/support/chips.sh

# 100 periods, in which the media GT has 50 clocks a tick and the main GT 62.5.
ticks=1638400
clocks=$((50 * ticks))
work="busy=$((ticks * 125 / 8)) video0=$((clocks / 2)) video1=$((clocks / 5))
	enhance0=$((clocks / 10)) enhance1=$((clocks / 20)) media_reads=7000 media_writes=3000
	security=$((clocks / 100)) media1_video0=$((clocks * 3 / 4)) media1_reads=500"

# for_each_chip FUNCTION: with $sources set, and $known to what the driver lets us count.
for_each_chip()
{
	for each in $(chips_here); do
		use "$each"
		sources="module drm" known="SecurityBusy 1"
		[ "$driver" = xe ] || sources=drm
		case $chip,$(uname -r) in
		tgl* | adl* | acm*) continue ;;
		mtl*) ;;
		*,6.12*) "$1"; continue ;;
		bmg*) known="$known Media1Video0Busy 75 Media1Reads 500" ;;
		esac
		known="$known MediaClocks $clocks MediaFrequency $((50 * hz)) Video0Busy 50 Video1Busy 20
			Enhance0Busy 10 Enhance1Busy 5 MediaReads 7000 MediaWrites 3000"
		"$1"
	done
}

# workload SOURCE: writes "script". A driver holds its newest report back, so it gets one more.
workload()
{
	{
		echo align 16384
		echo run $ticks $work
		[ "$1" = module ] || echo run 16384
	} | to_script
}

measure_all_units()
{
	names=$(printf '%s %s\n' $known | cut -d ' ' -f 1 | tr '\n' ,)
	for source in $sources; do
		workload "$source"
		rm -f runs
		exits 0 gputally stat $on_gpu --source "$source" -m "${names}GpuBusy" --format csv -- \
			sh -c "echo once >>runs; modelctl -f script"
		values <out | sort >actual
		printf '%s %s\n' GpuBusy 25 $known | sort | same_as actual
		equal once "$(cat runs)"
	done
	[ "$driver" = i915 ] || return 0
	exits 0 gputally stat $on_gpu -m GpuBusy,Video0Busy -- modelctl -f script
	contains err "measuring through i915"
}

test_video_and_render_work_are_measured_in_one_run()
{
	for_each_chip measure_all_units
}

record_with_a_loss()
{
	source=${sources%% *} set=Security
	[ $chip != mtlgt3 ] || set=Media
	to_script <<-EOF
	align 16384
	run $((5 * 16384)) security=$((5 * 8192))
	media-drop 3
	run $((6 * 16384)) security=$((6 * 8192))
	EOF
	exits 0 gputally record $on_gpu --source "$source" -s $set -o media.rec -- \
		sh -c "modelctl -f script; modelctl @$gpu free-run 1"
	model free-run 0
	contains err "and lost 3"
	gputally report media.rec -m 'A[6]' --format csv 2>/dev/null | cut -d, -f3,4 | sed -n 2,8p >rows
	equal ",8192 ,8192 ,8192 ,8192 ,8192 lost,32768 ,8192" "$(xargs <rows)"
}

test_a_recording_counts_its_losses()
{
	for_each_chip record_with_a_loss
}

mark_and_reset()
{
	if [ "$driver" = i915 ]; then
		refuses 1 "beside i915, use --source drm" gputally stat $on_gpu --source module \
			-s Media -t 1ms
		return
	fi
	cat >steps <<-EOF
	gputally list -d $address >listing
	modelctl @$gpu align 16384
	gputally mark first
	modelctl @$gpu run $ticks $(echo "$work" | xargs)
	gputally mark -d $address second
	modelctl @$gpu run $ticks security=$((clocks / 2))
	EOF
	exits 0 gputally stat $on_gpu -m GpuBusy,SecurityBusy --by marker --format csv -- sh steps
	columns marker metric value <out | grep '^[fs]' | sort >actual
	printf '%s\n' first,GpuBusy,25 first,SecurityBusy,1 second,GpuBusy,0 second,SecurityBusy,50 |
		same_as actual
	grep -q "captures Basic every .*; process .* captures [MS]" listing || fail "$(cat listing)"

	refuses 1 ": the capture ended early, because the GPU was reset" gputally stat $on_gpu \
		-m GpuBusy,SecurityBusy -- modelctl "@$gpu" media-reset
}

test_markers_reach_every_unit_and_a_reset_of_one_fails_the_run()
{
	for_each_chip mark_and_reset
}

refuse()
{
	set=Security
	[ $chip != mtlgt3 ] || set=Media
	for mode in --polled --owner; do
		refuses 1 "neither polled nor in owner mode" gputally stat $on_gpu -s $set $mode -t 1ms
	done
	refuses 1 "measure them in separate runs" gputally record $on_gpu -m GpuBusy,SecurityBusy \
		-o file -t 1ms
	for rows in "--by context" "--by process" "-I 1s"; do
		refuses 1 "separate runs" gputally stat $on_gpu -m GpuBusy,SecurityBusy $rows -- true
	done

	printf '%s\n' "gputally-catalog 1" "set Plain" "chips $chip" "registers boolean" \
		"0x393200 = 3" "metric M" "value 1" "set Third" "chips $chip" "format MPEC8u32_B8_C8" \
		"registers boolean" "0x394a00 = 1" "metric M" "value 1" >catalog
	refuses 1 'needs the line "format' gputally stat $on_gpu --catalog catalog -s Plain -t 1ms
	[ $chip = bmg ] || refuses 1 "is for a media unit that a $chip lacks" \
		gputally stat $on_gpu --catalog catalog -s Third -t 1ms
	case $known in
	*Video0Busy*) return ;;
	esac
	for source in $sources; do
		refuses 1 "xe offers no stream of the media unit OAM0" gputally stat $on_gpu \
			--source "$source" -m GpuBusy,Video0Busy -- true
	done
}

test_what_cannot_be_served_is_refused()
{
	for_each_chip refuse
}

# Intel's files name no unit: on Battlemage, MediaSet1 has the second slice's registers.
measure_intels_set()
{
	case $chip,$known in
	mtl*) file=i915/oa-mtlgt3.xml set=MediaSet2 busy=50 ;;
	lnl*Video0Busy*) file=xe/oa-lnl.xml set=MediaSet1 busy=50 ;;
	bmg*Video0Busy*) file=xe/oa-bmg.xml set=MediaSet1 busy=75 ;;
	*) return ;;
	esac
	workload "${sources%% *}"
	exits 0 gputally stat $on_gpu --source "${sources%% *}" --catalog "$VENDOR_DATA/intel/$file" \
		-s $set -m COMMAND_PARSER_VIDEO_DECODE_ENGINE0_BUSY --format csv -- modelctl -f script
	equal "COMMAND_PARSER_VIDEO_DECODE_ENGINE0_BUSY $busy" "$(values <out)"
	tried=true
}

test_intels_media_sets_find_their_unit()
{
	need_vendor_data
	tried=false
	for_each_chip measure_intels_set
	$tried || skip "the driver offers no unit here that Intel has a video set for"
}

run_tests
