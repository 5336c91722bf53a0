#!/bin/sh
# SPDX-License-Identifier: MIT
# Options, help, and listing on a machine without the module.
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh

test_bad_usage_exits_with_2()
{
	refuses 2 "usage: gputally COMMAND" gputally
	refuses 2 'there is no command "stats"' gputally stats
	refuses 2 "stat has no option --summary" gputally stat --summary
	refuses 2 "report has no option -x" gputally report -x file
	refuses 2 "-p needs a value" gputally stat -p
	refuses 2 "-o FILE is missing" gputally record -t 1s
	refuses 2 "the recording is missing" gputally report
	refuses 2 'unexpected argument "b"' gputally report a b
	refuses 2 "table, csv and json" gputally list --format xml
	refuses 2 "-m needs the name" gputally stat -m ,
	refuses 2 "not a size" gputally stat --ring-size 1G
	for time in 5 0s -1s 1,5s nans 1e99s ""; do
		refuses 2 "is not a time" gputally stat -t "$time"
	done
	equal "" "$(cat out)"
}

test_help_goes_to_standard_output()
{
	for command in list stat record report import; do
		exits 0 gputally --help
		contains out "  $command "
		exits 0 gputally $command --help
		contains out "usage: gputally $command"
	done
}

test_list_shows_sets_without_a_gpu()
{
	[ ! -e /sys/module/gputally ] || skip "the module is loaded on this machine"
	exits 0 gputally list 'eu*' --format json
	equal "EuActive EuStall EuThreadOccupancy" "$(jq -r '.metrics[].metric' out | xargs)"
	contains err "the gputally module is not loaded"

	exits 0 gputally list busy --catalog "$top/selftests/cli/data/v1.catalog" --format csv
	same_as out <<-'EOF'
	set,metric,unit,title,absent
	Sample,Busy,"'=1+1, ""percent""","'=HYPERLINK(""x"")",
	Basic,GpuBusy,percent,GPU busy,
	EOF
}

run_tests
