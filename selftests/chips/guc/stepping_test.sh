#!/bin/sh
# SPDX-License-Identifier: MIT
# i915 withholds the media unit of a Meteor Lake whose media GT is older than stepping C0.
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh
# shellcheck source=selftests/support/chips.sh
. selftests/support/chips.sh

MEDIA_VERSION=0x380d8c

test_an_early_media_unit_is_refused_with_the_remedy()
{
	use mtlgt3
	echo "$address" >/sys/bus/pci/drivers/i915/unbind
	model poke $MEDIA_VERSION $((13 << 22 | 4))
	echo "$address" >/sys/bus/pci/drivers/i915/bind
	refuses 1 "needs media C6 switched off" gputally stat -d "$address" -s Media -t 1ms
}

run_tests
