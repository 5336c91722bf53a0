#!/bin/sh
# SPDX-License-Identifier: MIT
# top, doctor, selfcheck, the output for Prometheus, and the how-to on bisecting.
# shellcheck disable=SC2086 # $workload is a command with arguments
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh
# shellcheck source=selftests/support/workload.sh
. selftests/support/workload.sh

mkdir -p /dev/pts && mount -t devpts devpts /dev/pts
echo 0000:00:04.0 >/sys/bus/pci/drivers_probe	# another test may have unbound it
export LC_ALL=C.UTF-8

screen_has()
{
	tmux capture-pane -p >screen && grep -Eq "$1" screen
}

# tmux tells the program of a new size only after a while.
drawn_in_five_lines()
{
	screen_has . && cut -c 1-7 screen | xargs | grep -qx '0000:00 GpuTime GpuCore AvgGpuC The las'
}

after_test()
{
	tmux kill-server 2>/dev/null
	stop_and_check_model
}

# Half of the clocks are busy, for as long as it takes.
works_until()
{
	modelctl run 163840 busy=5120000 vs=100
	screen_has "$1"
}

test_top_shares_a_capture_and_follows_the_terminal()
{
	[ -e /proc/net/unix ] || skip "tmux needs CONFIG_UNIX"
	gputally record -o rec -p 500us 2>err &
	eventually test -s rec
	tmux new-session -d -x 80 -y 24 "gputally top; echo \$? >status"
	eventually works_until '^GpuBusy +50.000 percent +\[\|{5} {5}\] .*▄$'
	contains screen "0000:00:02.0 tglgt2  Basic every 426.666 us, 0 lost, with process $!"
	contains screen "show more"

	tmux resize-window -x 120 -y 50
	eventually works_until '^GpuBusy +50.000 percent +\[\|{10} {10}\]'
	contains screen "0000:00:03.0 rkl  Basic every 853.333 us, 0 lost"
	tmux resize-window -x 30 -y 5
	eventually drawn_in_five_lines
	tmux send-keys NPage
	eventually screen_has '^EuActive'

	tmux send-keys q
	eventually test -s status
	equal 0 "$(cat status)"
	kill -INT $!
	wait $!
	refuses 1 "top needs a terminal" gputally top
}

test_doctor_names_each_obstacle_and_its_fix()
{
	exits 0 gputally doctor
	equal 3 "$(grep -c '^ok .* counters  *they start' out)"
	exits 1 su nobody -c "gputally doctor -d 0"
	contains out "no CAP_PERFMON"
	contains out "no permission to open /dev/gputally0"

	exits 0 gputally stat -d 1 -- sh -c "gputally doctor -d 1 >busy; modelctl @1 run 65536"
	grep -q "^note .* busy  *process [0-9]* is capturing" busy || fail "$(cat busy)"

	echo 0000:00:03.0 >/sys/bus/pci/drivers/i915/unbind
	exits 1 gputally doctor -d 1
	contains out "no driver is bound"
	sed -n 's/^ *fix: *sudo modprobe i915; //p' out | sed 's/sudo //' | sh
	exits 0 gputally doctor -d 1
}

test_selfcheck_passes_on_the_model_and_fails_on_a_wrong_clock()
{
	need_vendor_data
	modelctl free-run 1
	exits 0 gputally selfcheck -d 0 --catalog "$VENDOR_DATA/intel/i915/oa-tglgt2.xml" -o bundle
	equal "capture core-clock percentages timestamp answers fuses drm-answers" \
	      "$(awk '$1 == "ok" { print $3 }' out | xargs)"
	same_as bundle/report.txt <out
	exits 0 gputally report bundle/0000:00:02.0-answers.rec --summary
	contains out Counter7

	# The register now claims a crystal of twice the rate.
	modelctl poke 0xd00 0x16
	exits 1 gputally selfcheck -d 0 -o bundle
	modelctl poke 0xd00 0x0e
	equal "core-clock timestamp fuses" "$(awk '$1 == "FAIL" { print $3 }' out | xargs)"
}

test_a_collector_never_sees_half_a_file()
{
	printf '%s\n' "gputally-catalog 1" "set Odd" "chips gen12" "metric Busy" "unit: =\"a\\" \
		"value 100 * A[0] / GPU_CLOCK[0]" "metric Never" "value A[0] / 0" >catalog
	echo earlier >/out/gpu.prom
	exits 0 gputally stat --catalog catalog -s Odd --format prometheus -o /out/gpu.prom -- \
		sh -c "$workload; cp /out/gpu.prom meanwhile"
	equal earlier "$(cat meanwhile)"
	grep -v '^#' /out/gpu.prom | sed 's/gpu="0000:00:02.0",chip="tglgt2",set="Odd",pass="1"//' >rows
	same_as rows <<-'EOF'
	gputally_value{,metric="Busy",unit="=\"a\\"} 75
	gputally_measured_seconds{} 0.256000000
	gputally_unmeasured_seconds{} 0.000000000
	gputally_lost_samples{} 0
	gputally_complete{} 1
	EOF
}

test_the_how_to_finds_the_commit_that_costs_more()
{
	export GIT_AUTHOR_NAME=test GIT_AUTHOR_EMAIL=test@example.org
	export GIT_COMMITTER_NAME=test GIT_COMMITTER_EMAIL=test@example.org
	git init -q -b main .
	printf '#!/bin/sh\ncp driver loaded\n' >load
	# shellcheck disable=SC2016
	printf '#!/bin/sh\nmodelctl align 16384\nmodelctl run 16384 busy=$(cat loaded)\n' >workload
	chmod +x load workload
	for cost in 1000 1020 1100 1101; do
		echo $cost >driver
		git add driver
		git commit -qm "costs $cost"
	done
	git tag bad
	git tag good HEAD~3
	git checkout -q good

	awk '/^[^ ]/ { in_code = /^\.\. code:: sh/; next } in_code { print substr($0, 3) }' \
		"$top/Documentation/using/howto-bisect.rst" >steps
	exits 0 sh -e steps
	equal "costs 1100" "$(git log -1 --format=%s refs/bisect/bad)"
}

run_tests
