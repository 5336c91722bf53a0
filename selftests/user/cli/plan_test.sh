#!/bin/sh
# SPDX-License-Identifier: MIT
# plan, explain and list for a chip that is not there.
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh

four=L2CacheHit,FETCH_SIZE,WRITE_SIZE,VALUInsts

test_the_vendors_definitions_take_two_passes_on_mi200()
{
	need_vendor_data
	for file in metrics.xml counter_defs.2024-10.yaml counter_defs.2025-08.yaml; do
		exits 0 gputally plan --chip gfx90a -m $four --catalog "$VENDOR_DATA/amd/definitions/$file"
		equal "2 FETCH_SIZE L2CacheHit VALUInsts WRITE_SIZE rocprofiler" \
		      "$(jq -r '.passes | length, (map(.metrics[]) | sort[]), .[0].set' out | xargs)"
	done
}

test_built_in_sets_take_the_passes_that_their_l2_allows()
{
	for expected in gfx803:1 gfx900:2 gfx906:3 gfx908:2 GFX90A:2 gfx1030:2 gfx1100:2; do
		exits 0 gputally plan --chip "${expected%:*}" -m $four
		equal "${expected#*:}" "$(jq '.passes | length' out)"
	done
}

test_what_cannot_be_planned_is_named()
{
	refuses 2 '"gfx90" is not a chip' gputally plan --chip gfx90
	refuses 1 "did you mean FETCH_SIZE?" gputally plan --chip gfx90a -m FETCHSIZE
	printf '%s\n' "gputally-catalog 1" "set S" "chips gfx9" "metric Big" \
		"value TA:1 + TA:2 + TA:3" >catalog
	refuses 1 "Big needs more events of block TA than its 2 counters" \
		gputally plan --chip gfx90a --catalog catalog -m Big

	printf 'pmc: Wavefronts\npmc: %s\n' $four >input
	refuses 1 "pmc line number 2 does not fit" gputally plan --chip gfx90a -i input
	contains err "block TCC has 4 counters"
	contains err "  pmc: WRITE_SIZE"
}

test_explain_shows_every_part()
{
	exits 0 gputally explain valubusy --chip gfx908 --format csv
	same_as out <<-'EOF'
	role,name,value,formula
	metric,VALUBusy,,400 * sum(SQ_ACTIVE_INST_VALU) / $SIMD_NUM / max(GRBM_GUI_ACTIVE)
	metric,SQ_ACTIVE_INST_VALU,,SQ:72
	metric,GRBM_GUI_ACTIVE,,GRBM:2
	constant,$SIMD_NUM,,
	counter,SQ:72,,
	counter,GRBM:2,,
	EOF
	exits 0 gputally explain GpuTime --chip gfx908 --format json
	equal "ns GPU_TIME[0]" "$(jq -r '.unit, .parts[1].name' out | xargs)"

	printf 'gputally-catalog 1\nset S\nchips gfx9\nmetric L\nvalue accumulate(SQ:5, SQ:1) / SQ:4\n' >own
	exits 0 gputally explain L --chip gfx908 --catalog own --format json
	equal "L SQ:5 SQ:4" "$(jq -r '.parts[].name' out | xargs)"
}

test_list_gives_details()
{
	exits 0 gputally list FETCH_SIZE --chip gfx1100 --details --format json
	equal "KiB 1 throughput float" "$(jq -r '.metrics[] | .unit, .tier, .kind, .type' out | xargs)"
}

run_tests
