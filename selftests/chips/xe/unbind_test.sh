#!/bin/sh
# SPDX-License-Identifier: MIT
# Wedging and unbinding the driver. These run last, and leave it unbound: xe takes long to bind.
# shellcheck disable=SC2086,SC2119 # $on_gpu is several options; others are optional
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh
# shellcheck source=selftests/support/workload.sh
. selftests/support/workload.sh
# shellcheck source=selftests/support/chips.sh
. selftests/support/chips.sh
# shellcheck source=selftests/support/endings.sh
. selftests/support/endings.sh

chips=$(chips_here)

# The driver resets the GPU, waits in vain for that to end, and gives up.
wedge()
{
	model stuck 0x941c 1
	reset_through_the_driver || true
	model stuck 0 0
}

# A wedged driver can complain at any time until it has been bound again.
wedge_and_follow_the_doctor()
{
	wedge
	exits 1 gputally doctor -d $address
	contains out "$driver has given the GPU up as wedged"
	sed -n 's/^ *fix: *//p' out | sed 's/sudo //' >remedy
	sh -e remedy
}

test_doctor_has_a_remedy_for_a_wedged_driver()
{
	use "${chips%% *}"
	expecting_complaints wedge_and_follow_the_doctor
	exits 0 gputally doctor -d $address
	measures
}

refuse_a_rival_and_unbind()
{
	! gputally stat $on_gpu --source drm -t 1ms 2>rival || fail "it should have been refused"
	contains rival "another program has the OA unit open through $driver"
	echo $address >/sys/bus/pci/drivers/$driver/unbind
}

test_unbinding_ends_the_capture_and_doctor_names_the_driver()
{
	for name in $chips; do
		use $name
		ends_capture "the GPU's driver was unbound" refuse_a_rival_and_unbind
		exits 1 gputally doctor -d $address
		case $chip in
		lnl | bmg | ptl) contains out "sudo modprobe xe;" ;;
		*) contains out "sudo modprobe i915;" ;;
		esac
	done
}

run_tests
