#!/bin/sh
# SPDX-License-Identifier: MIT
# rocprofiler's results as they come: folders, formats, passes and dies.
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh

write_results=$top/selftests/peers/rocprofiler/write_results.py
long=Dispatch_Id,Process_Id,Kernel_Name,Start_Timestamp,End_Timestamp,Counter_Name,Counter_Value

report()
{
	exits 0 gputally report --format csv "$@"
}

# sysinfo CHIP [DIES]
sysinfo()
{
	printf 'gpu_arch,cu_per_gpu,simd_per_cu,num_xcd\n%s,100,4,%s\n' "$1" "${2:-1}" >sysinfo.csv
}

# two_passes FOLDER FORMATS
two_passes()
{
	"$write_results" "$1/pmc_1/host/1_" 1 "$2" TCC_HIT_sum=300,900,100 SQ_WAVES=4,8,16
	"$write_results" "$1/pmc_2/host/2_" 2 "$2" TCC_MISS_sum=100,100,300 SQ_WAVE_CYCLES=800,0,0 \
		GRBM_GUI_ACTIVE=4,4,4
}

# Occupancy shows that the GPU of 100 compute units was found.
has_the_two_passes()
{
	report "$@" -m L2CacheHit,Wavefronts,OccupancyPercent
	same_as out <<-EOF
	start_ns,end_ns,flags,L2CacheHit,Wavefronts,OccupancyPercent,kernel,dispatch,gpu
	18014399509481985,18014399509482985,mixed,75,4,25,"add(float*, int)",1,Agent 2
	18014399510481985,18014399510483985,mixed,90,8,0,mul,2,Agent 2
	18014399511481985,18014399511484985,mixed,25,16,0,"add(float*, int)",3,Agent 2
	EOF
	contains err "L2CacheHit: calculated across passes"
	equal 1 "$(wc -l <err)"
}

test_a_folder_in_each_format()
{
	for formats in csv json rocpd csv,json,rocpd json,rocpd; do
		two_passes "$formats" "$formats"
		has_the_two_passes "$formats"
	done
	has_the_two_passes csv/*/*/*.csv
	has_the_two_passes csv/*/*/*counter* csv
	has_the_two_passes csv/pmc_1 rocpd/pmc_2/host/2_results.db
	has_the_two_passes csv,json,rocpd/*/*/*
	gzip -r csv json
	has_the_two_passes csv/
	has_the_two_passes json
}

test_other_files_of_a_folder_are_passed_over()
{
	two_passes run csv
	printf 'Dispatch_Id,Kernel_Name,Kind\n1,mul,KERNEL_DISPATCH\n' >run/1_kernel_trace.csv
	printf 'a,b\n1,2\n' >run/notes.csv
	echo '{"traceEvents": []}' >run/results.json
	has_the_two_passes run
	rm -r run/pmc_*
	refuses 1 "run has no counters" gputally report run
}

test_json_with_sorted_keys()
{
	two_passes run json
	for file in run/*/*/*.json; do
		python3 -m json.tool --sort-keys "$file" sorted
		mv sorted "$file"
	done
	has_the_two_passes run
}

test_passes_in_one_file_in_any_order()
{
	two_passes run csv
	cp run/pmc_1/host/1_agent_info.csv .
	cat run/*/*/*counter* >all.csv
	has_the_two_passes all.csv
	{ head -n 1 all.csv; for name in SQ_WAVES CYCLES HIT GRBM MISS; do grep $name all.csv; done; } \
		>sorted.csv
	has_the_two_passes sorted.csv
	report all.csv --summary -m GpuTime,L2CacheHit --format json
	equal '[6000,false,true,3]' \
		"$(jq -c '[.metrics[0].value, .metrics[].mixed, .totals.intervals]' out)"
}

test_processes_are_not_taken_for_passes()
{
	sysinfo gfx90a
	printf '%s\n' $long 1,10,k,1,2,TCC_HIT_sum,3 1,11,k,3,4,TCC_HIT_sum,1 \
		1,20,k,5,6,TCC_MISS_sum,1 1,21,k,7,8,TCC_MISS_sum,4 1,30,other,9,10,TCC_HIT_sum,1 >in.csv
	report in.csv -m L2CacheHit
	equal "75,k 20,k ,other" "$(sed 1d out | cut -d , -f 4,5 | xargs)"
}

test_the_gpu_of_each_dispatch()
{
	"$write_results" "" 1 csv SQ_WAVES=1,2
	for label in 'Agent 1/gfx1036' 'GPU 0/gfx1036' 'GPU 1/gfx90a' '12/gfx90a'; do
		sed "s/Agent 2/${label%/*}/" counter_collection.csv >in.csv
		report in.csv --format json
		equal "${label#*/}" "$(jq -r .source.chip out)"
	done
	sed '2s/Agent 2/Agent 1/' counter_collection.csv >in.csv
	refuses 1 "unlike GPUs" gputally report in.csv --sysinfo agent_info.csv
	report in.csv -d 2 -m Wavefronts --summary
	contains out Wavefronts,2,
	refuses 1 "no dispatch that fits -d" gputally report in.csv -d 7
}

