#!/bin/bash
# SPDX-License-Identifier: MIT
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh
# shellcheck source=packaging/completion.sh
. packaging/completion.sh

# offers LINE WORDS: as bash calls it, with the text since the last word break.
offers()
{
	local COMP_LINE="gputally $1" COMP_POINT=$((9 + ${#1}))

	_gputally gputally "${1##*[ =:]}" || true
	equal "$2" "${COMPREPLY[*]}"
}

test_commands_and_their_own_options()
{
	offers "re" "record report"
	offers "report --su" "--summary"
	offers "record --su" ""
	offers "nonsense --" ""
	offers "stat -- gputall" "gputally"
}

test_formats()
{
	offers "report --format " "csv json table"
	offers "report --format=j" "json"
	offers "export --to i" "i915-perf"
}

test_metrics_follow_the_chip()
{
	offers "plan --chip tglgt2 -m eus" "EuStall"
	offers "plan --chip gfx90a -m eus" ""
	offers "plan --chip tglgt2 --metrics GpuBusy,Vs" "GpuBusy,VsThreads"
	offers "explain EuSt" "EuStall"
}

test_sets_come_from_the_catalogs_given()
{
	sed -E 's/^set .*/set Mine/' "$top/selftests/user/cli/data/v1.catalog" >mine.catalog
	offers "plan --chip tglgt2 --catalog mine.catalog -s " "Basic Mine"
	offers "plan --chip tglgt2 -s " "Basic"
}

run_tests
