#!/bin/sh
# SPDX-License-Identifier: MIT
# "gputally report" on rocprofiler's counter files.
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh

# report STATUS OPTION...: on in.csv
report()
{
	status=$1
	shift
	[ -e sysinfo.csv ] || printf '%s\n' \
		host,gpu_arch,cu_per_gpu,simd_per_cu,se_per_gpu,wave_size,num_xcd \
		'"a, b",gfx90a,104,4,8,64,1' >sysinfo.csv
	cat >defs.xml <<-EOF
	<gfx90a>
	<metric name=W block=SQ event=4></metric>
	<metric name=H block=TCC event=17></metric>
	<metric name=Ratio expr=sum(H,16)/W></metric>
	<metric name=Most expr=max(H,16)></metric>
	<metric name=Chain expr=10-3-2></metric>
	<metric name=Shape expr=SIMD_NUM*1000000+CU_NUM*1000+SE_NUM*100+MAX_WAVE_SIZE*XCC_NUM></metric>
	</gfx90a>
	EOF
	exits "$status" gputally report in.csv --sysinfo sysinfo.csv --catalog defs.xml \
		--format csv "$@"
}

# rejects MESSAGE
rejects()
{
	report 1
	contains err "$1"
	same_as out </dev/null
}

version_1()
{
	cat <<-EOF
	Index,KernelName,gpu-id,sig,W,H[0],H[1],F,DispatchNs,BeginNs,EndNs,CompleteNs
	0,"f(int, int)",0,0x0,4,1,2,2.5,1,12075944713091723,12075944713091823,9
	1,007,0,0x0,2,5000000000,1,0,1,12075944713091901,12075944713091951,9
	EOF
}

version_2()
{
	cat <<-EOF
	Dispatch_ID,GPU_ID,Kernel_Name,Start_Timestamp,End_Timestamp,Correlation_ID,W,H[0],H[1],F
	0,0,"f(int, int)",12075944713091723,12075944713091823,0,4.000000,1.000000,2.000000,2.500000
	1,0,"007",12075944713091901,12075944713091951,0,2.000000,5000000000.000000,1.000000,0
	EOF
}

version_3()
{
	echo '"Dispatch_Id","Agent_Id","Kernel_Name","Start_Timestamp","End_Timestamp","Counter_Name","Counter_Value"'
	printf '0,"Agent 1","f(int, int)",12075944713091723,12075944713091823,%s\n' \
		W,4 'H[0],1' 'H[1],2' F,2.50000000e+00
	printf '1,"Agent 1","007",12075944713091901,12075944713091951,%s\n' \
		'H[1],1' F,0 W,2 'H[0],5000000000'
}

has_the_usual_result()
{
	report 0 -m Ratio,Most,Chain,F
	cut -d , -f -7 out >numbers
	same_as numbers <<-EOF
	start_ns,end_ns,flags,Ratio,Most,Chain,F
	12075944713091723,12075944713091823,,0.75,2,5,2.5
	12075944713091901,12075944713091951,,2500000000.5,5000000000,5,0
	EOF
	same_as err </dev/null
}

test_each_version()
{
	for version in 1 2 3; do
		version_$version >in.csv
		has_the_usual_result
	done
	version_3 | gputally report - --sysinfo sysinfo.csv --catalog defs.xml --format csv \
		-m Ratio,Most,Chain,F | same_as out
}

test_files_as_people_save_them()
{
	for version in 1 2 3; do
		for change in 's/$/\r/' '1s/^/\xef\xbb\xbf/' 's/,/\t/g' 's/,/;/g; s/\./,/g' \
			      '1s/^/Run 5, on Monday\n\n/' 's/$/\n\n,,/' 's/,/ , /g' \
			      '1s/_I[Dd]/ id/g; 1s/Ns/NS/g'; do
			version_$version | sed "$change" >in.csv
			has_the_usual_result
		done
	done
	version_1 | sed '1h; 2G' | tr '\n' '\r' >in.csv
	has_the_usual_result
}

test_both_sysinfo_layouts()
{
	version_1 >in.csv
	report 0 -m Shape
	contains out ,,416104864
	printf 'gpu_soc;numSE;numCU;numSIMD;waveSize\r\nGFX90A;2;10;4;32' >sysinfo.csv
	report 0 -m Shape
	contains out ,,40010232
	printf 'gpu_arch,se_per_gpu\ngfx90a,8\n' >sysinfo.csv
	report 0 -m Shape
	contains err "Shape is n/a"
	# Two of its L2 slices are not the whole.
	printf 'gpu_arch,total_l2_chan\ngfx90a,32\n' >sysinfo.csv
	report 0 -m Ratio
	contains err "Ratio is n/a"
	while IFS='|' read -r message rows; do
		printf 'gpu_arch,cu_per_gpu\n%b\n' "$rows" >sysinfo.csv
		rejects "$message"
	done <<-'EOF'
	sysinfo.csv:2: "MI200" is not a chip|MI200,104
	cu_per_gpu is "1.5", not a whole number|gfx90a,1.5
	sysinfo.csv:3: cu_per_gpu is both 104 and 110|gfx90a,104\ngfx90a,110
	names no chip|
	a gfx942 needs the column num_xcd|gfx942,304
	no catalog has a set rocprofiler for gfx908|gfx908,120
	EOF
}

