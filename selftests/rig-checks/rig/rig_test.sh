#!/bin/sh
# SPDX-License-Identifier: MIT
# The rig is worth what it refuses. These guests misbehave on purpose.
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh

kernel=${KERNELS%% *}

guest()
{
	(cd "$top" && selftests/rig/vm.sh -n -k "$CACHE/linux-$kernel" \
		-m "build/module-$kernel/kmod/gputally.ko" "$1")
}

test_model_sees_each_kind_of_violation()
{
	# shellcheck disable=SC2016 # for the guest's shell
	refuses 1 "the model saw" guest '
		gpu=/sys/bus/pci/devices/0000:00:02.0
		echo 1 >$gpu/enable
		poke() { devmem $(($(head -c 18 $gpu/resource) + $1)) ${3:-32} $2; }
		poke 0xdaf8 0
		poke 0xa188 0x10001; poke 0xa278 0x10001
		poke 0xd940 1
		poke 0xa188 0x20002; poke 0xa278 0x20002
		poke 0x2030 0
		poke 0x9888 1
		poke 0xdb08 0x1000039; poke 0xdb00 0x1000000; poke 0xdb04 0x1000000; poke 0xdaf4 0x15
		poke 0x2b28 0x37
		poke 0xdb00 0x1000100
		poke 0xdb00 0x3000000
		poke 0x808008 0 64
		modelctl run 16384
		poke 0xa188 0x20000'
	for violation in "access to 0xdaf8 without forcewake" "without the module's own forcewake" \
		"0x2030, which is not the module's" "mux write while NOA is off" \
		"head, buffer and tail in that order" "write to 0x2b28 while the unit is running" \
		"has passed the tail" "is not at a report of the buffer" "GGTT entry for 0x1001000" \
		"DMA at GGTT address 0x1000000" "forcewake released while the unit is running"; do
		contains err "$violation"
	done
}

test_kernel_warning_fails_the_run()
{
	refuses 1 "the guest's kernel complained" guest 'echo "<4>WARNING: on purpose" >/dev/kmsg'
}

test_expected_complaints_do_not_hide_a_sanitizers_report()
{
	# shellcheck disable=SC2016 # for the guest's shell
	refuses 1 "BUG: KASAN: on purpose" guest '
		for line in "expected complaints begin" "WARNING: provoked" "BUG: KASAN: on purpose" \
			    "expected complaints end"; do
			echo "<0>$line" >/dev/kmsg
		done'
	! grep -q provoked err || fail "$(cat err)"
}

test_kernel_crash_fails_the_run()
{
	refuses 1 "Kernel panic" guest 'echo c >/proc/sysrq-trigger'
}

test_commands_output_and_status_come_through()
{
	exits 3 guest 'echo hello; exit 3'
	equal hello "$(cat out)"
}

run_tests
