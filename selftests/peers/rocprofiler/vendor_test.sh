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
			catalog >imported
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

run_tests
