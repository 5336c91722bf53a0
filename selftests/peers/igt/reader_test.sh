#!/bin/sh
# SPDX-License-Identifier: MIT
# IGT's recordings: with and without formulas, with losses, long, cut and damaged.
# shellcheck source=selftests/peers/igt/support/common.sh
. selftests/peers/igt/support/common.sh

# Where each record of a Tiger Lake file begins. At 19.2 MHz, 19200 ticks are a millisecond.
device=16 topology=360 correlation=400 samples=424 sample_size=264

# four_intervals [SETTING]..: the files "file" and "catalog"
four_intervals()
{
	write_catalog tglgt2 "Threads=A[1]"
	printf 'sample 19200 A1=%d\n' 1 20 300 4000 | fake-recorder tglgt2 "$@" >file
}

test_both_recorders_files_are_read_even_from_a_pipe()
{
	for driver in i915 xe; do
		four_intervals driver=$driver
		csv file --catalog catalog
		same_as out <<-EOF
		start_ns,end_ns,flags,Threads
		0,1000000,,1
		1000000,2000000,,20
		2000000,3000000,,300
		3000000,4000000,,4000
		EOF
		equal "" "$(cat err)"
		dd if=file bs=7 status=none |
			gputally report - --catalog catalog --format csv >piped
		same_as piped <out

		exits 0 gputally report file --catalog catalog --summary --format json
		equal '["tglgt2","RenderBasic",true,4321]' "$(jq -c '[.source.chip, .source.set,
			.totals.complete, .metrics[0].value]' out)"
	done
}

