#!/bin/sh
# SPDX-License-Identifier: MIT
# Formulas, sets that extend another, ranges of time and long rows, on made-up recordings.
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh

recording()
{
	file=$1
	shift
	"$top/selftests/user/cli/make-recording.py" "$@" >"$file"
}

# summary ARGUMENT...: the totals of a report, on one line.
summary()
{
	exits 0 gputally report --summary --format csv "$@"
	values <out | xargs
}

# 4,000 texels, of which 1,000 miss.
record_texels()
{
	recording rec set=Basic texels:100,misses:50,ps:7 texels:900,misses:200,ps:3
}

test_formulas_use_metrics_counters_and_each_other()
{
	record_texels
	equal "MissRate 25" "$(summary rec -m 'MissRate=100*SamplerTexelMisses/SamplerTexels')"
	equal "PsThreads 10 Most 250 Twice 500 VsThreads 0" \
	      "$(summary rec -m 'PsThreads Most = max(A[29], 7), Twice=2*Most;VsThreads')"
	equal "Any 1 PsThreads 250" "$(summary rec -m 'Any=PsThreads>=250' -m 'PsThreads=A[29]')"

	recording worse set=Basic texels:1000,misses:500
	refuses 1 "Rate rose by 100%" gputally diff rec worse -m 'Rate=A[29]/A[28]' --fail-above Rate=5%
}

test_a_wrong_formula_is_named()
{
	record_texels
	refuses 2 "a formula needs a name, as in -m 'Mine=100*A[29]/A[28]'" \
		gputally report rec -m '100*A[29]/A[28]'
	for formula in =1 2x=1 a-b=1 x= 'x=1#2'; do
		refuses 2 "is not a formula such as" gputally report rec -m "$formula"
	done
	refuses 1 "-m: metric Bad: " gputally report rec -m 'Good=1,Bad=Nothing+1'
	contains err Nothing
	refuses 1 "-m: metric Open: " gputally report rec -m 'Open=(1+2'
	refuses 1 "-m: metric Loop: " gputally report rec -m 'Loop=Loop+1'
}

test_formulas_decide_which_events_are_counted()
{
	exits 0 gputally plan --chip gfx90a -m 'Waves=sum(SQ:4)/GRBM:2' --format csv
	equal "1,Basic,Waves" "$(tail -n 1 out | cut -d, -f1-3)"
	contains out SQ:4
	contains out GRBM:2
}

write_extension()
{
	cat >mine.catalog <<-EOF
	gputally-catalog 1
	set Mine
	    extends: Basic
	    $1
	metric MissRate
	    unit: percent
	    value: 100 * SamplerTexelMisses / SamplerTexels
	EOF
}

test_a_catalog_extends_a_recorded_or_built_in_set()
{
	record_texels
	write_extension
	equal "MissRate 25" "$(summary rec --catalog mine.catalog -m MissRate)"
	equal "" "$(cat err)"
	equal "PsThreads 10 MissRate 25" \
	      "$(summary rec --catalog mine.catalog -s Mine -m PsThreads,MissRate)"

	gputally import mine.catalog
	equal "MissRate 25" "$(summary rec -s Mine -m MissRate)"
	for chip in sklgt2 tglgt2; do
		exits 0 gputally plan --chip $chip -m GpuBusy,MissRate --format csv
		equal '1,Mine,"GpuBusy,MissRate",' "$(tail -n +2 out)"
	done
	exits 0 gputally list MissRate --chip tglgt2 --format csv
	contains out Mine,MissRate,percent
	exits 0 gputally explain MissRate --chip tglgt2
	contains out "A[29]"
}

