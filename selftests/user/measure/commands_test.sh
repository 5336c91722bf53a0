#!/bin/sh
# SPDX-License-Identifier: MIT
# The commands and the examples, on the real module.
# shellcheck disable=SC2086 # $workload is a command with arguments
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh
# shellcheck source=selftests/support/workload.sh
. selftests/support/workload.sh

echo 'nobody:x:65534:65534::/:/bin/sh' >/tmp/passwd
mkdir -p /etc && mv /tmp/passwd /etc

test_stat_gives_the_workloads_values()
{
	measures_basic 0
	equal "metric,value,unit,min,max" "$(head -n 1 out)"
	contains out "GpuBusy,75,percent,50,100"
	contains out "EuThreadOccupancy,50,percent,25,87.5"
	equal "" "$(cat err)"
}

test_a_script_sets_markers_in_a_running_record()
{
	refuses 1 "there is no capture to attach to" gputally mark early
	cat >phases <<-'EOF'
	modelctl align 16384
	modelctl run 16384 vs=1
	gputally mark '=load, "x"'
	modelctl run 32768 vs=20
	gputally mark draw
	modelctl run 16384 vs=300
	gputally mark '=load, "x"'
	modelctl run 16384 vs=4000
	! gputally mark "$(printf 'a\tb')"
	EOF
	exits 0 gputally record -o rec -- sh -e phases
	contains err "one line of UTF-8 text"
	exits 0 gputally report rec --by marker -m VsThreads --format csv
	same_as out <<-'EOF'
	marker,metric,value,unit,min,max,unmeasured_ns,status
	"'=load, ""x""",VsThreads,4020,threads,10,4000,0,valid
	draw,VsThreads,300,threads,300,300,0,valid
	unmarked,VsThreads,1,threads,1,1,0,valid
	EOF
	exits 0 gputally explain VsThreads rec --format csv
	contains out "counter,A[1],4321,"
}

test_rocket_lake_and_alder_lake_under_a_lease()
{
	measures_basic 1
	measures_basic 2
}

test_device_by_index_address_or_drm_node()
{
	for name in 1 /dev/gputally1 0000:00:03.0 00:03.0 /dev/dri/renderD129 card1; do
		exits 0 gputally stat -d $name -- modelctl @1 run 65536
		contains out "Basic on rkl"
	done
	refuses 1 "there is no /dev/gputally7" gputally stat -d 7
	refuses 1 "supports no GPU at 00:1f.0" gputally stat -d 00:1f.0
	refuses 1 "not an index, a PCI address or a DRM node" gputally stat -d /dev/null
}

test_metrics_by_name()
{
	exits 0 gputally stat -m vsthreads -m "GpuBusy, EuStall" --format csv -- $workload
	equal "VsThreads 120000 GpuBusy 75 EuStall 15" "$(values <out | xargs)"
	refuses 1 "did you mean GpuBusy?" gputally stat -m GpuBuzy
	refuses 1 "did you mean Basic?" gputally stat -s Basik
}

test_intervals_cover_a_command_from_edge_to_edge()
{
	# All the work falls into single ticks, right at the command's start and end.
	modelctl free-run 1
	exits 0 gputally stat -p 300ms -m VsThreads --format csv -- modelctl run 1 vs=777
	contains out "VsThreads,777,"
	contains err "sampling every 218.453 ms"

	exits 0 gputally stat -t 20ms -m GpuBusy --format csv
	contains out "GpuBusy,0,"
	exits 0 gputally stat -t 20ms -- sleep 1000
	refuses 1 "No space left" gputally record -t 20ms -o /dev/full -- sleep 1000
}

test_results_can_be_kept_apart_from_the_commands_output()
{
	exits 0 gputally stat -m GpuBusy --format csv -o results -- sh -c "echo noise; $workload"
	equal "noise GpuBusy 75" "$(cat out) $(values <results)"
}

test_exit_status_is_the_commands()
{
	exits 7 gputally stat -- sh -c "$workload; exit 7"
	contains out "GpuBusy"
	exits 137 gputally stat -- sh -c "$workload; kill -9 \$\$"
	refuses 1 "cannot run no-such-program" gputally stat -- no-such-program
	refuses 1 "nothing was measured" gputally stat -- true
}

test_interrupt_still_prints_and_a_second_reader_shares()
{
	gputally stat --format csv >first &
	eventually capturing
	exits 0 gputally list
	contains out "process $! captures Basic every 853.333 us"
	refuses 1 "process $! is capturing with another set, period or mode" gputally stat -p 10ms
	measures_basic 0
	kill -INT $!
	wait $!
	same_as first <out
}

