#!/bin/sh
# SPDX-License-Identifier: MIT
# Installed under the name of each test, in its suite's folder, where run_kselftest.sh runs it.

KSFT_SKIP=4

skip()
{
	echo "1..0 # SKIP $1"
	exit $KSFT_SKIP
}

suite=${PWD##*/}
cd ../files || exit
folder=$(find selftests -mindepth 2 -maxdepth 2 -type d -name "$suite")
test=$folder/${0##*/}
[ -e "$test" ] || test=build/$test

# Such a test unbinds and resets the GPU, and writes to a serial port. So it goes by the
# rig's own word, and not by PCI ids, which a real GPU has too.
if ls "$folder"/guest* >/dev/null 2>&1; then
	grep -qE " gputally_suite=$suite( |\$)" /proc/cmdline ||
		skip "it needs the modelled GPUs of \"vm.sh -s $suite\" or \"vng.sh -s $suite\""
	chosen=$(grep '^tests ' "$folder/guest${GUEST:+.$GUEST}")
	[ -z "$chosen" ] || echo "$chosen" | grep -qwF "${0##*/}" ||
		skip "it is for another of the suite's guests"
fi

log=$(mktemp)
trap 'rm -f "$log" "$log.status"' EXIT
{ PATH=$PWD/build/selftests/rig:$PATH "$test"; echo $? >"$log.status"; } | tee "$log"
read -r status <"$log.status"
# The kernel's helpers exit with 0 even if every case was skipped.
[ "$status" != 0 ] || grep '^ok ' "$log" | grep -qv '# SKIP' || status=$KSFT_SKIP
exit "$status"
