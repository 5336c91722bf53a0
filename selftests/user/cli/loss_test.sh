#!/bin/sh
# SPDX-License-Identifier: MIT
# Each marker has its own unmeasured time and status, on made-up recordings of 1 ms intervals.
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh

# by_marker WORD...: leaves "marker,value,unmeasured_ns,status" for each marker in $rows.
by_marker()
{
	"$top/selftests/user/cli/make-recording.py" "$@" >rec
	exits 0 gputally report rec --by marker -m 'A[1]' --format csv
	equal marker,metric,value,unit,min,max,unmeasured_ns,status "$(head -n 1 out)"
	rows=$(sed 1d out | cut -d, -f1,3,7,8 | xargs)
}

test_only_the_marker_with_the_loss_is_partial()
{
	by_marker @load 1 @draw 20 wait 300 4000 @exit 5
	equal "load,1,0,valid draw,4020,2001000000,partial exit,5,0,valid" "$rows"

	exits 0 gputally report rec --by marker -m Work --format json
	equal '[[0,"valid","valid"],[2001000000,"partial","partial"]]' \
		"$(jq -c '[.markers[0, 1] | [.unmeasured_ns, .status, .metrics[0].status]]' out)"
	exits 0 gputally report rec --by marker -m Work
	equal "2001000000 partial" "$(awk '$1 == "draw" { print $7, $8 }' out)"
	equal 6 "$(awk '$1 == "load" { print NF }' out)"
}

test_markers_within_one_loss_each_get_their_part()
{
	by_marker @a 1 wait @b wait @c 20 300
	equal "a,1,2000000000,partial b,,2000000000,lost c,300,1000000,partial" "$rows"
	exits 0 gputally report rec --by marker -m Work --format json
	equal '"lost" "the samples of that time were lost"' \
		"$(jq '.markers[1].metrics[0] | .status, .reason' out | paste -sd ' ')"

	by_marker @a 1 wait @b
	equal "a,1,2000000000,partial b,,0,lost" "$rows"
}

test_short_loss_harms_only_markers_that_change_within_it()
{
	by_marker @a 1 lose 20 300
	equal "a,321,0,valid" "$rows"
	by_marker @a 1 lose 20 @b 300 4000
	equal "a,1,1000000,partial b,4000,1000000,partial unmarked,320,0,uncertain" "$rows"
}

test_work_after_missed_markers_goes_to_no_earlier_one()
{
	by_marker @a 1 missed 20 @b 300
	equal "a,1,0,uncertain b,300,0,uncertain unmarked,20,0,uncertain" "$rows"
	contains err "2 markers were missed"
	exits 0 gputally report rec --by marker --format json
	equal 2 "$(jq .totals.missed_markers out)"
}

test_marker_named_unmarked_keeps_its_name_to_itself()
{
	by_marker 1 @unmarked 20 '@(unmarked)' 300
	equal "unmarked,20,0,valid (unmarked),300,0,valid ((unmarked)),1,0,valid" "$rows"
}

run_tests
