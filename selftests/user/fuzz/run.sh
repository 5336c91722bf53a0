#!/bin/bash
# SPDX-License-Identifier: MIT
# Usage: run.sh FUZZER SECONDS, from the checkout; see "make fuzz".
set -euo pipefail
shopt -s nullglob

fuzzer=$1 here=$PWD/selftests/user/fuzz work=$PWD/build/fuzz/$1.work
corpus=$work/corpus

# seed HEAD <BYTES: HEAD is in printf's notation.
seed()
{
	{ printf %b "$1"; cat; } >"$corpus/seed$((++count))"
}

count=0
shopt -s lastpipe

seed_catalog()
{
	local gpu part

	for part in lib/catalog/sets/*/*.part; do
		for gpu in 0 6 7; do
			seed "$gpu"'\004gputally-catalog 1\nset S\nchips gen12 gfx9 gfx11\n' <"$part"
		done
	done
	for part in selftests/user/cli/data/*.catalog; do
		seed '0\022' <"$part"
		seed '6\044' <"$part"
	done
}

seed_records()
{
	local gpu flags

	for gpu in {0..7}; do
		for flags in '\002' '\034' '\160'; do
			echo 'g0011x0311abababab20611ab1x0011aby0a112d11abx0011ab' | seed "$gpu$flags"
		done
	done
}

# Each stored script, on every GPU and kind of pool.
seed_queries()
{
	local file gpu kind

	for file in "$here"/inputs/queries/*; do
		for gpu in {0..7}; do
			for kind in 0 1 4 6; do
				tail -c +3 "$file" | seed "$gpu$kind"
			done
		done
	done
}

# seed_recordings HEAD
seed_recordings()
{
	local file gpu

	for file in selftests/user/cli/data/*.rec; do
		seed "$1" <"$file"
	done
	for gpu in hsw sklgt2 tglgt2 acmgt1 'tglgt2 driver=xe' 'lnl driver=xe'; do
		# shellcheck disable=SC2086
		printf '%s\n' 'sample 100 ramp=1' report-lost 'sample 100 switch=5' buffer-lost \
			'sample 100' | build/selftests/peers/igt/fake-recorder $gpu | seed "$1"
	done
}

seed_recording()
{
	seed_recordings '\002'
	seed_recordings '\034'
}

# parts FILE...: as the command's files "a", "b" and "c".
parts()
{
	local file

	for file; do
		cat "$file"
		printf '\n%%%%\n'
	done
}

seed_results()
{
	local line file one=$work/1_ two=$work/2_

	selftests/peers/rocprofiler/write_results.py "$one" 1 csv,json,rocpd SQ_WAVES=1,2
	selftests/peers/rocprofiler/write_results.py "$two" 2 csv SQ_INSTS_VALU=3,4
	gzip -k "$one"results.json "$one"counter_collection.csv
	for file in "$one"{results,counter}*; do
		for line in 8 = '?'; do
			seed "$line" <"$file"
		done
		for line in : ';' '>' '<'; do
			parts "$file" "$two"{counter_collection,agent_info}.csv | seed "$line"
		done
	done
	rm "$one"* "$two"*
}

seed_commands()
{
	local line file

	for line in 4 5 6 7 8; do
		seed_recordings $line
	done
	for file in selftests/user/cli/data/*.rec; do
		for line in 9 :; do
			parts "$file" "$file" | seed $line
		done
	done
	seed_results
	[[ ${VENDOR_DATA:-} ]] || return 0
	for file in "$VENDOR_DATA"/intel/*/oa-{hsw,tglgt2,lnl}.xml; do
		[[ ! -e $file ]] ||
			{ sed '/<counter/ { x; s/^/./; /.\{5\}/Q; x; }' "$file"; echo '</set></metrics>'; } | seed 0
	done
	for file in "$VENDOR_DATA"/amd/definitions/*.{xml,yaml}; do
		head -n 60 "$file" | seed 0
	done
	for file in "$VENDOR_DATA"/amd/*/*/pmc_perf.txt; do
		head -n 3 "$file" | seed 1
	done
}

mkdir -p "$corpus"
"seed_$fuzzer"
TIMEFORMAT="$fuzzer: %0R s, of which %0U s on a CPU in user space and %0S s in the kernel"
time nice -n 19 "build/fuzz/$fuzzer" -max_total_time="$2" -max_len=12288 -malloc_limit_mb=1024 \
	-timeout=120 -close_fd_mask=3 -print_final_stats=1 -artifact_prefix="$work/" \
	-dict="$here/words" -entropic_scale_per_exec_time=1 "$corpus" "$here/inputs/$fuzzer" \
	2>"$work/log" || { tail -n 60 "$work/log"; exit 1; }
echo "$fuzzer: no finding in $(awk '/number_of_executed/ { print $2 }' "$work/log") runs"