test_rotated_counters_have_a_coverage()
{
	sysinfo gfx90a
	printf '%s\n' $long 1,1,k,1,2,SQ_WAVES,5 2,1,k,3,4,GRBM_COUNT,100 2,1,k,3,4,GRBM_GUI_ACTIVE,90 \
		3,1,k,5,6,SQ_WAVES,7 4,1,k,7,8,SQ_WAVES,1 5,1,k,9,10,SQ_INSTS_VALU,9 >in.csv
	report in.csv --summary -m GpuTime,GPUBusy,Wavefronts,VALUInsts
	same_as out <<-EOF
	metric,value,unit,min,max,coverage
	GpuTime,5,ns,1,1,100
	GPUBusy,90,percent,90,90,20
	Wavefronts,13,waves,1,7,60
	VALUInsts,,instructions,,,0
	EOF
	contains err "VALUInsts is n/a: no dispatch has all of its counters"
	contains err "GPUBusy, Wavefronts: some dispatches lack counters"
	refuses 125 "only some dispatches" gputally diff in.csv in.csv --fail-above Wavefronts=5%
}

test_a_row_for_each_die()
{
	sysinfo gfx942 4
	{
		echo Dispatch_ID,Start_Timestamp,End_Timestamp,XCC_Index,SQ_WAVES,GRBM_GUI_ACTIVE,SQ_ACTIVE_INST_VALU
		printf '0,10,60,%s,128,1000,12500\n' 0 1 2 3
	} >in.csv
	report in.csv --summary -m GpuTime,Wavefronts,VALUBusy
	equal "GpuTime 50 Wavefronts 512 VALUBusy 50" "$(values <out | xargs)"
	same_as err </dev/null
	sed '1s/SQ_WAVES/Sq Waves/; 1s/SQ_ACTIVE_INST_VALU/SQ_WavesPerCU/' in.csv >renamed.csv
	report renamed.csv -m Wavefronts,SQ_WavesPerCU
	contains out 10,60,,512,,
	contains err '"SQ_WavesPerCU" is given for each die but is not known to add up'
	sed '$d' in.csv >short.csv
	report short.csv
	contains err "the GPU has 4 dies, but a dispatch has rows for 3"
	sed '$p' in.csv >long.csv
	refuses 1 "long.csv:6: dispatch 0 has SQ_WAVES twice" gputally report long.csv
}

test_no_column_is_dropped()
{
	sysinfo gfx90a
	printf '%s\n' 'Index,grd,FETCH_SIZE,SQ_INSTS_LDS,L2CacheHit,MyRatio,TA_UTIL,odd (%)' \
		0,64,1024.5,4096,50,1,2,3 1,64,2048.25,4,70,1,2,3 >in.csv
	report in.csv --summary
	grep -v Bandwidth out >rows
	same_as rows <<-EOF
	metric,value,unit,min,max
	GpuTime,,ns,,
	L2CacheHit,,percent,50,70
	FETCH_SIZE,3072.75,KiB,1024.5,2048.25
	SQ_INSTS_LDS,4100,,4,4096
	MyRatio,,,1,1
	TA_UTIL,,,2,2
	EOF
	contains err '"odd (%)" is not the name of a counter, so its column is left out'
	contains err "L2CacheHit, MyRatio, TA_UTIL: no total"
	# Nothing is said of the times, which rocprof 1 leaves out by default.
	equal 2 "$(wc -l <err)"
	report in.csv -m grd
	contains out ,,,64,
	refuses 1 "did you mean MyRatio?" gputally report in.csv -m MyRation

	{ seq -s ,SQ_C 20 | sed 's/^/Index,SQ_C/'; seq -s , 0 20; } >in.csv
	refuses 0 "SQ_C1 and 19 more columns are not shown" gputally report in.csv
	report in.csv
	contains out ,18,19,20,
}

test_every_chip_has_formulas()
{
	printf 'Index,SQ_WAVES,SQ_INSTS_VALU\n0,1024,6144\n' >in.csv
	for chip in 803 900 906 908 90a 90c 940 942 950 1010 1012 1030 1033 1036 1100 1103 1150 1151 \
		    1200 1201; do
		sysinfo gfx$chip 2
		report in.csv -m Wavefronts,VALUInsts
		contains out ,,,1024,6,
	done
	printf 'gpu_arch\ngfx1310\n' >sysinfo.csv
	report in.csv
	contains out ,1024,6144,
	contains err "no set is built in for a gfx1310"
	rm sysinfo.csv
	report in.csv
	contains out ,1024,6144,
	contains err "add --sysinfo"
}

