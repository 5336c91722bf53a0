#!/bin/sh
# SPDX-License-Identifier: MIT
# In the guest: the register accesses of one sample, beside the least that its counters need.
set -eu

# "accesses latches" of a whole run
cost()
{
	printf "@$1 get %s\n" accesses latches >/tmp/questions
	before=$(modelctl -f /tmp/questions | xargs)
	gputally stat -d "$1" -p 20ms -t "$3" -m "$2" >/dev/null 2>&1
	echo "$before $(modelctl -f /tmp/questions | xargs)" | awk '{ print $3 - $1, $4 - $2 }'
}

# A write latches all. Each counter is two words. Each unit needs a write of the index, and
# one more puts that back; units of different blocks that have the same index share theirs.
least()
{
	for event in $(echo "$2" | tr , ' '); do
		modelctl "@$1" instances "${event%:*}" | xargs -n 1 echo "${event%:*}"
	done | awk '
		$1 != "GRBM" && !seen[$2]++ { units++ }
		END { print NR, 1 + 2 * NR + (units ? units + 1 : 0) }'
}

# measure GPU NAME EVENTS: starting and stopping cost two runs the same, and so drop out.
measure()
{
	echo "$(least "$1" "$3") $(cost "$1" "$3" 50ms) $(cost "$1" "$3" 2s)" |
		awk -v chip="$2" -v events="$3" '{
			each = ($5 - $3) / ($6 - $4)
			printf "%-7s %-32s %8d %9.0f %6d %6.2f\n", chip, events, $1, each, $2, each / $2
		}'
}

echo 1 >/sys/module/gputally/parameters/amd_banked
printf '\n%s\n' "AMD: register accesses for each sample"
printf '%-40s %8s %9s %6s %6s\n' "" counters accesses least ratio
measure 0 vega10 GRBM:0,GRBM:2
measure 0 vega10 GRBM:0,TCC:1,TCC:2
measure 0 vega10 GRBM:0,TA:15
measure 1 mi200 GRBM:0,TA:15,TD:1,TCC:1,TCC:2
echo "the longest hold of the other CPUs: $(($(modelctl @1 get longest_borrow) + 2)) accesses"
