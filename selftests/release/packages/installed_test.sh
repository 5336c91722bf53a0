#!/bin/sh
# SPDX-License-Identifier: MIT
# The packages of "make deb", and a clone's "make install". Nothing is installed on the host.
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh
# shellcheck source=selftests/support/workload.sh
. selftests/support/workload.sh

PATH=$PATH:/usr/sbin
time_limit=1200

# Unlike the guests, the host has no model to ask.
after_test()
{
	:
}

# does_main_job SERIES MODULE USR: with the command and library of USR, and not the checkout's.
does_main_job()
{
	pc=$(find "$3" -name gputally.pc)
	# shellcheck disable=SC2046
	cc -o example "$3/share/doc/gputally/examples/library.c" -Wl,-rpath,"${pc%/pkgconfig/*}" \
		$(PKG_CONFIG_SYSROOT_DIR=${3%/usr} PKG_CONFIG_ALLOW_SYSTEM_CFLAGS=1 \
		  PKG_CONFIG_ALLOW_SYSTEM_LIBS=1 pkg-config --cflags --libs "$pc")
	exits 0 env -C "$top" selftests/rig/vm.sh -k "$CACHE/linux-$1" -m "$2" -a "$3/bin" \
		-a "$PWD/example" -a "$top/selftests/rig/demo.workload" "set -e; rm build/gputally; cd /tmp
		$3/bin/gputally stat --format csv -- $workload
		modelctl free-run 1; $PWD/example 'modelctl run 100 vs=4321' >example.out
		grep -x 'VsThreads 4321' example.out >/dev/null"
	values <out >actual
	expected_basic | same_as actual
}

test_lintian_finds_no_error()
{
	exits 0 lintian --fail-on error "$top"/build/deb/*.changes
}

test_packages_do_the_main_job_with_the_module_that_dkms_builds()
{
	for package in gputally libgputally0 libgputally-dev gputally-dkms; do
		dpkg-deb -x "$top/build/deb/${package}_"*.deb root
	done
	mkdir dkms modules
	for series in $KERNELS; do
		release=$(cat "$CACHE/linux-$series/release")
		# With no program to sign with, DKMS makes no key in the host's /var.
		exits 0 env sign_file=none dkms build "gputally/$(gputally --version | cut -d' ' -f2)" \
			-k "$release" --kernelsourcedir "$CACHE/linux-$series/build" \
			--sourcetree "$PWD/root/usr/src" --dkmstree "$PWD/dkms" --installtree "$PWD/modules"
		does_main_job "$series" "$(echo "$PWD"/dkms/gputally/*/"$release"/*/module/gputally.ko)" \
			"$PWD/root/usr"
	done
}

test_clone_does_the_main_job()
{
	series=${KERNELS##* }
	git clone -q "file://$top" clone
	MAKEFLAGS='' make -s -C clone -j "$(nproc)" module install KDIR="$CACHE/linux-$series/build" \
		PREFIX=/usr DESTDIR="$PWD/root"
	mv clone/build/gputally.ko .
	rm -rf clone
	does_main_job "$series" "$PWD/gputally.ko" "$PWD/root/usr"
}

run_tests
