#!/bin/sh
# SPDX-License-Identifier: MIT
# Installs the packages and the newest kernel for real, so only in a system that is thrown away.
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh
# shellcheck source=selftests/support/workload.sh
. selftests/support/workload.sh

time_limit=1200
export DEBIAN_FRONTEND=noninteractive

# Unlike the guests, the host has no model to ask.
after_test()
{
	:
}

need_throwaway_system()
{
	[ "${THROWAWAY_SYSTEM:-}" ] || skip "it installs packages, so only \"make test-packages\" runs it"
	release=$(cat "$CACHE/linux-newest/release")
	modules=/usr/lib/modules/$release
}

# under_vng GUEST COMMAND: with the installed kernel, and the module that DKMS has built.
under_vng()
{
	xz -dcf "$modules"/updates/dkms/gputally.ko* >gputally.ko
	# virtme-ng opens its standard streams by name, so they must be pipes.
	{
		: | env -C "$top" selftests/rig/vng.sh -k "$modules/vmlinuz" -m "$PWD/gputally.ko" \
			-s "$1" "$2" 2>&1 || echo "not ok: status $?"
	} | cat >out
	! grep -q 'not ok' out || fail "$(cat out)"
}

test_apt_installs_them_and_dkms_builds_the_module()
{
	need_throwaway_system
	apt-get -qq update
	exits 0 apt-get install -y --no-install-recommends "$top"/build/deb/*gputally*_*.deb \
		"linux-headers-$release" "linux-binary-$release" "linux-modules-$release"
	depmod "$release"
	exits 0 dkms status
	contains out "gputally/$(/usr/bin/gputally --version | cut -d ' ' -f 2), $release, x86_64: installed"
	equal "$release" "$(modinfo -k "$release" -F vermagic gputally | cut -d ' ' -f 1)"
}

test_installed_command_measures_after_modprobe()
{
	need_throwaway_system
	under_vng lifetime "rmmod gputally && modprobe gputally &&
		/usr/bin/gputally stat --format csv -- modelctl -f selftests/rig/demo.workload"
	sed -n '/^metric,/,$p' out | values >actual
	expected_basic | same_as actual
}

test_installed_kselftests_pass_under_virtme_ng()
{
	need_throwaway_system
	MAKEFLAGS='' make -s -C "$top" install-kselftest CACHE="$CACHE" INSTALL_PATH=/opt/kselftest
	for suite in ${VNG_SUITES:-abi capture}; do
		under_vng "$suite" "/opt/kselftest/run_kselftest.sh -c gputally/$suite"
		# run_kselftest.sh exits with 0 whatever happens.
		equal "$(grep -c "^gputally/$suite:" /opt/kselftest/kselftest-list.txt)" \
		      "$(grep -cE "^ok [0-9]+ selftests: gputally/$suite: [^#]*\$" out)"
	done
}

test_purging_them_removes_the_module()
{
	need_throwaway_system
	ls "$modules"/updates/dkms/gputally.ko* /usr/bin/gputally
	exits 0 apt-get purge -y gputally gputally-dkms libgputally0 libgputally-dev
	equal "" "$(find /usr/bin /usr/src "$modules/updates" /var/lib/dkms -name '*gputally*')"
}

run_tests
