#!/bin/sh
# SPDX-License-Identifier: MIT
# Repeats and passes, markers without privilege, and the two how-tos on comparing.
# shellcheck disable=SC2016 # scripts for other shells
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh
# shellcheck source=selftests/support/workload.sh
. selftests/support/workload.sh
# shellcheck source=selftests/support/howto.sh
. selftests/support/howto.sh

# A user who may steer the model, but may not open gputally's nodes.
mkdir -p /etc && echo 'ci:x:1234:1234::/:/bin/sh' >>/etc/passwd
chmod a+rw /dev/ttyS2

# Run number N of "work" starts 10 * N threads in phase "one", and 5 in phase "two".
write_work()
{
	cat >work <<-'EOF'
	echo >>runs
	modelctl align 16384
	gputally mark one
	modelctl run 16384 vs=$((10 * $(wc -l <runs))) ps=7
	gputally mark two
	modelctl run 16384 vs=5
	[ "$(wc -l <runs)" != "${1:-}" ]
	EOF
}

test_repeats_give_the_mean_and_the_spread_live_and_recorded()
{
	write_work
	exits 0 gputally stat -r 3 -m VsThreads,PsThreads --format csv -- sh -e work
	same_as out <<-EOF
	metric,value,unit,min,max,stddev,runs
	VsThreads,25,threads,5,30,10,3
	PsThreads,7,threads,0,7,0,3
	EOF
	mv out live
	rm runs
	gputally record -r 3 -o - -- sh -e work | cat >rec
	exits 0 gputally report rec --summary -m VsThreads,PsThreads --format csv
	same_as out <live
	exits 0 gputally report rec --by marker -m VsThreads --format csv
	same_as out <<-EOF
	marker,metric,value,unit,min,max,unmeasured_ns,status,stddev,runs
	one,VsThreads,20,threads,10,30,0,valid,10,3
	two,VsThreads,5,threads,5,5,0,valid,0,3
	EOF
	exits 0 gputally report rec --run 3 --summary -m VsThreads --format csv
	equal "VsThreads 35" "$(values <out)"
	refuses 0 "rec has 3 runs, and this is the first" gputally export rec --to perfetto -o trace
	refuses 1 "has no run 4" gputally report rec --run 4

	# Cut where the third run begins, the file ends with an END record like any whole one.
	head -c $(($(wc -c <rec) - $(tr '\0\n' .. <rec | sed 's/.*GPUTALLY/GPUTALLY/' | wc -c))) rec >two
	refuses 125 "truncated after run 2 of 3" gputally diff rec two --fail-above VsThreads=5%
	cat two rec >mixed
	refuses 1 "run 3 of 3 is missing" gputally report mixed --summary
}

test_a_failed_run_ends_the_repeats_and_never_passes()
{
	write_work
	refuses 1 "run 3 did not end well" gputally stat -r 5 -m VsThreads --format json -- sh -e work 3
	equal "20 2 false" "$(jq '(.metrics[0] | .value + 0, .runs), .totals.complete' out | xargs)"
	rm runs
	refuses 1 "it ended after run 1 of 2" gputally record -r 2 -o early -- sh -e work 1
	exits 139 gputally record -o crashed -- sh -c 'sh -e work; kill -SEGV $$'
	exits 0 gputally record -o good -- sh -e work
	refuses 125 "exit status 139" gputally diff good crashed --fail-above VsThreads=5%
	refuses 125 "early, run 1: the workload failed" gputally diff good early --fail-above VsThreads=5%
	refuses 2 "-r needs a COMMAND" gputally stat -r 2 -t 1ms
}