test_an_extension_that_does_not_apply_says_why()
{
	write_extension
	refuses 1 "set Mine is left out: metric MissRate: " \
		gputally plan --chip gfx90a --catalog mine.catalog -m MissRate
	write_extension "chips: gen12"
	exits 0 gputally plan --chip gfx90a --catalog mine.catalog -m GPUBusy
	equal "" "$(cat err)"
	refuses 1 "set Mine is for gen12" gputally plan --chip hsw --catalog mine.catalog -s Mine

	sed -i 's/extends: Basic/extends: Absent/' mine.catalog
	refuses 1 "no set Absent to extend" gputally plan --chip tglgt2 --catalog mine.catalog -s Mine
	printf 'registers flex\n0xe458 = 0x1\n' >>mine.catalog
	refuses 1 "mine.catalog:8: a set with \"extends\" has the registers" \
		gputally list --catalog mine.catalog
}

# rows ARGUMENT...: "start end flags Work" for each row, with times in milliseconds.
rows()
{
	exits 0 gputally report -m Work --format csv "$@"
	awk -F, 'NR > 1 { printf "%s%g-%g%s=%s", (NR > 2 ? " " : ""), $1 / 1e6, $2 / 1e6, $3, $4 }' out
}

# The timestamps wrap at 2 ms.
test_a_range_keeps_the_intervals_within_it()
{
	recording rec 1 2 @first 4 @second 8 16 @third 32
	equal "1-2=2 2-3=4 3-4=8" "$(rows rec --from 1ms --until 4ms)"
	equal "2-3=4" "$(rows rec --from 1.1ms --until 3.9ms)"
	equal "0-1=1" "$(rows rec --from 0 --until 1ms)"
	equal "Work 56" "$(summary rec -m Work --from 3ms)"

	exits 0 gputally report rec -m Work --by marker --from 4ms --until 5ms --format csv
	equal "second,16" "$(grep -v third out | tail -n +2 | cut -d, -f1,3)"
	refuses 1 "the recording ends at 6 ms" gputally report rec --from 6ms
	refuses 1 "no interval lies wholly between" gputally report rec --from 1.2ms --until 2.8ms
	refuses 2 "--until must be later than --from" gputally report rec --from 2s --until 1s
}

# Every record of this recording holds many reports.
test_a_range_cuts_through_a_record()
{
	data=$top/selftests/user/cli/data/v2.rec
	gputally report "$data" -m Threads --format csv 2>/dev/null | tail -n +2 | cut -d, -f1,2,4 >all
	for row in 1 2 3; do
		IFS=, read -r from until value <<-EOF
		$(sed -n ${row}p all)
		EOF
		equal "Threads $value" "$(summary "$data" -m Threads --from "${from}ns" --until "${until}ns")"
	done
}

test_only_losses_within_a_range_count()
{
	recording rec 1 lose 2 4 8 16 wait 32 64
	equal "3-4=8 4-5=16" "$(rows rec --from 3ms --until 5ms | cut -d ' ' -f 1,2)"
	equal "0-1=1 1-3lost=6 3-4=8" "$(rows rec --until 4ms)"
	equal "3-4=8" "$(rows rec --from 3ms --until 4ms)"
	equal "" "$(cat err)"
	equal "2006-2007=64" "$(rows rec --from 1s)"
	contains err "the range starts among lost samples, so the results start at 2.006 s"
}

test_long_rows_add_up_to_the_whole()
{
	recording rec 1 2 4 8 16 32 64
	equal "0-3=7 3-6=56 6-7=64" "$(rows rec -I 3ms)"
	equal "0-3=7 3-5=24 5-7=96" "$(rows rec -I 2.5ms)"
	equal "1-3=6 3-5=24 5-6=32" "$(rows rec -I 2ms --from 1ms --until 6ms)"
	equal "$(rows rec)" "$(rows rec -I 1us)"
	exits 0 gputally report rec -I 4ms -m Inverse --format json
	equal "4" "$(jq '.intervals[0].values.Inverse + 0' out)"

	recording rec 1 2 lose 4 8 16 wait 32 64 128 cut
	equal "0-2=3 2-4lost=12 4-2006lost unmeasured= 2006-2008=192" "$(rows rec -I 2ms)"
	refuses 2 "-I does not go with" gputally report rec -I 1s --by marker
	refuses 2 "-I is not for the format prometheus" gputally stat -I 1s --format prometheus
}

run_tests
