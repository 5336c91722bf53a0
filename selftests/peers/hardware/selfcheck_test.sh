#!/bin/sh
# SPDX-License-Identifier: MIT
# The GPUs of the machine that this runs on. The module must have been loaded.
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh

test_every_gpu_passes_selfcheck()
{
	set -- /dev/gputally[0-9]*
	[ -w "$1" ] || skip "there is no GPU: this needs root, and the gputally module loaded"
	for node; do
		evidence=$(mktemp -d -t gputally-selfcheck.XXXXXX)
		gputally selfcheck -d "${node#/dev/gputally}" -o "$evidence" >out ||
			fail "$(cat out)"
		grep -q '^ok ' out || fail "nothing could be checked: $(cat out)"
		rm -r "$evidence"
	done
}

run_tests