# Each request is of the size in its name, and a write of 32 bytes unless it is of 64.
test_memory_traffic_of_the_newer_chips()
{
	while read -r chip block sizes read_bytes; do
		sysinfo "$chip" 2
		{
			echo $long
			for size in $(echo "$sizes" | tr , ' '); do
				echo "1,1,k,1,1000000001,${block}_RDREQ_${size}B_sum,1"
			done
			printf '1,1,k,1,1000000001,%s\n' "${block}_WRREQ_sum,3" GL2C_MC_WRREQ_sum,3 \
				"${block}_WRREQ_64B_sum,1"
		} >in.csv
		report in.csv -m ReadBandwidth,WriteBandwidth
		contains out ",,$read_bytes,128,"
	done <<-EOF
	gfx950 TCC_EA0 32,64,128 224
	gfx1010 GL2C_EA 32,64,96,128 320
	gfx1151 GL2C_EA 32,64,96,128 320
	gfx1201 GL2C_EA 32,64,128,256 480
	EOF
}

test_a_block_that_the_module_does_not_know()
{
	sysinfo gfx1151
	printf '%s\n' 'REQ: {architectures: {gfx1151: {block: GCEA, event: 3}}}' \
		'Twice: {architectures: {gfx1151: {expression: "2*reduce(REQ,sum)"}}}' >defs.yaml
	printf 'Index,BeginNs,EndNs,REQ\n0,1,8,500\n' >in.csv
	report in.csv --catalog defs.yaml -m Twice,GpuTime
	contains out 1,8,,1000,7,
}

test_accumulators_under_both_names()
{
	sysinfo gfx90a
	printf '%s\n' Index,SQ_INSTS_VMEM,SQ_INST_LEVEL_VMEM,SQ_ACCUM_PREV_HIRES 0,2000,1,1000000 >old.csv
	printf '%s\n' Index,SQ_INST_LEVEL_VMEM_ACCUM,SQ_INSTS_VMEM 0,1000000,2000 >new.csv
	printf '%s\n' Index,SQ_LEVEL_WAVES,SQ_ACCUM_PREV_HIRES 0,0,77 >other.csv
	for files in old.csv new.csv "other.csv old.csv"; do
		# shellcheck disable=SC2086
		report $files -m VmemLatency
		contains out ,,,500,
	done
}

test_odd_numbers()
{
	sysinfo gfx90a
	printf '%s\n' Index,Kernel_Name,BeginNs,EndNs,SQ_WAVES,SQ_INSTS_VALU \
		0,a,1500000000000100.5,1500000000020100.5,2.5,10 1,b,1,2,18446744073709551615,1 \
		2,c,1,2,-1024,1 3,Total,1,2,1,1000 | head -c -3 >in.csv
	report in.csv -m GpuTime,Wavefronts,VALUInsts
	equal "20000,2.5,4,a 1,,,b 1,,,c 1,1,10,Total" "$(sed 1d out | cut -d , -f 4-7 | xargs)"
	contains err 'in.csv:3: "SQ_WAVES" is negative, or 2^63 or more'
	contains err 'in.csv:5: the last line has no line end'
	printf '%s\n' Index,Kernel_Name,SQ_WAVES 1,a,3 2,b,4 3,Total,7 >in.csv
	refuses 1 "in.csv:4: this row is not a dispatch" gputally report in.csv
}

test_zeros_that_cannot_be()
{
	sysinfo gfx1100
	printf 'Index,SQ_WAVES,SQ_INSTS_VALU\n0,32768,0\n' >in.csv
	refuses 0 "waves ran, but SQ_INSTS_VALU is always 0" gputally report in.csv
	contains err profile_standard
	echo 1,1,5 >>in.csv
	report in.csv
	same_as err </dev/null
}

test_the_counts_wait_in_tmpdir()
{
	"$write_results" run/ 1 csv SQ_WAVES=1,2
	refuses 1 "a temporary file in spool" env TMPDIR=spool gputally report run
	mkdir spool
	exits 0 env TMPDIR=spool gputally report run
	equal "" "$(ls -A spool)"
}

test_damaged_containers()
{
	"$write_results" "" 1 csv,json,rocpd SQ_WAVES=1,2
	gzip <counter_collection.csv | head -c -9 >in
	refuses 1 "the gzip data is cut short" gputally report in
	head -c -9 results.json >in
	refuses 1 "the JSON is cut short" gputally report in
	sed 's/"kernel_id": 2, "dispatch/"kernel_id": 9, "dispatch/' results.json >in
	refuses 1 "kernel_id is 9, which the file does not describe" gputally report in
	echo '{"traceEvents": []}' >in
	refuses 1 "is not rocprofv3's JSON" gputally report in
	head -c 2048 results.db >in
	refuses 1 "cannot read it as a rocpd database" gputally report in
	gzip <results.db >in
	refuses 1 "not be compressed" gputally report in
	python3 -c 'import sqlite3; sqlite3.connect("results.db").executescript("""
		DROP VIEW rocpd_info_agent;
		CREATE VIEW rocpd_info_agent(type, name, absolute_index, logical_index, extdata) AS
		WITH RECURSIVE endless(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM endless)
		SELECT n, n, n, n, n FROM endless""")'
	refuses 1 "its views take more work" gputally report results.db
	{ echo gpu_arch; yes gfx90a; } |
		refuses 1 "at most 1 MiB" gputally report counter_collection.csv --sysinfo -
}

run_tests
