#!/bin/sh
# SPDX-License-Identifier: MIT
# Each counter of each report format, and the constants that a file's topology gives.
# shellcheck source=selftests/peers/igt/support/common.sh
. selftests/peers/igt/support/common.sh

# counters BANK:FIRST-LAST:BITS..: a line of "bank index bits" for each
counters()
{
	for span; do
		range=${span#*:}
		range=${range%:*}
		seq -f "${span%%:*} %g ${span##*:}" "${range%-*}" "${range#*-}"
	done
}

# Every counter starts 5 below its wrap, and grows by amounts that no other does:
# a little, then by almost its whole range, then by a quarter of that range.
# decodes CHIP DRIVER FORMAT SPAN..
decodes()
{
	chip=$1 settings="driver=$2 format=$3 preset=-5"
	shift 3
	counters "$@" >list
	write_catalog "$chip" "Ticks=GPU_TIME[0]"
	awk '{ printf "metric %s%d\nvalue: %s[%d]\n", $1, $2, $1, $2 }' list >>catalog

	for size in little most quarter; do
		n=10 changes='' values=''
		while read -r bank index bits; do
			# Values are signed, and so are the shell's.
			[ "$bits" != 64 ] || bits=62
			n=$((n + 1))
			case $size in
			little) growth=$n ;;
			most) growth=$(((1 << bits) - n)) ;;
			quarter) growth=$(((1 << (bits - 2)) + n * 65793)) ;;
			esac
			changes="$changes $bank$index=$growth" values=$values,$growth
		done <list
		echo "sample 1200 $changes" >&3
		echo "1200$values"
	done >wanted 3>script

	# The first start wraps a timestamp of 32 bits, and the second one of 64.
	for time in 0xfffffa00 -1536; do
		# shellcheck disable=SC2086
		fake-recorder "$chip" $settings time=$time <script >file
		csv file --catalog catalog
		sed 1d out | cut -d, -f 4- >got
		same_as got <wanted
	done
}

test_a45()
{
	decodes hsw i915 A45 A:0-44:32 B:0-7:32 C:0-7:32
}

test_a32u40()
{
	for driver in i915 xe; do
		decodes tglgt2 $driver A32u40 GPU_CLOCK:0-0:32 A:0-31:40 A:32-35:32 \
			B:0-7:32 C:0-7:32
	done
}

test_a24u40()
{
	for driver in i915 xe; do
		decodes acmgt3 $driver A24u40 GPU_CLOCK:0-0:32 A:0-3:32 A:4-23:40 A:24-27:32 \
			A:28-31:40 A:32-37:32 B:0-7:32 C:0-7:32
	done
}

test_pec64u64()
{
	decodes lnl xe PEC64u64 GPU_CLOCK:0-0:64 PEC:0-63:64
}

test_mpec8u32()
{
	for driver in i915 xe; do
		decodes mtlgt3 $driver MPEC8u32 GPU_CLOCK:0-0:64 A:0-7:32 B:0-7:32 C:0-7:32
	done
}

test_mpec8u64()
{
	for driver in i915 xe; do
		decodes mtlgt3 $driver MPEC8u64 GPU_CLOCK:0-0:64 A:0-7:64 B:0-7:32 C:0-7:32
	done
}

test_counter_that_the_format_lacks_is_na()
{
	for case in hsw:GPU_CLOCK[0] hsw:A[45] tglgt2:A[36] acmgt1:A[38] acmgt1:PEC[0] bmg:A[0]; do
		echo sample 1200 ramp=1 | fake-recorder "${case%:*}" >file
		write_catalog "${case%:*}" "Lacking=${case#*:}"
		csv file --catalog catalog
		equal "" "$(rows 4)"
		contains err "${case#*:}"
	done
}

