#!/bin/sh
# SPDX-License-Identifier: MIT
# Readers that come and go while i915 does. The rig fails the suite on any oops or violation.
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh
# shellcheck source=selftests/support/workload.sh
. selftests/support/workload.sh

keep_measuring()
{
	until [ -e stop ]; do
		gputally stat -t 10ms >/dev/null && echo measured
	done 2>&1
}

has_measured()
{
	[ "$(grep -c measured log)" -ge "$1" ]
}

test_opening_streams_while_the_driver_is_rebound()
{
	modelctl free-run 1
	: >log
	keep_measuring >>log &
	keep_measuring >>log &
	for round in 1 2 3 4 5; do
		eventually has_measured $((2 * round))
		echo 0000:00:02.0 >/sys/bus/pci/drivers/i915/unbind
		echo 0000:00:02.0 >/sys/bus/pci/drivers/i915/bind
	done
	touch stop
	wait
	equal "" "$(grep -vE 'measured|unbound|no driver is bound|through i915-perf' log || true)"

	modelctl free-run 0
	measures_basic 0
}

run_tests
