#!/bin/sh
# SPDX-License-Identifier: MIT
# The monitor on GPUs of both vendors: its counters, how it gives way, and what it lives through.
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh
# shellcheck source=selftests/support/monitor.sh
. selftests/support/monitor.sh

INTEL=0 MI100=1 NAVI=2

after_test()
{
	cat "$folder/monitor.err" 2>/dev/null
	echo 0 >/sys/module/gputally/parameters/amd_banked
	printf '%s\n' "@$INTEL free-run 0" "@$MI100 window 0" >"$folder/tidy"
	printf '@%s get violations\n' $INTEL $MI100 $NAVI >>"$folder/tidy"
	equal 0 "$(modelctl -f "$folder/tidy" | sort -u)"
}

uptime()
{
	cut -d ' ' -f 1 /proc/uptime
}

start_on_awake_gpus()
{
	keep_gpus_awake
	start_monitor "$@"
}

# counts_work: on the chosen GPU, to the cycle.
counts_work()
{
	if [ "$gpu" = $INTEL ]; then prime_intel; else await_counting; await_intervals; fi
	cycles=$(value core_cycles_total) busy=$(value busy_cycles_total)
	if [ "$gpu" = $INTEL ]; then intel_work; else model run 163840000 GRBM:2=122880000; fi
	await_intervals
	equal $((cycles + 163840000)) "$(value core_cycles_total)"
	near 122880000 "$(value busy_cycles_total) - $busy"
}

test_counters_give_the_workload_under_one_name_for_both_vendors()
{
	start_on_awake_gpus
	on $INTEL
	counts_work
	near "2621440 / 19200000 * 0.75" "$(value busy_seconds_total)"
	near "2621440 / 19200000 * 0.625" "$(value shader_busy_seconds_total)"
	near "2621440 / 19200000 * 0.125" "$(value shader_stalled_seconds_total)"
	is 1 gpu_info 'pci_id="8086:9a49",driver="i915",chip="tglgt2"'
	is 1200000000 clock_hertz 'clock="core"'
	is "" memory_read_bytes_total

	on $MI100
	counts_work
	is "" shader_stalled_seconds_total
	is $((32 << 20)) memory_size_bytes 'region="vram"'

	stop_monitor
	is 0 monitor_running
	is "" memory_size_bytes 'region="vram"'
}