test_totals_come_from_sums()
{
	printf 'Index,BeginNs,EndNs,W,H_sum\n0,10,20,1,3\n1,30,40,3,3\n' >in.csv
	report 0 -m Ratio --summary
	contains out Ratio,1.5,,1,3
	printf 'Index,W,H_sum\n0,1,3\n1,3,3\n' >in.csv
	report 0 -m Ratio --summary
	contains out Ratio,1.5,,1,3
}

test_the_builtin_set_is_the_default()
{
	printf 'gpu_arch,cu_per_gpu\ngfx90a,104\n' >sysinfo.csv
	printf 'Index,BeginNs,EndNs,GRBM_COUNT,GRBM_GUI_ACTIVE\n0,10,20,200,50\n' >in.csv
	exits 0 gputally report in.csv --sysinfo sysinfo.csv -m GPUBusy --format csv
	contains out 10,20,,25
	report 0 -m GPUBusy -s basic
	contains out 10,20,,25
	rm sysinfo.csv
	refuses 1 "add --sysinfo" gputally report in.csv -s Basic
	report 2 --details
}

test_ids_and_names_stay_text()
{
	{ version_1; printf '2,"a\033[2J\377\n""b""",0,0,1,1,1,1,0,5,6,0\n'; } >in.csv
	report 0 -m Ratio --format json
	equal '["0","f(int, int)","1","007","2","a?[2J??\"b\""]' \
		"$(jq -c '[.intervals[] | .dispatch, .kernel]' out)"
	equal true "$(jq .totals.complete out)"
	report 0 -m Ratio --format table
	contains out "dispatch     gpu  kernel"
	contains out "1       0  007"
	report 0 -m Ratio
	contains out ',0.75,"f(int, int)",0,0'
}

test_unusable_times_are_not_shown()
{
	for times in 1.62068E+14,1.62069E+14 9,8 0,0 None,None -5,5; do
		printf 'Index,BeginNs,EndNs,W\n0,%s,7\n1,1.5e1,20.0,8\n' "$times" >in.csv
		report 0 -m W
		printf '%s\n' start_ns,end_ns,flags,W,kernel,dispatch,gpu ,,,7,,0, 15,20,,8,,1, |
			same_as out
		contains err "in.csv:2: the times are n/a"
	done
	report 0 -m W --format json
	equal '[null,null]' "$(jq -c '.intervals[0] | [.start_ns, .end_ns]' out)"
}

test_gaps_repeats_and_several_gpus()
{
	printf '%s\n' Index,gpu-id,BeginNs,EndNs,W,W 0,0,1,2,None,9 1,0,1,2,12x,9 2,1,1,2,3,9 \
		3,1,1,2,1.5E+11,9 >in.csv
	report 0 -m W
	equal "W,dispatch ,0 ,1 3,2 150000000000,3" "$(cut -d , -f 4,6 out | xargs)"
	contains err "column 6 repeats W"
	contains err 'in.csv:3: "12x" is not a number, so it is n/a (1 in all)'
	contains err 'in.csv:4: "1" is another GPU'
	contains err 'in.csv:5: "1.5E+11" has lost its last digits'

	version_3 | sed 2d >in.csv
	report 0 -m W
	equal " 2" "$(sed 1d out | cut -d , -f 4 | paste -s -d ' ')"
	contains err "some dispatches lack counters"
}

test_bad_files()
{
	while IFS='|' read -r message text; do
		printf '%b' "$text" >in.csv
		rejects "$message"
	done <<-'EOF'
	is not one of rocprofiler's counter files|a,b\n1,2\n
	has no dispatch|Index,W\n
	in.csv:3: the row has 1 cells, and the header on line 1 has 2|Index,W\r\n0,1\r\n1
	in.csv:2: the row has 3 cells|Index,W\n0,1,5\n
	the file ends inside quotes|Index,W\n0,"1\n
	in.csv:2: a quote is out of place|Index,W\n0,1"\n
	in.csv:2: "16.384" could be thousands or a fraction|Index;W\n0;16.384\n1;0,5\n
	without thousands separators|Index,W\n0,"1,048,576"\n
	in.csv:3: a different header|Index,W,H\n0,1,2\nIndex,H,W\n1,2,1\n
	in.csv:3: dispatch 1 has W twice|Dispatch_Id,Counter_Name,Counter_Value\n1,W,1\n1,W,2\n
	in.csv:3: this row is not a dispatch|Index,W\n0,1\nSum,1\n
	needs Dispatch_Id|Counter_Name,Counter_Value\nW,1\n
	save it as UTF-8|I\0n\0
	EOF
	{ printf 'Index,W\n0,"'; yes | head -c 5000000; } >in.csv
	rejects "a row has at most 4 MiB"
	seq -s ,W 20000 | sed 's/^/Index,W/' >in.csv
	rejects "at most 16384 cells"
}

run_tests
