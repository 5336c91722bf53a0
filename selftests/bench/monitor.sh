#!/bin/sh
# SPDX-License-Identifier: MIT
# In the guest: what "gputally monitor" costs at its defaults, with one monitor for each GPU.
set -eu

SECONDS_TIMED=30
gpus="0 1 2 3"

# "cpu_ns wake_ups" of the processes whose pids are given, or zeros if there are none.
cost()
{
	for pid; do
		cat /proc/"$pid"/task/*/schedstat /proc/"$pid"/task/*/status
	done | awk '/^[0-9]/ { ns += $1 } /^voluntary/ { n += $2 } END { printf "%.0f %d ", ns, n }'
}

# The cost so far of GPU $1's monitor, and then of the module's thread for that GPU.
costs()
{
	cost "$(cat "/tmp/$1.pid")"
	# shellcheck disable=SC2046 # one pid, or none
	cost $(grep -lx "gputally/$1" /proc/[0-9]*/comm 2>/dev/null | cut -d / -f 3)
}

resident_kib()
{
	awk '/^VmRSS/ { print $2 }' "/proc/$1/status"
}

for gpu in $gpus; do
	echo on >"/sys/class/misc/gputally$gpu/device/power/control"
	modelctl "@$gpu" free-run 1
	gputally monitor -d "$gpu" -o "/tmp/$gpu.prom" 2>/dev/null &
	echo $! >"/tmp/$gpu.pid"
done
sleep 15
for gpu in $gpus; do costs "$gpu" >"/tmp/$gpu.costs"; done
sleep $SECONDS_TIMED
for gpu in $gpus; do costs "$gpu" >>"/tmp/$gpu.costs"; done

printf '\n%s\n' "The monitor at its defaults, at 2 ns for each instruction; its process + the module's thread"
printf '%-8s %8s %17s %17s %13s\n' "" counting "% of a core" "wake-ups a second" "resident MiB"
for gpu in $gpus; do
	echo "$(cat "/tmp/$gpu.costs") $(cat "/sys/class/misc/gputally$gpu/chip")" \
		"$(awk '/^gputally_counting/ { print $2 }' "/tmp/$gpu.prom")" \
		"$(resident_kib "$(cat "/tmp/$gpu.pid")")"
done | awk -v seconds=$SECONDS_TIMED '{
	printf "%-8s %8s %9.3f + %5.3f %10.1f + %4.1f %13.1f\n", $9, $10 ? "yes" : "no",
	       ($5 - $1) / seconds / 1e7, ($7 - $3) / seconds / 1e7, ($6 - $2) / seconds,
	       ($8 - $4) / seconds, $11 / 1024
}'
# shellcheck disable=SC2046
kill $(cat /tmp/?.pid)
wait

ip link set lo up
gputally monitor -o /tmp/all.prom --listen 9435 2>/dev/null &
until [ -e /tmp/all.prom ]; do sleep 1; done
wget -qO /dev/null http://127.0.0.1:9435/metrics
resident_kib $! | awk '{ printf "one monitor for all four, with --listen: %.1f MiB\n", $1 / 1024 }'
kill $!
wait
