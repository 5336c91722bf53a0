#!/bin/sh
# SPDX-License-Identifier: MIT
# In the guest: "gputally record" and i915-perf-recorder in turn, at 150,000 reports a second.
set -eu

PATH=$PWD/build/selftests/bench:$PATH
LONGEST_NS=6667
tracing=/sys/kernel/tracing

# Each becomes its recorder. Both come to a period of 128 ticks.
ours()
{
	exec gputally record -p ${LONGEST_NS}ns -o "$1"
}

theirs()
{
	exec i915-perf-recorder -m RenderBasic -d 0 -p 0.000003 -o "$1"
}

# Of a process, and of the module's thread.
cpu_ns()
{
	for pid in "$1" $(grep -l '^gputally/' /proc/[0-9]*/comm 2>/dev/null | cut -d / -f 3); do
		cat /proc/"$pid"/task/*/schedstat
	done | awk '{ sum += $1 } END { printf "%.0f\n", sum }'
}

# "reports accesses cpu_ns system_calls" so far
counts()
{
	calls=$(cat $tracing/per_cpu/*/stats | awk '/^(entries|overrun)/ { n += $2 } END { print n }')
	echo "$(modelctl -f /tmp/questions | xargs) $(cpu_ns "$1") $calls"
}

# Time stands still, so this is over once the recorders have given up waiting for a first report.
await_start()
{
	until [ "$(modelctl get enabled)" = 1 ]; do
		sleep 0.1
	done
	sleep 1
}

# finish PID...: the recorders want time to pass after the last report that they keep.
finish()
{
	kill -INT "$@"
	pace 50
	wait "$@"
}

# "reports losses" in a file. A gap in time shows a loss that nobody announced.
inspect()
{
	gputally report "$1" --summary --format json -m GpuTime 2>/dev/null | tr -d '",' |
		awk -v longest=$LONGEST_NS '
			$1 == "intervals:" { reports = $2 + 1 }
			$1 == "losses:" { losses += $2 }
			$1 == "max:" { losses += $2 > longest }
			END { print reports, losses }'
	rm "$1"
}

# round RECORDER TRACED: appends to the recorder's log what grew while it ran steadily.
round()
{
	"$1" /tmp/one.rec >/dev/null 2>&1 &
	await_start
	pace 200
	echo $! >$tracing/set_event_pid
	echo "$2" >$tracing/events/raw_syscalls/sys_enter/enable
	before=$(counts $!)
	pace 1000
	after=$(counts $!)
	echo 0 >$tracing/events/raw_syscalls/sys_enter/enable
	finish $!
	echo "$2 $before $after $(inspect /tmp/one.rec)" >>"/tmp/$1.log"
}

# Tracing slows system calls, so the round that counts them is not timed.
summarize()
{
	awk -v name="$2" '
		{ due = $6 - $2; reports += $10; losses += $11 }
		$1 { calls = ($9 - $5) * 1000 / due }
		!$1 { ns = ($8 - $4) / due; accesses = ($7 - $3) * 1000 / due }
		END {
			printf "%-19s %8d %7d %12.0f %13.1f %9.1f\n", name, reports, losses, ns, calls,
			       accesses
		}' "/tmp/$1.log"
}

mount -t tracefs tracefs $tracing
printf 'get %s\n' reports accesses >/tmp/questions
for traced in 1 0; do
	round theirs $traced
	round ours $traced
done
printf '\n%s\n' "Delivery at 150,000 reports a second, emulated; the last two for 1,000 reports"
printf '%28s %7s %12s %13s %9s\n' reports losses "CPU ns each" "system calls" accesses
{
	summarize theirs i915-perf-recorder
	summarize ours gputally
} | awk '{ print; ns[NR] = $4 } END { printf "%.2f of its CPU time\n", ns[2] / ns[1] }'

for reader in 1 2 3 4; do
	ours /tmp/$reader.rec 2>/dev/null &
	set -- "$@" $!
done
await_start
pace 1500
finish "$@"
for reader in 1 2 3 4; do
	inspect /tmp/$reader.rec
done | awk '{ print "reader", NR, "of four:", $1, "reports,", $2, "losses" }'
