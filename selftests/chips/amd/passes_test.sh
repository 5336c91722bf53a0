#!/bin/sh
# SPDX-License-Identifier: MIT
# More metrics than the GPU has counters for.
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh
# shellcheck source=selftests/support/amd.sh
. selftests/support/amd.sh

prepare()
{
	allow_all
	use vega10
	model window 1
	cat >work <<-EOF
	echo ran >>runs
	modelctl @$gpu run 0 SQ:26=1 TCC:20=3 TCC:22=1 TCC:41=32 TCC:29=32 TCC:30=32
	EOF
	on_gpu="-d $address -p 20ms --format csv"
}

# shellcheck disable=SC2086 # $on_gpu is several options
test_the_command_runs_once_for_each_pass()
{
	prepare
	exits 0 gputally stat $on_gpu -m L2CacheHit,FETCH_SIZE,WRITE_SIZE -- sh work
	equal "L2CacheHit 75 FETCH_SIZE 32 WRITE_SIZE 32 ran ran" "$(values <out | cat - runs | xargs)"
	equal metric,value,unit,min,max "$(head -n 1 out)"

	printf '# counters\r\npmc: TCC_HIT[3] TCC:22\r\ngpu: 0\r\npmc : WRITE_SIZE\r\n' >input
	exits 0 gputally stat $on_gpu -i input -- sh work
	equal "TCC_HIT[3] 3 TCC:22 16 WRITE_SIZE 32" "$(values <out | xargs)"

	# What a failed command did is kept, but it is not run again.
	exits 3 gputally stat $on_gpu -i input -- sh -c 'sh work; exit 3'
	equal "TCC_HIT[3] 3 TCC:22 16" "$(values <out | xargs)"
	contains err "it ended before the pass for WRITE_SIZE"

	# The last of each key is the whole run's.
	printf 'pmc: TCC:20\npmc: TCC:22\npmc: TCC:29\n' >input
	exits 1 gputally stat $on_gpu -i input --format json -- sh -c '[ ! -e ran ] && : >ran'
	equal "true, true, false," "$(awk '/"complete"/ { print $2 }' out | xargs)"
	awk '/"intervals"/ { n[++i] = $2 + 0 } END { exit !(i == 3 && n[1] && n[1] + n[2] == n[3]) }' \
		out || fail "$(cat out)"
}

# shellcheck disable=SC2086
test_a_recording_holds_every_pass()
{
	prepare
	exits 0 gputally record -d "$address" -p 20ms -m L2CacheHit,FETCH_SIZE,WRITE_SIZE -o rec -- sh work
	exits 0 gputally report rec --summary --format csv
	equal "L2CacheHit 75 FETCH_SIZE 32 WRITE_SIZE 32 ran ran" "$(values <out | cat - runs | xargs)"
	exits 0 gputally diff rec rec -m WRITE_SIZE --fail-below L2CacheHit=75percent --format csv
	equal "WRITE_SIZE 32" "$(values <out)"

	# The time can be split with the built-in set.
	exits 0 gputally record -d "$address" -p 20ms -o all -- sh work
	exits 0 gputally diff all all
	contains out "idle time stayed at"
}

# shellcheck disable=SC2086
test_passes_take_turns_and_say_what_they_cover()
{
	prepare
	# The work is done early in a turn of each, which its first event tells.
	cat >turns <<-EOF
	for event in 20 29; do
		until [ \$(modelctl @$gpu get 0xdb80) = \$event ]; do :; done
		sampled=\$((\$(modelctl @$gpu get latches) + 3))
		until [ \$(modelctl @$gpu get latches) -gt \$sampled ]; do :; done
		sh work
	done
	EOF
	exits 0 gputally stat $on_gpu -m L2CacheHit,FETCH_SIZE,WRITE_SIZE --rotate 3s -- sh turns
	equal "L2CacheHit 75 FETCH_SIZE 32 WRITE_SIZE 32" "$(values <out | xargs)"
	equal metric,value,unit,min,max,coverage "$(head -n 1 out)"
	awk -F, 'NR == 3 { a = $6 } NR == 4 { b = $6 } END { exit !(a > 0 && b > 0 && a + b <= 100) }' \
		out || fail "$(cat out)"
}

# shellcheck disable=SC2086
test_run_that_ends_in_its_first_turn_is_covered_no_more_than_fully()
{
	prepare
	exits 1 gputally stat $on_gpu -m TCC:1,TCC:2,TCC:3,TCC:4,TCC:20 --rotate 3600s -t 10ms
	awk -F, 'NR == 2 { exit !($6 > 0 && $6 <= 100) }' out || fail "$(cat out)"
}

run_tests
