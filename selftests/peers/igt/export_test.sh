#!/bin/sh
# SPDX-License-Identifier: MIT
# Exports, as IGT's readers see them and as we do.
# shellcheck source=selftests/peers/igt/support/common.sh
. selftests/peers/igt/support/common.sh

data=$top/selftests/user/cli/data

export_file()
{
	exits 0 gputally export file --to "$igt" -o exported
}

# reads_back [OPTION]..
reads_back()
{
	csv file --details "$@"
	mv out original
	csv exported --details "$@"
	same_as out <original
	lacks err truncated
}

# agrees_with_igt CHIP SET [SETTING]..: on which metrics there are, and on all their values.
agrees_with_igt()
{
	need_vendor_data
	need_igt_reader
	chip=$1 set=$2 xml=$VENDOR_DATA/intel/${igt%-perf}/oa-$1.xml
	shift 2
	printf 'sample 12000 ramp=%d GPU_CLOCK0=900000 A39=9000000\n' 1009 5003 20011 |
		fake-recorder "$chip" set="$set" preset=-5000 "$@" >file
	export_file
	reads_back --catalog "$xml"

	igt_values exported all >unsorted
	sort -s -k 1,1 unsorted >theirs
	csv file --catalog "$xml"
	awk -F, 'NR == 1 { split($0, names); next }
		 { for (i = 4; i <= NF; i++) print names[i], $i }' out | sort -s -k 1,1 >ours
	# IGT prints six decimals.
	paste -d ' ' ours theirs | awk '
		NF != 4 || $1 != $3 || ($4 ~ /\./ ? ($2 - $4) ^ 2 > 1e-12 : $2 "" != $4 "")
		END { if (NR < 30) print "only", NR, "values" }' >got
	same_as got </dev/null
}

test_haswell_whole_and_fused()
{
	agrees_with_igt hsw RenderBasic
	agrees_with_igt hsw RenderBasic units=1 fused-eus=2
	agrees_with_igt hsw SamplerBalance units=0xd fused-eus=6
}

test_skylake_gt3_whole_and_fused()
{
	agrees_with_igt sklgt3 RenderBasic
	agrees_with_igt sklgt3 RenderBasic units=076 fused-eus=1
	agrees_with_igt sklgt3 Sampler units=050 fused-eus=3
}

test_ice_lake_whole_and_fused()
{
	agrees_with_igt icl RenderBasic
	agrees_with_igt icl RenderBasic units=0xf0
	agrees_with_igt icl TDL_1 units=0xb5 fused-eus=3
}

test_tiger_lake_whole_and_fused()
{
	agrees_with_igt tglgt2 RenderBasic
	agrees_with_igt tglgt2 RenderBasic units=0x3e fused-eus=10
	agrees_with_igt tglgt2 TDL_1 units=0x29 driver=xe
}

# The file has a correlation only at either end, which would make IGT's reader abort.
# No switch is on the last tick before the wrap, as that reader can never place one there.
test_context_switches_around_a_timestamp_wrap()
{
	need_igt_reader
	cat >script <<-EOF
	sample 1000 A1=1 switch=1
	sample 1000 A1=2 switch=2
	sample 4 A1=3 switch=1
	sample 1000 A1=4
	sample 1000 A1=5 switch=2
	sample 1000 A1=6
	EOF
	for chip in sklgt2 tglgt2 acmgt3; do
		for before in -50 0 500 1000 1999 2000 2003 2004 2007 2500 4500 5004 5050; do
			fake-recorder $chip time=$(((5 << 32) - before)) <script >file
			export_file
			reads_back
			equal "$chip $before: 1 2 3 4 5 6" "$chip $before: $(igt_threads exported)"
		done
	done
}

test_several_wraps()
{
	need_igt_reader
	for context in 1 2 3 4 5 6 7; do
		printf 'sample 16000000 A1=1 times=99\nsample 16000000 A1=1 switch=%d\n' $context
	done | fake-recorder tglgt2 >file
	export_file
	reads_back
	equal "$(yes 1 | head -n 700 | xargs)" "$(igt_threads exported)"
}

test_losses_are_kept()
{
	need_igt_reader
	fake-recorder tglgt2 >file <<-EOF
	sample 1000 A1=1 switch=1
	unseen 1000 A1=20
	report-lost
	sample 1000 A1=300 switch=2
	buffer-lost
	sample 1000 A1=4000
	sample 1000 A1=50000
	report-lost
	EOF
	export_file
	reads_back
	csv exported -m VsThreads
	equal ",1 lost,320 lost unmeasured, ,50000 lost unmeasured," "$(rows 3-)"
	equal "1 320 4000 50000" "$(igt_threads exported)"
}

test_truncated_file_gives_a_whole_export()
{
	need_igt_reader
	printf 'sample 1000 A1=%d switch=%d\n' 1 1 20 2 300 1 4000 2 | fake-recorder tglgt2 >whole
	for cut in 24 100 288; do
		head -c -$((cut + 1)) whole >file
		export_file
		contains err truncated
		reads_back
		if [ $cut = 288 ]; then
			equal "1 20" "$(igt_threads exported)"
		else
			equal "1 20 300" "$(igt_threads exported)"
		fi
	done
}

