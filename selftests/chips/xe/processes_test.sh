#!/bin/sh
# SPDX-License-Identifier: MIT
# Telling processes apart, on the guest's first GPU that writes its own reports, beside xe or i915.
# shellcheck disable=SC2086 # $on_gpu is several options
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh
# shellcheck source=selftests/support/chips.sh
. selftests/support/chips.sh

# client NAME [video]: starts a process of that name, which keeps its contexts until it is killed.
# "sh ask NAME CONTEXT DRAW" has it run a draw.
write_helpers()
{
	cat >client <<-EOF
	ln -s "$(command -v submit)" \$1
	mkfifo \$1.in \$1.out
	./\$1 /dev/dri/$(basename "/sys/bus/pci/devices/$address"/drm/renderD*) \$2 <>\$1.in 1<>\$1.out &
	echo \$! >\$1.pid
	EOF
	# shellcheck disable=SC2016
	echo 'name=$1; shift; echo "$*" >$name.in; read -r reply <$name.out' >ask
	[ "$(model get guc)" = 0 ] || return 0

	# Without the GuC, a job is held until i915 has seen it start, or it would count as nothing.
	cat >ask <<-EOF
	name=\$1; shift
	time_so_far() { grep -h engine-render /proc/\$(cat \$name.pid)/fdinfo/* | tr -dc 0-9; }
	before=\$(time_so_far)
	modelctl @$gpu hold-jobs 1
	echo "\$*" >\$name.in
	for try in \$(seq 300); do [ "0\$(time_so_far)" -le "0\$before" ] || break; done
	modelctl @$gpu hold-jobs 0
	read -r reply <\$name.out
	EOF
}

# set_heartbeat MILLISECONDS: i915 would preempt a job that is held.
set_heartbeat()
{
	[ $driver = xe ] || echo "$1" | tee "$sysfs"/drm/card*/engine/rcs0/heartbeat_interval_ms >/dev/null
}

prepare()
{
	use "$(chips_here | xargs -n 1 | grep -v mtl | head -n 1)"
	trap end_clients EXIT
	written_metric
	on_gpu="-d $address -p 20ms -m $metric" unit=96000
	# i915 adds the CPU's time while a job is on the engine, so each must cost far more than that.
	[ "$(model get guc)" = 1 ] || on_gpu="$on_gpu -p 500ms" unit=384000000
	set_heartbeat 0
	to_script <<-EOF
	report-switches 1
	free-run 1
	draw 1 $((2 * unit)) written_quads=100
	draw 2 $((4 * unit)) written_quads=3000
	draw 3 $unit written_quads=50000
	EOF
	modelctl -f script
	write_helpers
}

# engine_ns UNITS: i915 rounds the length of a tick to whole nanoseconds, and says how.
engine_ns()
{
	if [ $driver = xe ]; then
		echo $(($1 * unit * 1000000000 / hz))
	else
		card=$(basename "$sysfs"/drm/card*)
		tick_ns=$(sed -n 's/^CS timestamp frequency: .* Hz, \([0-9]*\) ns/\1/p' \
			"/sys/kernel/debug/dri/${card#card}/i915_engine_info")
		echo $(($1 * unit * tick_ns / (hz / 19200000)))
	fi
}

end_clients()
{
	cat ./*.pid 2>/dev/null | xargs -r kill 2>/dev/null || true
	model report-switches 0
	set_heartbeat 2500
}

# rows METRIC <CSV: "process pid value status" for the clients and the rest.
rows()
{
	awk -F, -v metric="$1" '$3 == metric && $1 != "gputally" { print $1, $2, $4, $9 }' | sort
}

pid()
{
	cat "$1.pid"
}

# "early" is no part of the workload, and has run before it. "brief" exits once its engine time has
# been read. Under xe, "late" then gets the same id for its context, and outlives its parent.
record_three_processes()
{
	sh client early
	sh ask early 0 1
	cat >work <<-EOF
	set -e
	has_reading_of_brief()
	{
		gputally report run.rec --by process --format csv 2>/dev/null |
			grep -q '^brief,.*,engine_time,$(engine_ns 4),'
	}
	sh ask early 0 1
	sh client brief
	sh ask brief 0 2
	sh ask early 0 1
	for try in \$(seq 20); do ! has_reading_of_brief || break; sleep 0.5; done
	kill \$(cat brief.pid)
	sleep 3
	sh client late
	sh ask late 0 3
	EOF
	exits 0 gputally record $on_gpu -o run.rec -- \
		gputally stat $on_gpu --by process --format csv -o live -- sh work
	mv err live.err
	end_clients
	exits 0 gputally report run.rec --by process --format csv
}

test_each_process_gets_its_own_figures()
{
	prepare
	record_three_processes
	rows engine_time <out >actual
	same_as actual <<-EOF
	brief $(pid brief) $(engine_ns 4) partial
	early $(pid early) $(engine_ns 4) valid
	late $(pid late) $(engine_ns 1) valid
	EOF
	rows engine_time <live | grep -v brief >actual_live
	grep -v brief actual | same_as actual_live
	contains live.err "of other processes' work"
	contains err "early (pid $(pid early))"
	gputally report run.rec --summary --format json >summary 2>/dev/null
	contains summary "\"engine_ns\": $(engine_ns 4),"
	contains summary '"exit_status": 0,'
	contains summary "\"kernel\": \"$(uname -r)\""
	contains summary '"source": "module"'

	rows $metric <out >actual
	rows $metric <live | same_as actual
	if [ $driver != xe ]; then
		equal "unattributed  $((53200 * per_quad)) valid" "$(cat actual)"
		contains err "the counters are not split by process"
		return
	fi
	grep -qw tracefs /proc/filesystems || skip "the kernel has no tracefs"
	same_as actual <<-EOF
	brief $(pid brief) $((3000 * per_quad)) valid
	early $(pid early) $((200 * per_quad)) valid
	late $(pid late) $((50000 * per_quad)) valid
	unattributed  0 valid
	EOF
	grep -ao '"guc_id":[0-9]*' run.rec | sort | uniq -d | grep -q . || fail "no id was reused"
}

test_diff_names_a_busy_neighbour()
{
	prepare
	sh client rival
	sh ask rival 0 1
	exits 0 gputally record $on_gpu -o quiet.rec -- true
	exits 0 gputally record $on_gpu -o busy.rec -- sh ask rival 0 2
	end_clients
	exits 0 gputally diff quiet.rec busy.rec --format json
	equal "\"rival\", 0.0, $(engine_ns 4).0" \
	      "$(awk '/"(process|a_ns|b_ns)"/ { print $2 }' out | tr '\n' ' ' | sed 's/ $//')"
}

prepare_for_owners()
{
	prepare
	[ $driver = xe ] || skip "only xe names the owners of contexts"
	grep -qw tracefs /proc/filesystems || skip "the kernel has no tracefs"
}

# Most of these come and go between two readings of /proc. The source is the driver's stream.
test_short_lived_processes_are_known_by_name()
{
	prepare_for_owners
	ln -s "$(command -v submit)" flash
	exits 0 gputally stat $on_gpu --source drm --by process --format csv -- sh -c \
		"echo 0 2 | ./flash /dev/dri/$(basename "$sysfs"/drm/renderD*) >/dev/null"
	equal "flash $((3000 * per_quad))" "$(rows $metric <out | grep flash | cut -d ' ' -f 1,3)"
}

# The decoder has every id on the media GT that "early" can have on the other, and uses them first.
test_ids_of_the_media_gt_are_kept_apart()
{
	prepare_for_owners
	[ $chip = lnl ] || [ $chip = bmg ] || skip "this GPU has one GT"
	sh client decoder video
	sh client early
	# shellcheck disable=SC2016
	echo 'for context in 0 1 2 3 4 5 6 7; do sh ask decoder $context; done; sh ask early 0 1' >work
	sh work
	exits 0 gputally stat $on_gpu --by process --format csv -- sh work
	rows $metric <out >actual
	same_as actual <<-EOF
	early $(pid early) $((100 * per_quad)) valid
	unattributed  0 valid
	EOF
}

run_tests