test_hangup_ends_a_measurement_unless_it_is_ignored()
{
	exits 129 gputally stat -- sh -c "$workload; kill -HUP \$PPID; exec sleep 1000"
	contains out "256 ms in 300 intervals"

	trap '' HUP
	exits 0 gputally stat -m GpuBusy --format csv -- sh -c "kill -HUP \$PPID; sleep 1; $workload"
	equal "GpuBusy 75" "$(values <out)"
}

test_refused_while_i915_perf_captures()
{
	i915-perf-recorder -m RenderBasic -d 0 -o igt.record >/dev/null &
	eventually capturing
	modelctl state >before
	refuses 1 "another program has the OA unit open through i915-perf" gputally stat -t 1ms
	modelctl state | same_as before
	kill -INT $!
	wait $!
	measures_basic 0
}

test_list_says_why_a_metric_is_missing()
{
	cat >own <<-'EOF'
	gputally-catalog 1
	set Here
	chips gen12
	metric OwnSeventh
	when $SubsliceMask & 0x40
	value B[6]
	set Elsewhere
	chips hsw
	metric OwnOld
	value A[1]
	EOF
	gputally stat -- $workload >/dev/null	# reads the fuses
	refuses 0 "--all shows those that this GPU lacks" gputally list 'Own*' --catalog own
	exits 0 gputally list 'Own*' --catalog own --all --format csv
	same_as out <<-'EOF'
	set,metric,unit,title,absent
	Here,OwnSeventh,,,needs $SubsliceMask & 0x40
	Elsewhere,OwnOld,,,the set is for hsw
	EOF
}

test_register_outside_the_allow_list_is_named()
{
	printf 'gputally-catalog 1\nset Bad\nchips gen12\nmetric M\nvalue 1\nregisters flex\n0xa188 0x1\n' >bad
	writes=$(modelctl get perf_writes)
	refuses 1 "register 0xa188 is not on this GPU's flex allow-list" \
		gputally stat --catalog bad -s Bad
	equal "$writes" "$(modelctl get perf_writes)"
}

test_listing_needs_no_privilege_but_measuring_does()
{
	exits 0 su nobody -c "$top/build/gputally list"
	contains out "0000:00:03.0  8086:4c8a  rkl"
	contains out "GpuBusy"
	refuses 1 "no permission to open /dev/gputally0" su nobody -c "$top/build/gputally stat"
	gputally record -m GpuBusy -o rec -- $workload
	exits 0 su nobody -c "$top/build/gputally report rec --summary --format csv"
	equal "GpuBusy 75" "$(values <out)"
}

test_failed_record_destroys_nothing()
{
	echo precious >old
	exits 1 gputally record -o old -- no-such-program
	exits 1 gputally record -o old -s NoSuchSet
	exits 1 gputally record -o old --owner
	exits 1 gputally record -o new -- no-such-program
	equal precious "$(cat old)"
	[ ! -e new ] || fail "an empty recording was left"
	refuses 1 "No space left on device" gputally record -o /dev/full -- $workload
}

test_no_workload_runs_for_an_output_that_cannot_be_written()
{
	mkdir full
	mount -t tmpfs -o size=4k none full
	head -c 4096 /dev/zero >full/filler
	for command in record stat "stat --format prometheus"; do
		refuses 1 "No such file" gputally $command -o nowhere/file -- touch ran
		refuses 1 "Is a directory" gputally $command -o full -- touch ran
		refuses 1 "No space left" gputally $command -o full/file -- touch ran
		refuses 1 "No space left" gputally $command -o /dev/full -- touch ran
	done
	equal filler "$(ls full)"
	umount full
	[ ! -e ran ] || fail "the workload ran"
}

test_no_measurement_overwrites_its_catalog_or_its_workload()
{
	printf 'gputally-catalog 1\nset Own\nchips gen12\nmetric M\nvalue 1\n' >own
	printf '#!/bin/sh\n' >work
	chmod +x work
	cat own work >before
	for command in record stat "stat --format prometheus"; do
		refuses 2 "own is both the input" gputally $command --catalog own -o own -- ./work
		refuses 2 "work is both the input" gputally $command -o work -- ./work
	done
	cat own work | same_as before
}

test_a_failed_stat_leaves_no_healthy_file_for_prometheus()
{
	failed='gputally_complete{gpu="0000:00:02.0",chip="tglgt2",set="Basic",pass="1"} 0'
	stat="gputally stat --format prometheus -o gpu.prom"

	exits 3 $stat -- sh -c "$workload; exit 3"
	contains gpu.prom "$failed"
	rm gpu.prom
	exits 1 $stat -- no-such-program
	equal "$failed" "$(grep -v '^#' gpu.prom)"
	rm gpu.prom
	exits 1 gputally record -o rec -- $stat -p 10ms -t 1ms
	contains err "is capturing with another set"
	equal "$failed" "$(grep -v '^#' gpu.prom)"
}