test_gives_way_to_record_comes_back_and_books_all_the_time()
{
	modelctl @$INTEL free-run 1
	keep_gpus_awake
	before_start=$(uptime)
	start_monitor
	after_start=$(uptime)

	for slot in $INTEL $MI100; do
		on "$slot"
		await_counting
		eventually exceeds 0 time_seconds_total 'state="measured"'
		rm -f finished
		gputally record -d "$address" -m GpuBusy -p 100ms -o taken.rec -- \
			sh -c 'until [ -e finished ]; do sleep 0.2; done' &
		eventually is 0 counting
		await_intervals
		measured=$(value time_seconds_total 'state="measured"')
		await_intervals
		is "$measured" time_seconds_total 'state="measured"'
		exceeds 0 time_seconds_total 'state="yielded",cause="program"'
		: >finished
		wait $!
		eventually exceeds "$measured" time_seconds_total 'state="measured"'
	done

	before_stop=$(uptime)
	stop_monitor
	after_stop=$(uptime)
	for slot in $INTEL $MI100 $NAVI; do
		on "$slot"
		sum=$(awk "/^gputally_time_seconds_total.gpu=.$address/"' { sum += $2 }
			   END { printf "%f", sum }' monitor.prom)
		echo "$address: $sum s, from $before_start or $after_start to $before_stop or $after_stop"
		is_true "$sum > $before_stop - $after_start - 0.02"
		is_true "$sum < $after_stop - $before_start + 0.02"
	done
	no_counter_went_backwards
}

test_a_gpu_that_needs_pinned_clocks_gets_the_drivers_figures_alone()
{
	on $NAVI
	accesses=$(model get accesses)
	start_on_awake_gpus
	await_intervals
	is 0 counting
	is "" busy_seconds_total
	is $((32 << 20)) memory_size_bytes 'region="vram"'
	exceeds 0 time_seconds_total 'state="lost",cause="unavailable"'
	grep "^gputally_counters_unavailable{gpu=\"$address\"" monitor.prom | grep "clocks pinned"
	equal 1 "$(grep -c "clocks pinned" monitor.err)"
	equal auto "$(cat "$device/power_dpm_force_performance_level")"
	equal "$accesses" "$(model get accesses)"
}

is_suspended()
{
	[ "$(cat "$device/power/runtime_status")" = suspended ]
}

# The drivers' delay is longer than the interval, so a touch in each interval would never let it end.
test_idle_gpus_fall_asleep_and_stay_asleep()
{
	start_on_awake_gpus --clients process
	for slot in $INTEL $MI100 $NAVI; do
		on "$slot"
		echo 1000 >"$device/power/autosuspend_delay_ms"
		echo auto >"$device/power/control"
	done
	for slot in $INTEL $MI100 $NAVI; do
		on "$slot"
		eventually is_suspended
	done
	cat /sys/class/misc/gputally*/device/power/runtime_active_time >active
	await_intervals 5
	cat /sys/class/misc/gputally*/device/power/runtime_active_time | same_as active

	on $MI100
	exceeds 0 time_seconds_total 'state="asleep",cause="gpu"'
	is "" memory_size_bytes 'region="vram"'
	keep_gpus_awake
	counts_work
}

# In a round, the monitor attends to each GPU once.
# is_between_rounds PID: the monitor is waiting in ppoll(), which is system call 271.
is_between_rounds()
{
	read -r call _ <"/proc/$1/syscall" && [ "$call" = 271 ]
}

# stop_between_rounds PID: stops the monitor, or fails and leaves the monitor running. The first
# check is for slow machines. There each stop makes the next round overdue, so a monitor that was
# stopped at random moments would never get to wait.
stop_between_rounds()
{
	is_between_rounds "$1" || return
	kill -STOP "$1"
	eventually grep -q '^State:.T' "/proc/$1/status"
	is_between_rounds "$1" || ! kill -CONT "$1"
}

test_a_busy_gpu_is_not_given_up()
{
	on $INTEL
	keep_gpus_awake
	gputally monitor -d "$address" --interval 500ms >texts 2>/dev/null &
	eventually grep -q "^gputally_counting{gpu=\"$address\"} 1" texts
	eventually stop_between_rounds $!
	echo auto >"$device/power/control"
	model run 600000
	intel_work
	sleep 0.5
	kill -CONT $!
	eventually grep -q "^gputally_counting{gpu=\"$address\"} 0" texts
	# The text that first shows the work must say that the monitor is still counting.
	grep -E "^gputally_(counting|busy_cycles_total).gpu=.$address" texts |
		awk '/counting/ { counting = $2 } /busy/ && $2 > 0 { print counting; exit }' >first
	equal 1 "$(cat first)"
}

test_duty_leaves_gaps_in_which_no_stream_is_open()
{
	on $MI100
	start_on_awake_gpus --interval 1h --duty 0.01%
	is 1 counting
	eventually grep -qx 0 /sys/module/gputally/refcnt
	stop_monitor
	exceeds 0 time_seconds_total 'state="yielded",cause="duty"'

	rm monitor.prom
	start_monitor --duty 50% -d "$address"
	equal 1 "$(grep -c ^gputally_gpu_info monitor.prom)"
	eventually exceeds 0.5 time_seconds_total 'state="measured"'
	eventually exceeds 0.5 time_seconds_total 'state="yielded",cause="duty"'
}

test_duty_leaves_gaps_even_if_the_work_of_an_interval_outlasts_the_interval()
{
	on $MI100
	start_on_awake_gpus --interval 1us --duty 50% -d "$address"
	eventually exceeds 0 time_seconds_total 'state="measured"'
	eventually exceeds 0 time_seconds_total 'state="yielded",cause="duty"'
}

test_lasts_through_reset_suspend_unbind_and_removal()
{
	start_on_awake_gpus
	on $INTEL
	counts_work
	model reset
	eventually grep -q "$address.*the GPU was reset" monitor.err
	await_intervals
	counts_work
	on $MI100
	counts_work

	echo devices >/sys/power/pm_test
	echo freeze >/sys/power/state
	await_intervals
	counts_work
	exceeds 0 time_seconds_total 'state="asleep",cause="system"'

	on $INTEL
	counts_work
	echo "$address" >/sys/bus/pci/drivers/i915/unbind
	eventually is 1 gpu_info 'pci_id="8086:9a49",driver="",chip="tglgt2"'
	is 0 counting
	echo 1 >"$device/remove"
	eventually is "" counting
	echo 1 >/sys/bus/pci/rescan
	keep_gpus_awake
	counts_work
	near "4 * 122880000" "$(value busy_cycles_total)"
	no_counter_went_backwards
}

# Each of the 32 slices of the cache reads 1,000 lines of 64 bytes, and writes 500.
test_traffic_on_amd()
{
	on $MI100
	start_on_awake_gpus --traffic
	await_counting
	contains monitor.err "$address: memory traffic is not counted: write 1 to"
	stop_monitor

	echo 1 >/sys/module/gputally/parameters/amd_banked
	rm monitor.prom
	start_monitor --traffic --interval 2s
	await_counting
	model window 1
	model run 1000000 GRBM:2=1000 SQ:26=1 TCC:38=1000 TCC:26=500 TCC:27=500
	eventually is $((32 * 64 * 1000)) memory_read_bytes_total
	is $((32 * 64 * 500)) memory_written_bytes_total
}

# Intel's RenderBasic has 64 bytes for each count: of C2 to C5 as reads, and of C0 and C1 as writes.
test_traffic_on_intel()
{
	need_vendor_data
	on $INTEL
	start_on_awake_gpus --traffic --catalog "$VENDOR_DATA/intel/i915/oa-tglgt2.xml"
	prime_intel
	model wire-loaded
	intel_work c0=1000 c1=2000 c2=10000 c3=20000 c4=30000 c5=40000
	eventually is $((64 * 100000)) memory_read_bytes_total
	is $((64 * 3000)) memory_written_bytes_total
}

test_clients_by_name_and_by_cgroup()
{
	on $MI100
	set -- "$device"/drm/renderD*
	node=/dev/dri/${1##*/}
	mkdir cgroups
	mount -t cgroup2 none cgroups
	mkdir "cgroups/job 7"
	for by in process cgroup; do
		rm -f monitor.prom finished
		start_on_awake_gpus --clients $by
		sh -c 'echo $$ >"cgroups/job 7/cgroup.procs"; exec "$@"' sh amdwork "$node" \
			'dispatch 1 1000' 'sh until [ -e finished ]; do sleep 0.2; done' &
		[ $by = process ] && client=amdwork || client="/job 7"
		eventually exceeds 0 client_engine_seconds_total "client=\"$client\",engine=\"compute\""
		exceeds 0 client_resident_bytes "client=\"$client\",region=\"gtt\""
		: >finished
		wait $!
		await_intervals
		exceeds 0 client_engine_seconds_total "client=\"$client\",engine=\"compute\""
		is "" client_resident_bytes "client=\"$client\",region=\"gtt\""
		stop_monitor
	done
	rmdir "cgroups/job 7"
	umount cgroups
}

# fake_client PID NAME FDINFO_LINE...: a client of the chosen GPU, in the made-up folder "proc".
fake_client()
{
	[ -d "proc/$1" ] || { mkdir -p "proc/$1/fd" "proc/$1/fdinfo"; ln -s "$node" "proc/$1/fd/3"; }
	printf '%s (%s) S 1 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 1\n' "$1" "$2" >"proc/$1/stat"
	pid=$1
	shift 2
	printf '%s\n' "drm-client-id: $pid" "drm-pdev: $address" "$@" >fdinfo
	mv fdinfo "proc/$pid/fdinfo/3"
}

test_clients_add_up_by_name_and_their_number_is_bounded()
{
	on $NAVI
	set -- "$device"/drm/renderD*
	node=/dev/dri/${1##*/} name='a"b) \c'
	game='client="a\"b) \\c",engine="gfx"'
	fake_client 9001 "$name" "drm-engine-gfx: 5000000000 ns"
	fake_client 9002 "$name" "drm-engine-gfx: 1000000000 ns"
	keep_gpus_awake
	unshare -m sh -c 'mount --bind proc /proc && exec "$@"' sh \
		gputally monitor -d "$address" -o monitor.prom --interval 300ms --clients process &
	eventually test -e monitor.prom
	is 0 client_engine_seconds_total "$game"

	fake_client 9001 "$name" "drm-engine-gfx: 5030000000 ns"
	fake_client 9002 "$name" "drm-engine-gfx: 1004000000 ns"
	eventually is 0.034 client_engine_seconds_total "$game"
	# A value that steps back and recovers, and a client that goes, change nothing.
	fake_client 9001 "$name" "drm-engine-gfx: 5020000000 ns"
	rm -r proc/9002
	await_intervals
	fake_client 9001 "$name" "drm-engine-gfx: 5031000000 ns"
	eventually is 0.035 client_engine_seconds_total "$game"

	# xe gives ticks, whose length is known only once its clock has been seen to run.
	fake_client 9001 "$name" "drm-cycles-rcs: 1000" "drm-total-cycles-rcs: 5000"
	await_intervals
	is "" client_engine_seconds_total "${game%,*},engine=\"rcs\""
	fake_client 9001 "$name" "drm-cycles-rcs: 1500" "drm-total-cycles-rcs: 7000"
	eventually exceeds 0 client_engine_seconds_total "${game%,*},engine=\"rcs\""

	for number in $(seq 100 169); do
		fake_client "9$number" "name$number" "drm-resident-vram: 1 KiB"
	done
	eventually is $((7 * 1024)) client_resident_bytes 'client="(other)",region="vram"'
	equal 64 "$(grep -c ^gputally_client_resident_bytes monitor.prom)"
}

run_tests
