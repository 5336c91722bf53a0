#!/bin/sh
# SPDX-License-Identifier: MIT
# rocprofiler's own definitions, on counters from real GPUs.
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh

amd=${VENDOR_DATA:-}/amd
with_formulas="metrics.xml counter_defs.2024-10.yaml counter_defs.2025-08.yaml"
reference=$top/selftests/peers/rocprofiler/reference.py

# report CAPTURE OPTION...
report()
{
	capture=$amd/$1
	shift
	exits 0 gputally report "$capture/pmc_perf.csv" --sysinfo "$capture/sysinfo.csv" \
		--format csv "$@"
}

test_every_definition_is_imported_or_listed()
{
	need_vendor_data
	for file in gfx_metrics.xml $with_formulas; do
		exits 0 gputally import "$amd/definitions/$file" -o catalog
		awk '$1 == "title:" { target = $NF } $1 == "metric" { print target, $2 }' \
			catalog | grep -v '_ACCUM\(_LOW_RES\)\?$' >imported
		sed -n 's/.*: \(.*\) is left out for \(gfx[0-9a-f]*\): ..*/\2 \1/p' err >listed
		sort imported listed >both
		"$reference" names "$amd/definitions/$file" | sort | same_as both
		# Nothing is left out but for the causes that the manual gives.
		grep -v ' SQ_ACCUM_PREV\| SPI_PIPE_[0-3]$' listed |
			grep -v '^gfx1.* \(LdsLatency\|MeanOccupancyPerCU\)$' | same_as /dev/null
	done
}