# has_the_start_of_the_workload FILE: a few of the 1,000 intervals, and right ones.
has_the_start_of_the_workload()
{
	refuses 0 "the recording is truncated" gputally report "$1" -m GpuBusy --format csv
	awk -F, 'NR > 1 && ($3 || $4 != 50) { exit 1 } END { exit NR < 20 || NR > 100 }' out ||
		fail "$(cat out)"
}

test_record_that_cannot_write_fails_and_leaves_what_it_wrote()
{
	printf 'align 16384\nrun 16384000 busy=512000000\n' >half-busy
	record="gputally record -m GpuBusy -o" work="modelctl -f half-busy"

	mkdir disk
	mount -t tmpfs -o size=24k none disk
	refuses 1 "No space left on device" $record disk/rec -- $work
	mv disk/rec full
	umount disk
	has_the_start_of_the_workload full

	refuses 1 "File too large" sh -c "ulimit -f 48; exec $record limited -- $work"
	has_the_start_of_the_workload limited

	# More than a pipe holds, so some is still to be written when the reader has gone.
	mkfifo pipe
	head -c 24576 pipe >piped &
	refuses 1 "Broken pipe" $record pipe -- $work
	wait
	has_the_start_of_the_workload piped
}

test_killed_record_leaves_what_it_wrote()
{
	gputally record -m GpuBusy -o rec &
	eventually test -s rec
	modelctl align 16384
	modelctl run 819200 busy=25600000
	eventually sh -c 'gputally report rec --format csv | grep -c ,50$ | grep -qx 50'
	kill -KILL $!
	exits 137 wait $!
	refuses 0 "the recording is truncated" gputally report rec --format csv
	equal 50 "$(grep -c ,50$ out)"
}

test_record_through_a_pipe()
{
	gputally record -m GpuBusy -o - -- sh -c "echo noise; $workload" |
		gputally report - --summary --format csv >out
	equal "GpuBusy 75" "$(values <out)"
}

# The pipe's reader begins only once the capture has ended, which it must do by itself.
test_stalled_pipe_does_not_prolong_a_recording()
{
	printf 'align 16384\nrun 16384000 busy=512000000\n' >half-busy
	gputally record -m GpuBusy -o - -- sh -c 'modelctl -f half-busy; : >worked' | {
		eventually test -e worked
		eventually sh -c '! gputally mark "" 2>/dev/null'
		cat >rec
	}
	exits 0 gputally report rec --format csv
	equal 1000 "$(grep -c ,50$ out)"
}

# 2,000 periods are more than the second across which the counters can be followed.
test_markers_that_a_full_ring_missed_and_unmeasured_time_are_told()
{
	cat >phases <<-'EOF'
	modelctl align 16384
	gputally mark load
	modelctl run 16384 vs=1
	kill -STOP $PPID
	modelctl run 32768000
	for n in $(seq 25); do
		gputally mark filler || :
	done
	modelctl run 16384 vs=20
	! gputally mark draw
	modelctl run 16384 vs=300
	kill -CONT $PPID
	until gputally report rec --by marker 2>/dev/null | grep -q '^draw'; do
		modelctl run 16384
	done
	modelctl run 16384 vs=4000
	EOF
	exits 0 gputally record -o rec --ring-size 64K -- sh -e phases
	contains err "are unmeasured"
	exits 0 gputally report rec --by marker -m VsThreads --format csv
	contains err "markers were missed"
	equal "load,1,partial filler,,uncertain draw,4000,partial" \
		"$(sed 1d out | grep -v ^unmarked | cut -d, -f1,3,8 | xargs)"
}

test_unbind_ends_a_recording_with_its_reason()
{
	refuses 1 "the GPU's driver was unbound" gputally record -d 2 -o file -- sh -c \
		"modelctl @2 run 65536; echo 0000:00:04.0 >/sys/bus/pci/drivers/i915/unbind"
	refuses 0 "the GPU's driver was unbound" gputally report file --format csv
	equal 4 "$(wc -l <out)"
}

# replay_host.sh carries on from here.
test_record_beside_a_live_stat()
{
	exits 0 gputally record -o /out/Basic.rec -- \
		gputally stat --format csv -o /out/Basic.csv -- $workload
	contains err "wrote 301 samples"
}

test_examples()
{
	modelctl free-run 1
	exits 0 "$top/build/examples/raw-ioctl" /dev/gputally0 /dev/dri/renderD128
	equal "10 1200 MHz" "$(uniq -c out | xargs)"
	exits 0 "$top/build/examples/library" "modelctl run 100 vs=4321"
	equal "GpuBusy 0.00 VsThreads 4321 lost 0" "$(xargs <out)"
}

run_tests
