# SPDX-License-Identifier: MIT
# shellcheck shell=sh
# shellcheck disable=SC2086,SC2154 # from chips.sh; $on_gpu is several options
#
# For shell tests that take an Intel GPU away from a capture. Source it after chips.sh.

# ends_capture REASON COMMAND...
ends_capture()
{
	reason=$1
	shift
	gputally stat $on_gpu >out 2>err &
	eventually is_capturing module
	"$@"
	! wait $! || fail "it should have failed"
	contains err "$reason"
}

reset_through_the_driver()
{
	if [ $driver = xe ]; then
		cat "$debugfs/gt0/force_reset_sync"
	else
		echo 0xffffffff >"$debugfs/gt0/reset"	# every engine
	fi
}

# expecting_complaints COMMAND...: the kernel's go to the file "complaints", and the rig ignores them.
expecting_complaints()
{
	dmesg -c >/dev/null
	echo "<0>expected complaints begin" >/dev/kmsg
	"$@" || failure=$?
	echo "<0>expected complaints end" >/dev/kmsg
	[ -z "${failure:-}" ] || fail "$*: status $failure"
	dmesg | grep -E 'WARNING:|BUG|ERROR' >complaints || true
}
