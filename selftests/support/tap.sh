# SPDX-License-Identifier: MIT
# shellcheck shell=sh
#
# For shell tests, on the host and in the guest. Source it, define functions
# named test_*, and call run_tests. Each runs with "set -e" in an empty folder,
# and fails if it takes more than $time_limit seconds, which a test file may raise.

top=$PWD
time_limit=${TIME_LIMIT:-240}
PATH=$top/build:$PATH
# shellcheck source=/dev/null
. build/selftests/ktap_helpers.sh

fail()
{
	echo "$*" >&2
	exit 1
}

skip()
{
	echo "$*"
	exit "$KSFT_SKIP"
}

# Outside a test: skips the whole file, which counts as one test.
skip_all()
{
	ktap_print_header
	ktap_set_plan 1
	ktap_test_skip "${0##*/}: $*"
	exit 0
}

need_vendor_data()
{
	[ -n "${VENDOR_DATA:-}" ] || skip "VENDOR_DATA does not name a folder of vendor files"
}

# equal EXPECTED ACTUAL
equal()
{
	[ "$1" = "$2" ] || fail "expected \"$1\", got \"$2\""
}

# contains FILE TEXT
contains()
{
	grep -qF -- "$2" "$1" || fail "expected \"$2\" in $1, which has: $(head -c 2000 "$1")"
}

# same_as FILE <EXPECTED
same_as()
{
	cat >expected
	diff -u expected "$1" >differences || fail "$(head -n 40 differences)"
}

# exits STATUS COMMAND...: leaves the output in the files "out" and "err".
exits()
{
	wanted=$1 got=0
	shift
	"$@" >out 2>err || got=$?
	[ "$got" = "$wanted" ] || fail "$*: expected status $wanted, got $got: $(cat err)"
}

# refuses STATUS MESSAGE COMMAND...
refuses()
{
	status=$1 message=$2
	shift 2
	exits "$status" "$@"
	contains err "$message"
}

# eventually COMMAND...: the limit only turns a hang into a failure.
eventually()
{
	for _ in $(seq 600); do
		"$@" && return
		sleep 0.1
	done
	fail "never happened: $*"
}

# values <SUMMARY_CSV: "metric value" lines
values()
{
	awk -F, 'NR > 1 { print $1, $2 }'
}

# columns NAME... <CSV
columns()
{
	awk -F , -v names="$*" '
		NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; count = split(names, name, " "); next }
		{ for (i = 1; i <= count; i++) printf "%s%s", $at[name[i]], i < count ? "," : "\n" }'
}

# A test file may replace this. It runs after each test, passed or not, and can fail it.
after_test()
{
	:
}

run_one()
{
	set -e
	trap 'jobs -p >"$folder.jobs"; xargs -r kill -KILL <"$folder.jobs" 2>/dev/null || true; wait' EXIT
	cd "$folder"
	export XDG_DATA_HOME="$folder/data"	# no catalog that the user has saved
	"test_$1"
}

# kill_tree PID: each process is stopped first, so that it can start no more.
kill_tree()
{
	kill -STOP "$1" 2>/dev/null || return 0
	# shellcheck disable=SC2013 # a list of numbers
	for child in $(grep -ls "^PPid:	$1\$" /proc/[0-9]*/status | cut -d / -f 3); do
		kill_tree "$child"
	done
	kill -KILL "$1"
}

# run_limited COMMAND...: in a subshell, and not in the background, where it would ignore SIGINT.
# The watchdog reads from a pipe, which the test's end closes for writing.
run_limited()
{
	{
		(read -r pid _ </proc/self/stat; echo "$pid" >&9; exec 9>&-; "$@") 9>&1 >&2
		echo $? >"$folder.status"
	} | {
		read -r pid
		timeout "$time_limit" cat && exit
		echo "the test did not end within $time_limit s" >&2
		kill_tree "$pid"
	}
	read -r status <"$folder.status"
	return "$status"
}

run_tests()
{
	names=$(sed -n 's/^test_\([A-Za-z0-9_]*\) *().*/\1/p' "$0")
	ktap_print_header
	ktap_set_plan "$(echo "$names" | wc -l)"
	for name in $names; do
		folder=$(mktemp -d)
		chmod 1777 "$folder"
		run_limited run_one "$name" >"$folder.log" 2>&1
		result=$?
		(after_test) >>"$folder.log" 2>&1 || result=1
		[ "$result" = 0 ] || sed 's/^/#   /' "$folder.log"
		case $result in
		0) ktap_test_pass "$name" ;;
		"$KSFT_SKIP") ktap_test_skip "$name" ;;
		*) ktap_test_fail "$name" ;;
		esac
		rm -rf "$folder" "$folder.log" "$folder.jobs" "$folder.status"
	done
	ktap_finished
}