# constants CHIP SETTINGS NAME..: their values, as a metric sees them
constants()
{
	chip=$1 settings=$2
	shift 2
	write_catalog "$chip"
	for constant; do
		printf 'metric M%s\nvalue: $%s\n' "$constant" "$constant" >>catalog
	done
	# shellcheck disable=SC2086
	echo sample 1200 | fake-recorder "$chip" $settings >file
	csv file --catalog catalog
	rows 4-
}

test_topology_gives_the_constants()
{
	set -- SliceMask SubsliceMask EuSlicesTotalCount EuSubslicesTotalCount EuCoresTotalCount \
	       EuThreadsCount
	equal 3,27,2,4,40,7 "$(constants hsw "" "$@")"
	equal 6,424,2,4,29,7 "$(constants sklgt4 "units=0650 fused-eus=3" "$@")"
	equal 1,6,1,2,12,6 "$(constants bxt units=6 "$@")"
	equal 1,61,1,5,80,7 "$(constants tglgt2 "driver=xe units=0x3d" "$@")"
}

test_slices_are_groups_of_four_xe_cores()
{
	set -- SliceMask SliceTotalCount XeCoreMask XeCoreTotalCount VectorEngineTotalCount \
	       VectorEngineThreadsCount GtSlice0 GtSlice1 GtSlice2XeCore0 GtSlice2XeCore1 GtXeCore9
	equal 5,2,519,4,64,8,1,0,0,1,1 "$(constants acmgt2 units=0x207 "$@")"
	equal 5,2,519,4,32,8,1,0,0,1,1 "$(constants bmg units=0x207 "$@")"
	equal ,,519,4,32,8,,,,,1 "$(constants pvc units=0x207 "$@")"
	equal 3,2,519,4,32,10,1,1,0,0,1 "$(constants ptl units=0x207 "$@")"
}

test_constant_that_a_file_cannot_tell_is_named()
{
	for unknown in L3BankTotalCount SqidiTotalCount ComputeEngineTotalCount; do
		equal ,8 "$(constants lnl "" $unknown XeCoreTotalCount)"
		grep "M$unknown is n/a" err >reason
		contains reason "\$$unknown"
	done
}

# vendor_set FILE SET FORMAT METRICS CHANGES: a millisecond of a million clocks
vendor_set()
{
	chip=${1##*oa-}
	echo "sample 20000 GPU_CLOCK0=1000000 $5" |
		fake-recorder "$chip" driver=xe set="$2" format="$3" hz=20000000 preset=-5 >file
	csv file --catalog "$VENDOR_DATA/intel/$1.xml" -m "GpuTime,AvgGpuCoreFrequency,$4"
	rows 4-
}

test_a_vendor_set_in_each_xe_format()
{
	need_vendor_data
	time=1000000,1000000000
	equal $time,25,40 "$(vendor_set xe/oa-tglgt2 RenderBasic A32u40 GpuBusy,RasterizedPixels \
		"A0=250000 A21=10")"
	equal $time,25,40 "$(vendor_set xe/oa-acmgt3 RenderBasic A24u40 GpuBusy,RasterizedPixels \
		"A0=250000 A21=10")"
	equal $time,25 "$(vendor_set xe/oa-lnl RenderBasic PEC64u64 XVE_ACTIVE PEC24=16000000)"
	for format in MPEC8u32 MPEC8u64; do
		equal $time,77 "$(vendor_set xe/oa-lnl MediaSet1 $format MEDIA_WRITE_REQUEST A1=77)"
	done
}

test_set_of_another_format_is_refused()
{
	need_vendor_data
	echo sample 1200 | fake-recorder lnl format=MPEC8u32 >file
	refuses 1 RenderBasic gputally report file --catalog "$VENDOR_DATA/intel/xe/oa-lnl.xml"
	echo sample 1200 | fake-recorder lnl set=MediaSet1 >file
	refuses 1 MediaSet1 gputally report file --catalog "$VENDOR_DATA/intel/xe/oa-lnl.xml"
}

run_tests
