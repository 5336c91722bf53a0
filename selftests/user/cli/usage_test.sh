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

test_source_and_mode_options()
{
	refuses 2 'the sources are module and drm, not "perf"' gputally stat --source perf
	refuses 2 "--source needs a value" gputally list --source
	refuses 2 "report has no option --source" gputally report file --source drm
	refuses 2 "list has no option --polled" gputally list --polled
	refuses 2 "--owner or --polled, not both" gputally stat --polled --owner
	refuses 2 "--owner or --polled, not both" gputally record -o file --owner --polled
	for option in --owner --polled --ring-size=1M; do
		refuses 2 "for the module alone" gputally stat --source drm $option
		refuses 2 "for the module alone" gputally record -o file $option --source DRM
	done
	[ ! -e file ] || fail "bad usage left an output file"
}

test_context_options()
{
	refuses 2 '--by takes context, marker, process or kernel, not "thread"' \
		gputally report file --by thread
	refuses 2 '--by takes context, marker, process or kernel, not ""' gputally stat --by=
	refuses 2 "--by needs a value" gputally report file --by
	refuses 2 "record has no option --by" gputally record -o file --by context
	refuses 2 "stat has no option --details" gputally stat --details
	refuses 2 "--details is for intervals" gputally report file --details --summary
	refuses 2 "--details is for intervals" gputally report file --by context --details
}

test_export_options()
{
	refuses 2 "the recording is missing" gputally export --to i915-perf -o copy
	refuses 2 "--to FORMAT is missing" gputally export file -o copy
	refuses 2 "-o FILE is missing" gputally export file --to i915-perf
	refuses 2 '--to takes i915-perf, xe-perf or perfetto, not "perf"' gputally export file --to perf -o copy
	refuses 2 "report has no option --to" gputally report file --to i915-perf
	[ ! -e copy ] || fail "bad usage left an output file"
}

test_help_names_each_commands_own_options()
{
	for usage in "list --source --details" "stat --source --polled --by" \
		     "record --source --polled" "report --by --details" "export --to"; do
		command=${usage%% *}
		exits 0 gputally "$command" --help
		equal "$(echo "${usage#* }" | xargs -n 1 | sort)" \
		      "$(grep -Eo '^ +--(source|polled|by|details|to) ' out | xargs -n 1 | sort)"
	done
}

test_an_abbreviation_means_the_oldest_option_that_it_fits()
{
	refuses 2 '"soon" is not a time' gputally stat --s Basic --p soon
	refuses 2 'the sources are module and drm' gputally stat --so x
}

test_help_goes_to_standard_output()
{
	for command in list stat record report import export; do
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

	exits 0 gputally list busy --catalog "$top/selftests/user/cli/data/v1.catalog" --format csv
	contains out "Media,Video0Busy,percent,Video engine 0 busy,"
	grep -v '^Media' out >others
	same_as others <<-'EOF'
	set,metric,unit,title,absent
	Sample,Busy,"'=1+1, ""percent""","'=HYPERLINK(""x"")",
	Basic,GpuBusy,percent,GPU busy,
	Basic,GPUBusy,percent,GPU busy,
	Basic,ShaderBusy,percent,Shader engines busy,
	Basic,MemUnitBusy,percent,Memory unit busy,
	Basic,VALUBusy,percent,Vector ALUs busy,
	Basic,SALUBusy,percent,Scalar ALUs busy,
	Basic,TA_TA_BUSY,,,
	Compute,MemUnitBusyAvg,percent,Memory units busy,
	EOF
}

run_tests
