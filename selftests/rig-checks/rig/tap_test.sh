#!/bin/sh
# SPDX-License-Identifier: MIT
# The runner of the shell tests, on test files that it could get wrong.
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh

# results SHELL LINE...: runs a test file with these lines, and leaves its verdicts in "verdicts".
results()
{
	shell=$1
	shift
	printf '%s\n' '. selftests/support/tap.sh' "$@" run_tests >inner.sh
	exits 1 env -C "$top" "$shell" "$PWD/inner.sh"
	grep -E '^(not )?ok' out >verdicts
}

test_every_form_of_function_is_found()
{
	results sh 'test_Capital()' '{ :; }' 'test_brace() {' 'false; true; }' 'test_space () { :; }'
	same_as verdicts <<-EOF
	ok 1 Capital
	not ok 2 brace
	ok 3 space
	EOF
}

test_a_hang_fails_and_is_ended_with_its_children()
{
	for shell in sh bash; do
		results $shell time_limit=2 "test_hang() { sh -c 'echo \$\$ >$PWD/pid; exec sleep 999'; }"
		equal "not ok 1 hang" "$(cat verdicts)"
		contains out "did not end within 2 s"
		[ ! -s pid ] || eventually sh -c "! grep -qs sleeping /proc/$(cat pid)/status"
	done
}

run_tests
