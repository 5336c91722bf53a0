#!/bin/sh
# SPDX-License-Identifier: MIT
# The how-to for one's own kernel, on the build tree $KERNEL or else on an imitation.
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh
# shellcheck source=selftests/support/howto.sh
. selftests/support/howto.sh

series=${KERNELS##* }
time_limit=1200

# Debian's headers, with its image and modules where a build would leave them.
imitate_build_tree()
{
	stock=$CACHE/linux-$series
	release=$(cat "$stock/release")
	mkdir -p usr/src
	ln -s "$stock/usr/lib" usr
	ln -s "$stock"/usr/src/*-common usr/src
	cp -a "$stock/usr/src/linux-headers-$release" usr/src/build
	ln -s build "usr/src/linux-headers-$release"
	ln -s usr/src/build linux
	install -D "$stock/vmlinuz" linux/arch/x86/boot/bzImage
	cp "$stock/lib/modules/$release"/modules.builtin* linux
	/usr/sbin/modprobe -C /dev/null -d "$stock" -S "$release" --show-depends i915 |
		awk '$1 == "insmod" && !seen[$2]++ { print $2 }' | while read -r module; do
			name=$(basename "${module%.ko*}")
			xz -dcf "$module" >"linux/$name.ko"
			echo "$name.o"
		done >linux/modules.order
}

# runner_passed TEST: run_kselftest.sh exits with 0 whatever happens.
runner_passed()
{
	! grep -q 'not ok' out || fail "$(cat out)"
	grep -qx "ok . selftests: gputally/abi: $1" out || fail "$(cat out)"
}

test_howto_own_kernel()
{
	if [ "${KERNEL:-}" ]; then ln -s "$(realpath "$KERNEL")" linux; else imitate_build_tree; fi
	# A copy, because its "make test" would delete this run's results.
	cp -a "$top" checkout
	follow howto-own-kernel.rst checkout
	contains out " passed, 0 failed, 0 skipped"
	contains out "PsThreads,518400,"
	runner_passed ioctl_test
}

# With a stock kernel, which has all that virtme-ng needs.
test_howto_virtme_ng()
{
	command -v vng >/dev/null || skip "virtme-ng is not installed"
	MAKEFLAGS='' make -s -C "$top" install-kselftest
	blocks bash howto-own-kernel.rst |
		sed "s|~/linux|$(realpath "$CACHE/linux-$series/vmlinuz")|; s/-own/-$series/" >steps
	# virtme-ng opens its standard streams by name, so they must be pipes.
	(cd "$top" && : | timeout 600 sh -e "$OLDPWD/steps" 2>&1 || echo "not ok: status $?") | cat >out
	runner_passed ioctl_test
	runner_passed refusal_test
}

run_tests