test_of_intels_file_only_the_recorded_set_is_translated()
{
	four_intervals
	cat >sets.xml <<-EOF
	<metrics>
	$(printf '<set symbol_name="%s" chipset="TGLGT2">
		<counter symbol_name="Threads" data_type="uint64" equation="%s"/></set>' \
		First 'A 0 READ' Broken UADD RenderBasic 'A 1 READ' Last 'A 2 READ')
	</metrics>
	EOF
	csv file --catalog sets.xml
	equal "1 20 300 4000" "$(rows 4)"
	refuses 1 "sets.xml:4:" gputally import sets.xml -o -
}

test_a_row_may_be_longer_than_any_buffer()
{
	four_intervals
	set -f
	# shellcheck disable=SC2046
	write_catalog tglgt2 $(seq 1000 2999 | sed 's/.*/M&=A[1]*100000000000+&/')
	csv file --catalog catalog
	equal "$(seq -s , 400000000001000 400000000002999)" "$(tail -n 1 out | cut -d, -f 4-)"
}

test_without_a_catalog_only_fixed_counters_are_shown()
{
	four_intervals
	csv file -m GpuTime,VsThreads
	equal "1000000,1 1000000,20 1000000,300 1000000,4000" "$(rows 4-)"
	contains err "--catalog oa-tglgt2.xml"
	csv file
	lacks out EuActive

	for chip in hsw bdw chv sklgt2 glk cnl icl adl acmgt1 mtlgt2 pvc lnl bmg ptl; do
		echo sample 20000 ramp=100 | fake-recorder $chip hz=20000000 >file
		csv file -m GpuTime
		equal 1000000 "$(rows 4)"
		contains err "oa-$chip.xml"
	done
}

test_catalog_must_have_the_files_set()
{
	four_intervals guid=1111-aaaa
	printf 'set Other\nchips: tglgt2\nmetric M\nvalue: 1\n' >>catalog
	sed -i '2a guid: 1111-AAAA' catalog
	csv file --catalog catalog -s renderbasic
	equal "" "$(cat err)"
	refuses 1 "cannot be read as Other" gputally report file --catalog catalog -s Other
	refuses 1 "cannot be read as Basic" gputally report file -s Basic

	sed -i s/1111/2222/ catalog
	csv file --catalog catalog
	contains err "guid 1111-aaaa"
	equal "1 20 300 4000" "$(rows 4)"

	sed -i s/tglgt2/adl/ catalog
	refuses 1 "oa-tglgt2.xml" gputally report file --catalog catalog
}

# lossy NOTICE [SETTING]..: the third report is missing from "file".
lossy()
{
	notice=$1
	shift
	write_catalog tglgt2 "Threads=A[1]"
	fake-recorder tglgt2 "$@" >file <<-EOF
	sample 19200 A1=1
	unseen 19200 A1=20
	$notice
	sample 19200 A1=300
	sample 19200 A1=4000
	EOF
}

test_lost_report_is_flagged_and_its_values_hold()
{
	for driver in i915 xe; do
		lossy report-lost driver=$driver
		csv file --catalog catalog
		equal "1000000,,1 3000000,lost,320 4000000,,4000" "$(rows 2-)"
		contains err "samples were lost"
		csv file --catalog catalog --summary
		equal "Threads 4321" "$(values <out)"
	done
}

test_lost_buffer_is_unmeasured()
{
	for driver in i915 xe; do
		lossy buffer-lost driver=$driver
		csv file --catalog catalog
		equal "1000000,,1 3000000,lost unmeasured, 4000000,,4000" "$(rows 2-)"
		csv file --catalog catalog --summary
		equal "Threads 4001" "$(values <out)"
		contains err "the totals leave out 2 ms"
	done
}

test_igt_passes_over_the_losses_that_we_show()
{
	need_igt_reader
	for notice in report-lost buffer-lost; do
		lossy $notice
		equal "1 320 4000" "$(igt_threads file)"
		csv file -m VsThreads
		equal ",1 lost ,4000" "$(rows 3- | sed 's/lost[a-z ]*,[0-9]*/lost/')"
	done
}

test_long_loss_is_unmeasured()
{
	write_catalog tglgt2 "Threads=A[1]"
	printf 'report-lost\nsample 38400000 A1=5\nsample 19200 A1=6\n' | fake-recorder tglgt2 >file
	csv file --catalog catalog
	equal "2000000000,lost unmeasured, 2001000000,,6" "$(rows 2-)"
}

# The reports' timestamps wrap after 224 s, so this looks like 1 ms without the correlation.
test_loss_longer_than_a_wrap_keeps_its_length()
{
	write_catalog tglgt2 "Threads=A[1]"
	printf 'unseen %d\nreport-lost\ncorrelate\nsample 19200 A1=5\nsample 19200 A1=6\n' $((1 << 32)) |
		fake-recorder tglgt2 >file
	csv file --catalog catalog
	equal "223697213333,lost unmeasured, 223698213333,,6" "$(rows 2-)"
}

test_format_must_be_one_that_the_chip_writes()
{
	four_intervals format-number=5
	refuses 1 "a tglgt2 writes no A45_B8_C8 reports" gputally report file

	write_catalog pvc "Last=A[37]"
	echo sample 25000 A37=9 | fake-recorder pvc driver=xe format-number=4 >file
	csv file --catalog catalog
	equal 9 "$(rows 4)"
}

test_long_intervals_are_calculated_with_a_warning()
{
	for case in tglgt2:19200000 hsw:625000; do
		chip=${case%:*} limit=${case#*:}
		write_catalog "$chip" "Threads=A[1]"
		echo "sample $limit A1=5" | fake-recorder "$chip" >file
		csv file --catalog catalog
		equal "" "$(cat err)"
		echo "sample $((limit + 1)) A1=5 times=2" | fake-recorder "$chip" >file
		csv file --catalog catalog
		equal ",5 ,5" "$(rows 3-)"
		contains err "2 intervals are so long"
	done
}

test_timestamp_wrap_changes_no_interval()
{
	cat >script <<-EOF
	sample 1001 ramp=1
	correlate
	sample 1002 ramp=2
	report-lost
	sample 1003 ramp=3
	buffer-lost
	correlate
	sample 1004 ramp=4
	sample 1005 ramp=5
	EOF
	for chip in hsw tglgt2 acmgt3 lnl; do
		fake-recorder $chip <script >file
		csv file
		mv out plain
		# On a report, beside it, in each interval, and next to a correlation.
		for before in -50 0 1 1000 1001 1002 2500 3006 3500 4500 5015 5050; do
			for wraps in 1 16; do
				fake-recorder $chip time=$(((wraps << 32) - before)) <script >file
				csv file
				same_as out <plain
			done
		done
	done
}

# 4,400 intervals of 2^24 + 1 ticks are 64 minutes at 19.2 MHz, in which a tick is 625/12 ns.
an_hour()
{
	echo "sample 16777217 GPU_CLOCK0=1000000007 times=4400" | fake-recorder tglgt2 >file
	ns=$((4400 * 16777217 * 625 / 12))
	csv file --summary -m GpuTime,GpuCoreClocks "$@"
	equal "$ns $((4400 * 1000000007))" "$(rows 2)"
	csv file -m GpuTime "$@"
	equal "$((4399 * 16777217 * 625 / 12)),$ns,,$((16777217 * 625 / 12))" "$(tail -n 1 out)"
}

test_gpu_time_of_an_hour_is_exact()
{
	an_hour
}

test_intels_gpu_time_of_an_hour_is_exact()
{
	need_vendor_data
	an_hour --catalog "$VENDOR_DATA/intel/i915/oa-tglgt2.xml"
}

test_dg2_time_is_raw_ticks_at_the_files_rate()
{
	for chip in acmgt3 mtlgt3; do
		echo sample 38400 | fake-recorder $chip >file
		csv file -m GpuTime
		equal 0,1000000,,1000000 "$(rows 1-)"
	done
}

test_cut_file_gives_its_whole_reports()
{
	for driver in i915 xe; do
		four_intervals driver=$driver
		# After so many reports: at the edge, in the header, after it, and in the body.
		for case in 0: 1: 2:1 3:"1 20" 4:"1 20 300" 5:"1 20 300 4000"; do
			for extra in 0 1 7 8 9 23 263; do
				length=$((samples + ${case%:*} * sample_size + extra))
				[ $length -ne $samples ] || continue
				[ $length -lt "$(wc -c <file)" ] || continue
				head -c "$length" file >short
				csv short --catalog catalog
				contains err truncated
				equal "${case#*:}" "$(rows 4)"
			done
		done
		head -c -1 file |
			exits 0 gputally report - --catalog catalog --summary --format json
		equal "[false,4321]" "$(jq -c '[.totals.complete, .metrics[0].value]' out)"
	done
}

# The last report adds 4000 threads, and has a good timestamp before its zeros.
test_report_that_a_zeroed_tail_begins_in_is_no_sample()
{
	last=$((samples + 4 * sample_size))
	for driver in i915 xe; do
		four_intervals driver=$driver
		for zeros in $((sample_size - 29)) 4096; do
			{ head -c $((last + 29)) file; head -c "$zeros" /dev/zero; } >crashed
			refuses 1 "zeros in place of data" \
				gputally report crashed --catalog catalog --format csv
			equal "1 20 300" "$(rows 4)"
		done
	done
}

test_file_cut_before_its_first_report()
{
	four_intervals
	for length in $device $((device + 7)) $((device + 8)) $((topology - 1)) $topology \
		      $((topology + 8)) $((correlation - 1)); do
		head -c "$length" file >short
		refuses 1 truncated gputally report short
	done
	for length in 1 7 8 15; do
		head -c "$length" file >short
		exits 1 gputally report short
		contains err "short: "
	done
	for length in $correlation $((correlation + 8)) $((samples - 1)); do
		head -c "$length" file >short
		csv short
		contains err truncated
		equal "" "$(rows 1-)"
	done
}

# damaged MESSAGE OFFSET BYTE..: the limit only turns a hang into a failure.
damaged()
{
	cp file bad
	cause=$1
	shift
	poke bad "$@"
	refuses 1 "$cause" timeout 60 gputally report bad --catalog catalog --format csv
}

test_bad_record_size_is_refused_with_its_place()
{
	four_intervals
	third=$((samples + 2 * sample_size))
	for size in "0 0" "7 0" "8 0" "7 1" "9 1" "16 2"; do
		# shellcheck disable=SC2086
		damaged "byte $third" $((third + 6)) $size
		equal 1 "$(rows 4)"
	done
	damaged "byte $device" $((device + 6)) 0 0
	damaged "byte $device" $((device + 6)) 80 1
	damaged "byte $topology" $((topology + 6)) 0 0
	damaged "byte $correlation" $((correlation + 6)) 16 0
}

test_bad_topology_is_refused()
{
	four_intervals
	fields=$((topology + 8))
	damaged topology $topology 1 0 0 0		# a sample in its place
	damaged topology $((topology + 6)) 16 0		# no room for the masks
	for field in 2 4 6 8 12 14; do			# each count, offset and the EU stride
		damaged topology $((fields + field)) 255 255
	done
	damaged topology $((fields + 2)) 0 0
	damaged topology $((fields + 16)) 0		# no slice
	damaged topology $((fields + 17)) 0		# no subslice
}

test_unknown_gpu_format_and_version_are_refused()
{
	for driver in i915 xe; do
		while read -r setting cause; do
			four_intervals driver=$driver "$setting"
			refuses 1 "$cause" gputally report file
			equal "" "$(cat out)"
		done <<-EOF
		pci=0x1234 8086:1234
		pci=0x19a49 8086:19a49
		format-number=2 format 2
		format-number=99 format 99
		version=0 version 0
		version=2 version 2
		hz=0 0 Hz
		set= name of its set
		set=a/b name of its set
		EOF
	done
}

test_blank_and_backward_reports_are_refused()
{
	four_intervals
	damaged blank $((samples + 2 * sample_size + 8)) 0 0 0 0 0 0 0 0
	equal 1 "$(rows 4)"
	for chip in tglgt2 lnl; do
		printf 'sample 1000\nsample -500\n' | fake-recorder $chip >file
		refuses 1 backwards gputally report file
	done
}

test_joined_files_are_refused_after_the_first()
{
	for driver in i915 xe; do
		four_intervals driver=$driver
		cat file file >both
		refuses 1 "a second recording begins at byte $(wc -c <file)" \
			gputally report both --catalog catalog --format csv
		equal "1 20 300 4000" "$(rows 4)"
	done
}

test_files_of_the_two_recorders_joined_are_refused()
{
	for drivers in i915:xe xe:i915; do
		four_intervals driver=${drivers#*:} time=9000000
		mv file second
		four_intervals driver=${drivers%:*}
		cat file second >both
		refuses 1 "a second recording begins at byte $(wc -c <file)" \
			gputally report both --catalog catalog --format csv
		equal "1 20 300 4000" "$(rows 4)"
	done
}

test_unknown_record_is_passed_over()
{
	write_catalog tglgt2 "Threads=A[1]"
	printf 'sample 9 A1=1\nrecord 0x10010 65000\nsample 9 A1=2\n' | fake-recorder tglgt2 >file
	csv file --catalog catalog
	equal ",1 ,2" "$(rows 3-)"
}

run_tests
