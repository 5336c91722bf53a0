#!/bin/sh
# SPDX-License-Identifier: MIT
# Processes beside amdgpu, whose engine time is that of the CPU's clock and so cannot be scripted.
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh
# shellcheck source=selftests/support/amd.sh
. selftests/support/amd.sh

# figure PROCESS METRIC: from the CSV in "out".
figure()
{
	awk -F, -v process="$1" -v metric="$2" '$1 == process && $3 == metric { print $4 }' out
}

# driver_says PID ENGINE
driver_says()
{
	sed -n "s/^drm-engine-$2:.\([0-9]*\) ns/\1/p" "/proc/$1"/fdinfo/* | head -n 1
}

test_processes_get_the_drivers_engine_time_and_no_counters()
{
	use "$(present vega10 vega20 | head -n 1)"
	mkfifo go ready never
	ln -s "$(command -v amdwork)" painter
	ln -s "$(command -v amdwork)" solver
	./painter "$(render_node)" "draw 5 100 GRBM:2=9" "sh echo >ready; cat go" \
		"draw 50 2000 GRBM:2=1600" "sh echo >ready; cat never" &
	painter=$!
	cat ready
	before=$(driver_says $painter gfx)
	cat >work <<-EOF
	: >go; cat ready
	./solver $(render_node) "dispatch 100 1000 GRBM:2=700" "sh echo >ready; cat never" &
	echo \$! >solver.pid; cat ready
	EOF
	exits 0 gputally record -d "$address" -p 500ms -m GRBM:2 -o run.rec -- sh work
	contains err "painter (pid $painter)"
	painted=$(($(driver_says $painter gfx) - before))
	solved=$(driver_says "$(cat solver.pid)" compute)
	: >never

	exits 0 gputally report run.rec --by process --format csv
	contains err "the counters are not split by process"
	equal "$painted $solved" "$(figure painter engine_time.gfx) $(figure solver engine_time.compute)"
	[ "$(figure solver resident_memory)" -gt 0 ] || fail "$(cat out)"
	equal "unattributed 150000" "$(grep GRBM:2 out | cut -d, -f1,4 | tr , ' ')"
}

run_tests
