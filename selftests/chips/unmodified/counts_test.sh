#!/bin/sh
# SPDX-License-Identifier: MIT
# The known values of an unmodified program, from each source, and without the module.
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh
# shellcheck source=selftests/support/amd.sh
. selftests/support/amd.sh
# shellcheck source=selftests/support/unmodified.sh
. selftests/support/unmodified.sh

test_with_no_parameter_the_driver_serves_the_request()
{
	for name in $chips; do
		take "$name"
		writes=$(model get index_writes)
		stat_program -m $four
		has_known_values
		contains err "measuring through amdgpu"
		equal "$writes 0 0" "$(model get index_writes) $(model get harvested_reads) $(model get window)"
		! is_counting || fail "the counters were left running"
	done
}

test_with_amd_banked_the_module_gives_the_same()
{
	echo 1 >$ours/amd_banked
	for name in $chips; do
		take "$name"
		writes=$(model get index_writes)
		stat_program -m $four -p 100ms
		has_known_values
		[ "$(model get index_writes)" -gt "$writes" ] || fail "the module read nothing"
		! grep "measuring through" err || fail "the module should have served it"
		model_says window 0
	done
}

test_without_the_module_any_user_of_the_render_node_can_measure()
{
	rmmod gputally
	for name in $chips; do
		take "$name"
		stat_program -m $four
		has_known_values
	done

	chmod a+rw "$(render_node)"
	mkdir -p /etc
	echo nobody:x:65534:65534::/:/bin/sh >/etc/passwd
	exits 0 su nobody -c "gputally stat -d $address -m Wavefronts --format csv -- \
		amdwork $(render_node) 'dispatch 100 $cost'"
	equal "Wavefronts $((200 * sqs))" "$(results)"

	exits 0 gputally doctor
	grep -q "^ok   $address drm-source" out || fail "$(cat out)"
	exits 0 gputally list
	contains out "ready, with --source drm"
}

run_tests