test_the_passes_of_a_recording_are_one_result()
{
	write_work
	printf '%s\n' "gputally-catalog 1" "set Other" "chips gen12" "metric Twice" "value 2 * A[6]" >own
	set -- --catalog own -m VsThreads,Twice
	exits 0 gputally record "$@" -o old -- sh -e work
	contains err "take 2 passes"
	exits 0 gputally report old --summary --format csv
	equal "Twice 14 VsThreads 15" "$(values <out | sort | xargs)"
	exits 0 gputally record "$@" -r 2 -o new -- sh -e work
	exits 0 gputally diff old new -m Twice,PsThreads --by marker --format csv
	contains out "one,Twice,14,14,,0,,0,0"
	contains out "one,PsThreads,7,7,threads,0,,0,0"
	refuses 125 "within the noise" gputally diff old new -m Twice --fail-above VsThreads=5%
	refuses 1 "no pass has counted Thrice" gputally report old --summary -m Thrice
	exits 0 gputally stat "$@" --by marker --format csv -- sh -e work
	contains out "one,Twice,14,"
	contains out "two,VsThreads,5,"
	refuses 1 "separate runs" gputally record "$@" -t 1ms -o rec
}

test_a_workload_sets_markers_without_privilege()
{
	[ -e /proc/net/unix ] || skip "that needs CONFIG_UNIX"
	write_work
	cat >>work <<-'EOF'
	! gputally mark -d 0 device || exit
	! GPUTALLY_MARKER_SOCKET=x${GPUTALLY_MARKER_SOCKET#?} gputally mark forged || exit
	! gputally mark "$(printf %064d 0)" || exit
	echo "$GPUTALLY_MARKER_SOCKET" >stale
	modelctl run 16384 vs=1
	EOF
	exits 0 gputally record -o rec -- su ci -c 'sh -e work'
	contains err "no permission to open /dev/gputally0"
	contains err "is not this measurement's"
	contains err "of up to 63 bytes"
	exits 0 gputally report rec --by marker -m VsThreads --format csv
	equal "marker,metric,value one,VsThreads,10 two,VsThreads,6" "$(cut -d , -f 1-3 out | xargs)"
	refuses 1 "no capture to attach to" env GPUTALLY_MARKER_SOCKET="$(cat stale)" gputally mark late

	# With privilege too, a marker goes to the GPU that is measured.
	exits 0 gputally stat -d 1 --by marker -m VsThreads --format csv -- \
		sh -ec 'modelctl @1 align 16384; gputally mark second; modelctl @1 run 16384 vs=3'
	contains out second,VsThreads,3,

	# The driver's stream holds a report back until the next, so the clock must run.
	modelctl free-run 1
	exits 0 gputally stat --source drm --by marker -m VsThreads --format csv -- \
		su ci -c 'gputally mark own && modelctl run 65536 vs=9 && modelctl run 65536'
	contains out own,VsThreads,
}

# write_frame FILE PERIODS MISSES: what the lighting costs. Its cycles vary by 1% from run to run.
write_frame()
{
	mkdir -p "${1%/*}"
	cat >"$1" <<-EOF
	#!/bin/sh -e
	echo >>runs
	modelctl align 16384
	gputally mark shadows
	modelctl run 65536 busy=4096000 vs=120000
	gputally mark lighting
	modelctl run $(($2 * 16384)) busy=\$(($2 * 10240 * (98 + \$(wc -l <runs) % 3))) ps=518400 \\
		texel_quads=4000000 texel_miss_quads=$3
	EOF
	chmod -R a+rx "${1%/*}"
}

test_the_how_to_finds_why_a_frame_got_slower()
{
	write_frame old/frame 8 250000
	write_frame new/frame 12 2000000
	follow_here howto-slower-frame.rst 0
}

test_the_how_to_builds_a_gate()
{
	[ -e /proc/net/unix ] || skip "markers without privilege need CONFIG_UNIX"
	write_frame main/frame 8 250000
	write_frame patch/frame 9 250000
	printf '%s\n' "gputally mark bloom" "modelctl run 32768 busy=2048000" >>patch/frame
	follow_here howto-ci-gate.rst 0
}

run_tests
