#!/bin/sh
# SPDX-License-Identifier: MIT
# Questions about kernels: --by kernel, the roofline, and the other commands on rocprofiler's results.
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh

write_results=$top/selftests/peers/rocprofiler/write_results.py

# "add" runs for 1 and 3 us, and "mul" for 2 and 4.
test_kernels_are_sorted_by_time()
{
	"$write_results" run/ 1 csv SQ_WAVES=1,10,3,10 SQ_INSTS_VALU=8,10,12,30
	exits 0 gputally report run --by kernel -m Wavefronts,VALUInsts --format csv
	same_as out <<-EOF
	kernel,calls,time_ns,share_percent,Wavefronts,VALUInsts
	mul,2,6000,60,20,2
	"add(float*, int)",2,4000,40,4,5
	EOF
	exits 0 gputally report run --by kernel -m Wavefronts,VALUInsts
	same_as out <<-EOF
	Compute on gfx90a: 4 dispatches

	  calls       time   share   Wavefronts    VALUInsts  kernel
	                us percent        waves instructions
	      2      6.000   60.00           20        2.000  mul
	      2      4.000   40.00            4        5.000  add(float*, int)
	EOF
	exits 0 gputally report run --by kernel -m VALUInsts --format json
	equal '["mul",2,6000,60,2,1,3]' "$(jq -c '.kernels[0] |
		[.kernel, .calls, .time_ns, .share_percent, (.metrics[0] | .value, .min, .max)] |
		map(numbers += 0)' out)"
	equal 2.5 "$(jq '.metrics[0].value' out)"
	for pattern in '(float*,' 'a*t)'; do
		exits 0 gputally report run --kernel "$pattern" --summary -m Wavefronts --format csv
		contains out Wavefronts,4,
	done
}

test_names_stay_text_and_untimed_kernels_have_no_share()
{
	printf 'Index,KernelName,SQ_WAVES\n0,"=1+1,\033[2J",1\n1,b,2\n2,b,3\n' >in.csv
	exits 0 gputally report in.csv --by kernel -m SQ_WAVES --format csv
	printf '%s\n' kernel,calls,time_ns,share_percent,SQ_WAVES b,2,,,5 "\"'=1+1,?[2J\",1,,,1" |
		same_as out
	exits 0 gputally report in.csv --by kernel
	contains out "n/a     n/a            1  =1+1,?[2J"
}

test_a_recording_names_no_kernels()
{
	refuses 2 "is not from rocprofiler" gputally report "$top/selftests/user/cli/data/v1.rec" \
		--by kernel
	refuses 2 "--by kernel needs a ROCm program" gputally stat --by kernel
	"$write_results" run/ 1 csv SQ_WAVES=1
	refuses 2 "try --by kernel" gputally report run --by marker
	refuses 1 "v1.rec is a recording" gputally diff "$top/selftests/user/cli/data/v1.rec" run
}

test_diff_and_its_gate()
{
	"$write_results" old/ 1 csv SQ_WAVES=10,20
	"$write_results" new/ 2 rocpd SQ_WAVES=10,30,5
	exits 1 gputally diff old new -m Wavefronts --fail-above Wavefronts=49% --format csv
	printf '%s\n' metric,a,b,unit,change_percent Calls,2,3,,50 Wavefronts,30,45,waves,50 |
		same_as out
	exits 0 gputally diff old new --by kernel -m GpuTime --format csv --fail-above Calls=100%
	same_as out <<-EOF
	metric,a,b,unit,change_percent,kernel
	Calls,1,1,,0,mul
	GpuTime,2000,2000,ns,0,mul
	Calls,1,2,,100,"add(float*, int)"
	GpuTime,1000,4000,ns,300,"add(float*, int)"
	EOF
	refuses 1 "GpuTime of add(float*, int) rose by 300%" \
		gputally diff old new --by kernel --fail-above GpuTime=5% --format json
	equal mul "$(jq -r '.metrics[0].kernel' out)"

	"$write_results" short/ 3 json SQ_WAVES=10
	exits 0 gputally diff short old --by kernel -m Wavefronts --format csv
	contains out Wavefronts,,20,waves,,mul
	sed -i s/gfx90a/gfx908/ short/results.json
	refuses 125 "different chips" gputally diff short old --fail-below Wavefronts=5%
}

