#!/bin/sh
# SPDX-License-Identifier: MIT
# Each way in which silicon may behave, where no document says: right or n/a, and selfcheck.
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh
# shellcheck source=selftests/support/amd.sh
. selftests/support/amd.sh
# shellcheck source=selftests/support/unmodified.sh
. selftests/support/unmodified.sh

# Vega10 is the chip on which forced counting is a switch too.
prepare()
{
	take vega10
	echo 1 >$ours/amd_banked
}

# value_if CONDITION NAME VALUE
value_if()
{
	if [ $(($1)) = 1 ]; then echo "$2 $3"; else echo "$2"; fi
}

test_each_metric_is_right_or_na_with_the_true_reason()
{
	prepare
	for switches in $(seq 0 15); do
		cpu=$((switches >> 3)) force=$((switches >> 2 & 1))
		lasts=$((switches >> 1 & 1)) gated=$((switches & 1))
		echo "cpu-start $cpu, force-works $force, window-lasts $lasts, l2-needs-window $gated:"
		set_switches $cpu $force $lasts $gated
		stat_program -m GPUBusy,Wavefronts,SALUInsts,L2CacheHit,TCC:29,TA:32 -p 100ms
		{
			echo GPUBusy 75
			value_if "force || lasts" Wavefronts $((200 * sqs))
			value_if "force || lasts" SALUInsts 0
			value_if "lasts || !gated" L2CacheHit 75
			value_if "lasts || !gated" TCC:29 0
			value_if lasts TA:32 $((200 * cus))
		} | xargs >wanted
		results | same_as wanted
		equal $((1 - cpu)) "$(grep -c "measuring through amdgpu" err)"
		[ $lasts = 1 ] || contains err "TA:32 is n/a: an event counted 0"
		[ $((lasts || force || !gated)) = 1 ] || contains err \
			"Wavefronts, SALUInsts, L2CacheHit and TCC:29 are n/a: its block counted no work"
	done
}

# finding CHECK: its verdict and its first word.
finding()
{
	awk -v check="$1" '$3 == check { print $1, $4 }' out
}

# selfcheck_tells FORCED LASTING L2_GATED
selfcheck_tells()
{
	for prefix in $prefixes; do
		equal "ok 65536" "$(finding "${prefix}waves")"
		equal "note $1: note $2: note $3:" \
			"$(for check in forced lasting l2-gated; do finding "$prefix$check"; done | xargs)"
	done
}

# The model's L2 counts no cycles of its own accord, so the check "banked" always fails.
run_selfcheck()
{
	model free-run 1
	gputally selfcheck -d "$address" >out 2>err || true
	model free-run 0
}

test_selfcheck_tells_which_way_each_switch_is_set()
{
	prepare
	prefixes=drm-
	set_switches 0 1 0 0
	run_selfcheck
	equal "note no," "$(finding cpu-start)"
	selfcheck_tells yes no no

	set_switches 1 0 1 1
	run_selfcheck
	equal "note yes:" "$(finding cpu-start)"
	selfcheck_tells no yes yes
	equal "ok 65536 note no:" "$(finding waves) $(finding forced)"
	contains out "with 2.00 of their 2 vector instructions"

	echo 0 >$ours/amd_banked
	take navi31
	run_selfcheck
	selfcheck_tells yes yes yes
}

test_doctor_says_what_will_count()
{
	take navi31
	exits 0 gputally doctor -d "$address"
	contains out "they are pinned at profile_standard"
	contains out "for any program: clocks and busy times, waves and instructions"
	take vega10
	exits 0 gputally doctor -d "$address"
	contains out "waves, instructions, L2 hits and memory traffic may need the counting window"
	! grep pinned out || fail "Vega10 needs no lease"
}

run_tests