# The kernel copies 2^20 doubles.
test_vcopy_fetches_8_mib()
{
	need_vendor_data
	for gpu in MI100 MI200 MI300A_A1 MI300X_A1; do
		! grep -qi 'FETCH_\?SIZE' "$amd/vcopy/$gpu/pmc_perf.csv" || fail "$gpu has the answer"
		for file in "" $with_formulas; do
			report "vcopy/$gpu" -m FETCH_SIZE ${file:+--catalog "$amd/definitions/$file"}
			# AMD's older formula takes each of its 64-byte reads for 128 bytes.
			case $gpu/$file in
			MI300X_A1/metrics.xml | MI300X_A1/*2024*) margin=0.004 ;;
			*) margin=0.003 ;;
			esac
			equal "$gpu $file 3" "$gpu $file $(awk -F, -v margin=$margin \
				'NR > 1 && ($4 / 8192 - 1) ^ 2 < margin ^ 2' out | wc -l)"
		done
	done
}

# mean_is COLUMN NAME_IN_OMNIPERF
mean_is()
{
	awk -F, -v column="$1" -v name="$2" '
		NR == FNR { if ($1 == name) wanted = $2; next }
		FNR > 1 { sum += $column; count++ }
		END { if (count != 167 || (sum / count / wanted - 1) ^ 2 > 1e-18) {
			printf "%s: expected %s, got %.15g\n", name, wanted, sum / count; exit 1 } }' \
		"$amd/mixbench/mi100/omniperf-results.csv" out
}

test_omniperf_results()
{
	need_vendor_data
	for file in "" $with_formulas; do
		report mixbench/mi100 -m L2CacheHit,VALUBusy ${file:+--catalog "$amd/definitions/$file"}
		mean_is 4 "L2 Cache Hit Rate"
		mean_is 5 "VALU Util"
	done
	# Omniperf's SALU figure is not rocprofiler's SALUBusy: it is of another counter.
	cat >salu.xml <<-EOF
	<gfx908>
	<metric name=SQ_ACTIVE_INST_SCA block=SQ event=73></metric>
	<metric name=GRBM_GUI_ACTIVE block=GRBM event=2></metric>
	<metric name=SaluUtil expr=100*SQ_ACTIVE_INST_SCA/(GRBM_GUI_ACTIVE*CU_NUM)></metric>
	</gfx908>
	EOF
	report mixbench/mi100 -m SaluUtil --catalog salu.xml
	mean_is 4 "SALU Util"
}

test_formulas_against_python()
{
	need_vendor_data
	for each in mixbench/mi100 mixbench/mi200 vcopy/MI100 vcopy/MI200 vcopy/MI300A_A1 \
		    vcopy/MI300X_A1; do
		for file in $with_formulas; do
			report $each --catalog "$amd/definitions/$file"
			echo "$each with $file"
			count=$("$reference" check "$amd/definitions/$file" "$capture/sysinfo.csv" \
				"$capture/pmc_perf.csv" out)
			[ "$count" -ge 30 ] || fail "only $count values were compared"
			echo "$count values"
		done
	done
}

# total_is FOLDER METRIC VALUE: to a part in 100,000
total_is()
{
	exits 0 gputally report "$VENDOR_DATA/newer/$1" --summary --format json
	jq -e --arg name "$2" --argjson value "$3" \
		'.metrics[] | select(.metric == $name) | .value / $value - 1 | fabs < 1e-5' out >/dev/null ||
		fail "$1: $2 is not $3: $(grep -A 1 "\"$2\"" out)"
}

# sum_of COUNTER FILE: the last three cells of a row are a value and two times.
sum_of()
{
	tr -d '"\r' <"$VENDOR_DATA/newer/$2" |
		awk -F, -v name="$1" '$(NF - 3) == name { sum += $(NF - 2) } END { printf "%.3f", sum }'
}

test_rocprofv3_folders_give_their_own_columns()
{
	need_vendor_data
	while read -r folder file name; do
		total_is "$folder" "$name" "$(sum_of "$name" "$folder/${file}_counter_collection.csv")"
	done <<-EOF
	unified-viewer decode_fetch FETCH_SIZE
	unified-viewer decode_stall Wavefronts
	unified-viewer decode_stall GRBM_EA_BUSY
	hipkittens-mi355 lds_conflict SQ_INSTS_LDS
	hipkittens-mi355 lds_conflict SQ_LDS_BANK_CONFLICT
	EOF
	equal '["gfx950",71]' "$(jq -c '[.source.chip, .totals.intervals]' out)"
}

# rows_are FOLDER METRIC FORMAT VALUES: the first rows, each rounded by printf.
rows_are()
{
	exits 0 gputally report "$VENDOR_DATA/newer/rocprof-compute/$1" -m "$2" --format csv
	equal "$4" "$(sed 1d out | head -n "$(echo "$4" | wc -w)" |
		awk -F, -v format="$3" '{ printf format "\n", $4 }' | xargs)"
}

test_rocprof_compute_folders()
{
	need_vendor_data
	rows_are MI300X_A1_rocpd FETCH_SIZE %.1f "8205.8 8202.5 8201.5"
	equal 4 "$(wc -l <out)"
	rows_are MI350 GpuTime %d 21762
	rows_are MI350 WRITE_SIZE %d 8192
	# It lacks the counters of 128-byte reads, without which the result would be half.
	rows_are MI350 FETCH_SIZE '<%s>' '<>'
	rows_are MI200 VmemLatency %.1f 1015.0
	rows_are MI200 OccupancyPercent %.3f 47.604
}

test_rocprofv3_input_files()
{
	need_vendor_data
	sdk=$VENDOR_DATA/newer/rocprofiler-sdk
	for input in input3-input.yml input3-input.json multiplex-input.yml; do
		exits 0 gputally plan --chip gfx90a -i "$sdk/$input" --format json
		equal '[["SQ_WAVES","GRBM_COUNT"],["GRBM_GUI_ACTIVE"]]' \
			"$(jq -c '[.passes[].metrics]' out)"
	done
	exits 0 gputally report "$VENDOR_DATA/newer/rocprof-compute/MI200" -m TEST_YAML_LOAD \
		--catalog "$amd/definitions/counter_defs.2025-08.yaml" \
		--catalog "$sdk/extra_counters.yaml" --format csv
	contains out ",$((27964 * 104)),"
}

# Event numbers do not show in a file's results, so they are compared with AMD's directly.
test_builtin_events_have_amds_numbers()
{
	need_vendor_data
	exits 0 gputally import "$amd/definitions/counter_defs.2025-08.yaml" -o amd.catalog
	printf 'Index,SQ_WAVES\n0,1\n' >in.csv
	# AMD's file has no name for gfx12's largest reads.
	names=$(sed -En 's/^metric ((GRBM|SQ|TA|TCC|GL2C)_.*)/\1/p' "$top"/lib/catalog/sets/amd/* |
		grep -v _256B | sort -u)
	for chip in gfx908 gfx90a gfx942 gfx950 gfx1030 gfx1100 gfx1201; do
		awk -v chip=$chip '$1 == "title:" { own = $NF == chip } $1 == "metric" { name = $2 }
				   own && $1 == "value:" { print name, $2 }' amd.catalog | sort >amds
		printf 'gpu_arch,num_xcd\n%s,1\n' $chip >sysinfo.csv
		for name in $names; do
			gputally explain "$name" in.csv --format csv 2>err |
				awk -F, 'NR == 2 { print $2, $4 }'
		done | sort >ours
		[ "$(wc -l <ours)" -ge 14 ] || fail "$chip has only $(wc -l <ours) events"
		comm -23 ours amds >unlike
		same_as unlike </dev/null
	done
}

run_tests