test_every_format_of_i915_reads_back()
{
	for gpu in hsw bdw "adl driver=xe" acmgt1 pvc "mtlgt3 format=MPEC8u32" \
		   "mtlgt3 driver=xe format=MPEC8u64"; do
		# shellcheck disable=SC2086
		printf 'sample 1000 ramp=77 switch=3 unslice=20\nsample 999 ramp=5 times=700\n' |
			fake-recorder $gpu fused-eus=3 time=0xffff0000 >file
		write_catalog "${gpu%% *}" "Sum=A[0] + A[7] + C[7]" "Eus=\$EuCoresTotalCount" \
			      "Units=\$SubsliceMask" "Rate=\$GpuMaxFrequency"
		export_file
		reads_back --catalog catalog
		# shellcheck disable=SC2002
		cat file | gputally export - --to I915-perf -o - | cmp - exported
	done
}

test_every_format_of_xe_reads_back()
{
	igt=xe-perf
	for gpu in tglgt2 acmgt1 pvc "mtlgt3 format=MPEC8u64" lnl "bmg units=0xf00f3" ptl \
		   "bmg format=MPEC8u32"; do
		# shellcheck disable=SC2086
		printf 'sample 1000 ramp=77 switch=128 unslice=20\nsample 999 ramp=5 times=700\n' |
			fake-recorder $gpu fused-eus=3 time=0xffff0000 >file
		case $gpu in
		lnl | bmg*units* | ptl) counter="PEC[63]" ;;
		*) counter="A[7]" ;;
		esac
		write_catalog "${gpu%% *}" "Last=$counter" "Eus=\$EuCoresTotalCount" \
			      "Units=\$SubsliceMask" "Rate=\$GpuMaxFrequency"
		export_file
		reads_back --catalog catalog
		# Its first record has the type that tells the two recorders apart.
		equal 4 "$(od -An -N4 -tu4 exported | xargs)"
	done
}

# Xe2's switches fall around a wrap of the low 32 bits of its timestamp, which IGT goes by.
test_xe_perf_reader_opens_an_export()
{
	igt=xe-perf
	agrees_with_igt tglgt2 RenderBasic units=0x3e fused-eus=10
	for chip in lnl bmg; do
		for before in -50 500 1500 2500; do
			printf 'sample 1000 PEC33=%d switch=%d\n' 1 128 20 256 300 128 |
				fake-recorder $chip time=$(((5 << 32) - before)) >file
			export_file
			equal "IA_VERTEX 1 IA_VERTEX 20 IA_VERTEX 300" \
			      "$(igt_values exported IA_VERTEX | xargs)"
		done
	done
}

# The values are those of v1.workload.
test_our_own_recording()
{
	cp "$data/v1.rec" file
	export_file
	reads_back --catalog "$data/v1.catalog"
	lacks err guid

	need_igt_reader
	# IGT knows a set only by name. One of the same length keeps the file's sizes right.
	sed 's/^set Sample$/set TestOa/' "$data/v1.rec" >file
	export_file
	igt_values exported GpuTime | cut -d ' ' -f 2 >got
	printf '%s\n' 853333 853333 2560000 55924906666 853333 | same_as got
}

# refused MESSAGE: and neither an old output nor the folder is changed.
refused()
{
	mkdir -p folder
	echo precious >folder/old
	refuses 1 "$1" gputally export file --to "$igt" -o folder/old
	refuses 1 "$1" gputally export file --to "$igt" -o folder/new
	equal old "$(ls -A folder)"
	equal precious "$(cat folder/old)"
}

test_damaged_file_gives_its_intact_part_and_fails()
{
	printf 'sample 1000 times=2000\nrecord 1 8\n' | fake-recorder tglgt2 >file
	refuses 1 "damaged at byte" gputally export file --to i915-perf -o exported
	exits 0 gputally report exported --summary --format json
	equal 2000 "$(jq .totals.intervals out)"
}

test_refusals_leave_the_output_alone()
{
	sed 's/^\tguid:/\t#uid:/' "$data/v1.rec" >file
	refused "has no guid"
	for chip in lnl bmg ptl; do
		echo sample 1000 | fake-recorder $chip >file
		refused "no format for the reports of a $chip: use --to xe-perf"
	done
	igt=xe-perf
	for chip in hsw icl; do
		echo sample 1000 | fake-recorder $chip >file
		refused "no format for the reports of a $chip: use --to i915-perf"
	done
	echo sample 1000 | fake-recorder tglgt2 | head -c 424 >file
	head -c 100 /dev/zero >>file
	refused damaged
	echo sample 1000 | fake-recorder tglgt2 | head -c 500 >file
	refused "no sample"
	echo text >file
	refused "not a gputally recording"
}

test_bad_outputs()
{
	echo sample 1000 | fake-recorder tglgt2 >file
	cp file before
	ln -s file link
	for output in file link; do
		refuses 2 "both the input and the output" \
			gputally export file --to i915-perf -o $output
		cmp file before
	done
	refuses 1 "No such file" gputally export file --to i915-perf -o missing/exported
	refuses 1 "No space left" sh -c "gputally export file --to i915-perf -o - >/dev/full"
}

run_tests