test_explain()
{
	"$write_results" run/ 1 json SQ_WAVES=1,10,3 SQ_INSTS_VALU=8,10,12
	exits 0 gputally explain VALUInsts run --kernel add --format csv
	equal "VALUInsts,5 SQ_INSTS_VALU,20 SQ_WAVES,4 SQ:26,20 SQ:4,4" \
		"$(sed 1d out | cut -d , -f 2,3 | xargs)"
}

test_export()
{
	printf '%s\n' Index,KernelName,BeginNs,EndNs,SQ_WAVES '0,"a""",1000,2500,4' 1,b,4000,4001, \
		2,c,0,0,1 >in.csv
	refuses 0 "have no times (1 in all)" gputally export in.csv --to perfetto -m SQ_WAVES -o trace
	jq -e '[.traceEvents[] | select(.ph == "X") | [.name, .ts, .dur, .args.SQ_WAVES]] ==
	       [["a\"", 1, 1.5, 4], ["b", 4, 0.001, "n/a"]]' trace
	jq -e '[.traceEvents[] | select(.ph == "C") | [.ts, .args.value]] == [[1, 4], [2.5, 0]]' trace
	refuses 2 "only --to perfetto" gputally export in.csv --to i915-perf -o trace
	mkdir run
	mv in.csv run/pmc_perf.csv
	exits 2 gputally export run --to perfetto -o run/pmc_perf.csv
	contains run/pmc_perf.csv KernelName
}

# In 1 us, 100 compute units at 1 GHz can do 100,000 vector instructions, each of 128 operations
# at most, and 102.4 million matrix operations on halves. The memory can move 1,638,400 bytes.
test_the_roofline()
{
	set -- SQ_INSTS_VALU_FMA_F64=25000 SQ_INSTS_VALU_ADD_F32=50000 TCC_EA_RDREQ_sum=9600 \
		TCC_EA_RDREQ_32B_sum=0 TCC_EA_WRREQ_sum=3200 TCC_EA_WRREQ_64B_sum=3200
	for name in ADD_F16 MUL_F16 FMA_F16 TRANS_F16 MUL_F32 FMA_F32 TRANS_F32 ADD_F64 MUL_F64 \
		    TRANS_F64 MFMA_MOPS_BF16 MFMA_MOPS_F32 MFMA_MOPS_F64; do
		set -- "$@" SQ_INSTS_VALU_$name=0
	done
	"$write_results" run/ 1 csv "$@" SQ_INSTS_VALU_MFMA_MOPS_F16=19500
	exits 0 gputally report run --summary --format csv -m \
		FlopsPerSecond,MemoryBandwidth,ArithmeticIntensity,VectorPeakShare,MatrixPeakShare,MemoryPeakShare
	values <out >got
	same_as got <<-EOF
	FlopsPerSecond 16384000000000
	MemoryBandwidth 819200000000
	ArithmeticIntensity 20
	VectorPeakShare 50
	MatrixPeakShare 9.75
	MemoryPeakShare 50
	EOF
	exits 0 gputally report run --by kernel
	equal "9.750 16.384 819.200 20.000 50.000 50.000" "$(tail -n 1 out | xargs | cut -d ' ' -f 4-9)"
}

# For each double that it reads, benchmark_func<double, 256, 8u, N> does N multiply-adds, and then
# one for each pair of doubles. That is 2N + 1 operations for 8 bytes.
test_mixbench_goes_from_the_memory_peak_to_the_compute_peak()
{
	need_vendor_data
	exits 0 gputally report "$VENDOR_DATA/amd/mixbench/mi200" --by kernel --kernel '<double' \
		-m ArithmeticIntensity,MemoryPeakShare,VectorPeakShare --format json
	jq -r '.kernels[] | [(.kernel | capture("8u, (?<n>[0-9]+)u").n), .metrics[].value] | @tsv' out |
		sort -n >rows
	awk '($2 / ((2 * $1 + 1) / 8) - 1) ^ 2 > 0.001 ^ 2 { print "intensity:", $0 }
	     $1 == 0 && ($3 < 85 || $3 > 100 || $4 > 2) { print "not near the memory peak:", $0 }
	     $1 == 512 && ($4 < 85 || $4 > 100 || $3 > 15) { print "not near the compute peak:", $0 }
	     END { if (NR != 33 || $1 != 512) print NR, "kernels" }' rows >faults
	same_as faults </dev/null
}

run_tests
