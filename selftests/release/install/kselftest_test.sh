#!/bin/sh
# SPDX-License-Identifier: MIT
# The suites under the kernel's runner, and the rig with a bare kernel image.
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh

kernel=${KERNELS##* }

install_suites()
{
	(cd "$top" && selftests/kselftest/install.sh "$CACHE/linux-source/tools/testing/selftests" "$1")
}

test_other_collections_are_kept()
{
	echo timers:nanosleep >kselftest-list.txt
	install_suites "$PWD"
	install_suites "$PWD"
	exits 0 ./run_kselftest.sh --list
	equal "timers:nanosleep gputally/abi:ioctl_test" "$(grep -E 'timers|abi:ioctl' out | xargs)"
}

# A guest that is not told a suite is like a machine with a real GPU.
test_a_gpu_is_used_and_what_needs_a_model_is_skipped()
{
	install_suites "$PWD"
	find gputally/files/build/selftests -name '*_test' -delete	# less to unpack
	exits 0 env -C "$top" selftests/rig/vm.sh -k "$CACHE/linux-$kernel/vmlinuz" -a "$PWD/gputally" \
		-a "$PWD/kselftest" -a "$PWD/kselftest-list.txt" -a "$PWD/run_kselftest.sh" \
		-m "build/module-$kernel/kmod/gputally.ko" "modelctl free-run 1
		$PWD/run_kselftest.sh -c gputally/hardware -t gputally/abi:ioctl_test
		rmmod gputally; $PWD/run_kselftest.sh -c gputally/hardware"
	grep -E '^(not )?ok' out >results
	same_as results <<-EOF
	ok 1 selftests: gputally/abi: ioctl_test # SKIP
	ok 1 selftests: gputally/hardware: selfcheck_test.sh
	ok 1 selftests: gputally/hardware: selfcheck_test.sh # SKIP
	EOF
}

test_what_is_no_kernel_is_refused()
{
	refuses 1 "build the kernel first" "$top/selftests/rig/adopt-kernel.sh" . adopted
	refuses 1 "not an x86 kernel image" "$top/selftests/rig/adopt-kernel.sh" "$top/COPYING" adopted
}

run_tests
