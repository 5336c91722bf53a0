# SPDX-License-Identifier: MIT
# shellcheck shell=sh
# shellcheck disable=SC2034,SC2154 # for the tests, and from amd.sh
#
# A program that knows nothing of gputally, on an AMD GPU that is left as amdgpu sets it up.
# Source it after amd.sh.

# shellcheck disable=SC2086 # a list
chips=$(present $every_chip)
chips_with_gfxoff=$(for name in $chips; do
	case $name in fiji | polaris* | vega* | mi* | raven) ;; *) echo "$name" ;; esac
done)
four=Wavefronts,VALUInsts,L2CacheHit,FETCH_SIZE

# take CHIP: unlike "use", changes no power setting. Sets $cost, that of one work group, from
# AMD's numbers for the events. On each SQ it is 2 waves of 70 vector instructions. On each L2
# slice it is 3 hits and 1 miss, and 1 KiB that is read in requests of one size.
take()
{
	describe "$1" || fail "this guest has no $1"
	echo "on $chip:"
	case $chip in
	fiji | polaris*) set -- 26 TCC 18 19 35=32 ;;
	vega* | raven) set -- 26 TCC 20 22 41=16 ;;
	mi*) set -- 26 TCC 17 19 38=16 ;;
	navi10) set -- 64 GL2C 34 35 92=8 ;;
	navi21 | deck) set -- 64 GL2C 42 43 102=8 ;;
	navi31 | strix) set -- 62 GL2C 42 43 102=8 ;;
	navi48) set -- 50 GL2C 41 42 148=8 ;;
	*) fail "the events of $chip are not known here" ;;
	esac
	cost="100 GRBM:2=75 SQ:4=2 SQ:$1=140 TA:32=2 $2:3=4 $2:$3=3 $2:$4=1 $2:$5"
	sqs=$(model instances SQ | wc -w)
}

# stat_program OPTION...: 100 work groups, of which 40 are draws where the chip can draw.
stat_program()
{
	case $chip in
	mi*) last=dispatch ;;
	*) last=draw ;;
	esac
	exits 0 gputally stat -d "$address" --format csv "$@" -- \
		amdwork "$(render_node)" "dispatch 60 $cost" "$last 40 $cost"
}

results()
{
	values <out | xargs
}

# Metrics come in the order of their passes, of which some chips need two.
has_known_values()
{
	equal "FETCH_SIZE $((100 * slices)) L2CacheHit 75 VALUInsts 70 Wavefronts $((200 * sqs))" \
		"$(values <out | sort | xargs)"
}

level()
{
	cat "$device/power_dpm_force_performance_level"
}

# capture_in_background OPTION...: returns once it is sampling. Its output goes to first.*.
capture_in_background()
{
	latches=$(model get latches)
	gputally stat -d "$address" -t 200s "$@" >first.out 2>first.err &
	capture=$!
	eventually samples_since "$latches" 5
}

# capture_ends MESSAGE
capture_ends()
{
	! wait "$capture" || fail "the capture should have failed"
	contains first.err "$1"
}

stop_capture()
{
	kill -INT "$capture"
	wait "$capture"
}

# set_switches CPU_START FORCE_WORKS WINDOW_LASTS L2_NEEDS_WINDOW: until the end of the test.
set_switches()
{
	printf "@$gpu %s\n" "cpu-start $1" "force-works $2" "window-lasts $3" "l2-needs-window $4" \
		>switches
	modelctl -f switches
}
