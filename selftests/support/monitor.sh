# SPDX-License-Identifier: MIT
# shellcheck shell=sh
# shellcheck disable=SC2034 # for the tests
#
# For tests of "gputally monitor". Source it after tap.sh. A series is named as in the monitor's
# text, without "gputally_" and without the label "gpu": that is $address.

# start_monitor [OPTION...]: sets $monitor to its pid.
start_monitor()
{
	gputally monitor -o monitor.prom --interval 300ms "$@" 2>monitor.err &
	monitor=$!
	eventually test -e monitor.prom
}

stop_monitor()
{
	kill "$monitor"
	wait "$monitor"
}

# value NAME [LABELS]: prints nothing if the series is absent. Each text is kept in "history".
value()
{
	tee -a history <monitor.prom | WANTED="gputally_$1{gpu=\"${address:-}\"${2:+,$2}}" BARE="gputally_$1" \
		awk '{ name = $0; sub(/ [^ ]*$/, "", name) }
		     name == ENVIRON["WANTED"] || name == ENVIRON["BARE"] { print $NF }'
}

# is_true EXPRESSION: of numbers, for awk.
is_true()
{
	awk "BEGIN { exit !($1) }"
}

# is VALUE NAME [LABELS]
is()
{
	[ "$1" = "$(value "$2" "${3:-}")" ]
}

# exceeds VALUE NAME [LABELS]
exceeds()
{
	is_true "$(value "$2" "${3:-}") + 0 > $1"
}

# near EXPECTED ACTUAL: both are expressions, and may differ by one part in a million.
near()
{
	is_true "$2 >= ($1) * 0.999999 && $2 <= ($1) * 1.000001" || fail "expected $1, got $2"
}

# await_intervals [COUNT]: by default two, of which one lies wholly after this call.
await_intervals()
{
	eventually exceeds $(($(value monitor_intervals_total) + ${1:-2} - 1)) monitor_intervals_total
}

# memory_stays_level INTERVALS [COMMAND...]: runs COMMAND after each thousand of them. The top of
# the heap moves up and down by some 50 KiB as streams are opened. Start the monitor with
# MALLOC_TOP_PAD_=0, or the heap grows in steps of 128 KiB.
memory_stays_level()
{
	thousands=$(($1 / 1000))
	shift
	for round in $(seq 0 $thousands); do
		await_intervals 1000
		"$@" >/dev/null
		: >history
		kib=$(awk '/^VmData/ { print $2 }' "/proc/$monitor/status")
		[ "$round" != 0 ] || at_first=$kib
	done
	[ "$kib" -le $((at_first + 96)) ] || fail "its data grew from $at_first to $kib KiB"
	set -- "/proc/$monitor/fd"/*
	[ $# -le 32 ] || fail "it has $# files open"
}

no_counter_went_backwards()
{
	awk '/^gputally_[a-z_]*_total/ {
		name = $0
		sub(/ [^ ]*$/, "", name)
		if ($NF + 0 < last[name])
			print name, "went from", last[name], "to", $NF
		last[name] = $NF + 0
	}' history >backwards
	equal "" "$(cat backwards)"
}

# The rest is for guests. "on N" chooses the GPU in the guest's Nth slot.
on()
{
	gpu=$1 address=0000:00:0$(($1 + 2)).0
	device=/sys/bus/pci/devices/$address
}

model()
{
	modelctl "@$gpu" "$@"
}

keep_gpus_awake()
{
	for misc in /sys/class/misc/gputally*; do
		echo on >"$misc/device/power/control"
	done
}

await_counting()
{
	eventually is 1 counting
}

# A Tiger Lake's time stands still, so it needs a push to its first sample, and one beyond it.
# With an interval of 300 ms to 540 ms, its period is 262,144 ticks.
prime_intel()
{
	await_counting
	model run 600000
	model align 262144
	await_intervals
}

# Ten periods of a Tiger Lake: 163,840,000 clocks, of which 75% are busy. Its 96 EUs are active
# for a half of them, and stalled for an eighth.
intel_work()
{
	model run 2621440 busy=122880000 eu_active=7864320000 eu_stalled=1966080000 "$@"
}
