#!/bin/sh
# SPDX-License-Identifier: MIT
# An AMD GPU with several graphics dies, which is read through amdgpu's debugfs.
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh

address=0000:00:02.0
# The dies by their places in the package, and AMD's numbers for the L2's hits and misses.
if [ "$GUEST" = mi350 ]; then
	chip=gfx950 dies="0 1 4 5" engines=16 cus=128 slices=64 hit=21 miss=23
else
	chip=gfx942 dies="0 1 2 3 4 5 6 7" engines=32 cus=304 slices=128 hit=17 miss=19
fi

# measure "WORK" OPTION...: the summary of that work on every die, in the file "out".
measure()
{
	echo "run $1" >script
	shift
	exits 0 gputally stat -d $address -p 1s --format csv "$@" -- modelctl -f script
}

results()
{
	values <out | xargs
}

# scripted BLOCK EVENT AXES: the total and each instance, for an amount of 2^33 and a step of 1.
scripted()
{
	for die in $dies; do
		echo "$die $(modelctl die "$die" instances "$1")"
	done | awk -v block="$1" -v event="$2" -v axes="$3" '{
		for (i = 2; i <= NF; i++) {
			split($i, at, ".")
			value = 8589934592 + 10000 * $1 + 1000 * at[1] + at[3]
			total += value
			lines = lines sprintf("%s[die%d%s%s]:%d %.0f\n", block, NR - 1,
					      axes ~ /e/ ? ".se" at[1] : "",
					      axes ~ /n/ ? "." at[3] : "", event, value)
		}
	} END { printf "%s:%d %.0f\n%s", block, event, total, lines }'
}

test_each_instance_on_each_die_gives_its_scripted_value()
{
	{
		scripted GRBM 8 -
		scripted CPC 9 -
		scripted SQ 10 e
		scripted TA 11 en
		scripted TCC 12 n
	} >wanted
	equal "$engines $cus $slices" \
		"$(for block in SQ TA TCC; do grep -c "^$block\[" wanted; done | xargs)"

	modelctl window 1
	modelctl state >before
	measure "0 $(printf '%s=8589934592+1 ' GRBM:8 CPC:9 SQ:10 TA:11 TCC:12)" --per-instance \
		-m GRBM:8,CPC:9,SQ:10,TA:11,TCC:12
	values <out | same_as wanted
	modelctl state | same_as before
	for die in $dies; do
		equal 0 "$(modelctl die "$die" get harvested_reads)"
	done
}

test_formulas_choose_and_reduce_dies_live_and_in_a_recording()
{
	count=$(echo "$dies" | wc -w)
	cat >dies.catalog <<-EOF
	gputally-catalog 1
	set Dies
	chips: $chip
	metric Second
	value: SQ[die1]:4
	metric Busiest
	value: max(sum(SQ:4 over se))
	metric Slice
	value: TCC[3]:1
	metric Beyond
	value: SQ[die$count]:4
	metric Units
	value: \$XCC_NUM * 1000000 + \$CU_NUM * 1000 + \$L2_NUM
	EOF
	modelctl window 1
	printf '%s\n' "run 10 SQ:4=5 TCC:1=7" "die 1 run 0 SQ:4=100" >script
	exits 0 gputally record -d $address --catalog dies.catalog -s Dies -p 1s -o dies.rec -- \
		modelctl -f script
	exits 0 gputally report dies.rec --summary --format csv
	equal "Second 420 Busiest 420 Slice $((7 * count)) Beyond Units $((count * 1000000 + cus * 1000 + slices))" \
		"$(results)"
}

# The model does each event equally on all instances, so a count that does not divide is rounded.
test_totals_are_those_of_a_real_capture_with_the_same_counts()
{
	[ $chip = gfx942 ] || skip "there is no capture of a $chip"
	need_vendor_data
	metrics=GPUBusy,Wavefronts,VALUInsts,VALUBusy,OccupancyPercent,L2CacheHit,WRITE_SIZE
	gputally report "$VENDOR_DATA/amd/vcopy/MI300X_A1" -s Compute --format csv 2>err |
		head -n 2 >real
	work=$(columns GRBM_COUNT GRBM_GUI_ACTIVE SQ_WAVES SQ_INSTS_VALU SQ_WAVE_CYCLES \
		       SQ_ACTIVE_INST_VALU TCC_HIT TCC_MISS TCC_EA0_WRREQ TCC_EA0_WRREQ_64B <real |
		tail -n 1 | tr , ' ' | awk '{
		printf "%.0f GRBM:2=%.0f SQ:4=%.0f SQ:26=%.0f SQ:79=%.0f SQ:104=%.0f", $1 / 8, $2 / 8,
		       $3 / 32, $4 / 32, $5 / 32, $6 / 32
		printf " TCC:17=%.0f TCC:19=%.0f TCC:26=%.0f TCC:27=%.0f", $7 / 128, $8 / 128,
		       $9 / 128, $10 / 128
	}')
	modelctl window 1
	measure "$work" -s Compute -m $metrics
	equal 7 "$(values <out | wc -l)"
	values <out | while read -r name value; do
		awk -v a="$value" -v b="$(columns "$name" <real | tail -n 1)" \
			'BEGIN { exit !(b > 0 && a > b * 0.999 && a < b * 1.001) }' ||
			fail "$name is $value, and in the capture $(columns "$name" <real | tail -n 1)"
	done
}

# A ring belongs to one die, and nobody can know which of the rings a program will get.
test_a_libdrm_program_is_counted_on_whichever_die_it_runs()
{
	cost="100 GRBM:2=75 SQ:4=2 SQ:26=140 TCC:$hit=3 TCC:$miss=1"
	exits 0 gputally stat -d $address -p 1s --format csv -m Wavefronts,VALUInsts,L2CacheHit -- \
		amdwork /dev/dri/renderD128 "dispatch 100 $cost" \
		"sh for die in $dies; do modelctl die \$die get window; done | xargs >windows"
	equal "Wavefronts 800 VALUInsts 70 L2CacheHit 75" "$(results)"
	equal "$(echo "$dies" | tr 0-9 1)" "$(cat windows)"
}

test_with_the_window_closed_only_busy_times_are_known()
{
	modelctl window-lasts 0
	measure "1000 GRBM:2=800 TA:13=200 SQ:4=2 TCC:$hit=3" -m GPUBusy,MemUnitBusy,Wavefronts,L2CacheHit
	equal "GPUBusy 80 MemUnitBusy 25 Wavefronts L2CacheHit" "$(results)"
	measure "1000 GRBM:2=800" -m MemUnitBusy
	equal "MemUnitBusy 0" "$(results)"
}

test_trouble_on_any_die_is_noticed()
{
	last=${dies##* }

	modelctl die "$last" poke 0xd808 1
	refuses 1 "something else is using" gputally stat -d $address -m GRBM:2 -t 1ms
	modelctl die "$last" reset

	modelctl state >before
	modelctl die "$last" cpu-start 0
	refuses 1 "did not start" gputally stat -d $address -m GRBM:2 -t 1ms
	modelctl cpu-start 1
	modelctl state | same_as before

	refuses 1 "the GPU was reset" gputally stat -d $address -m GRBM:2 -- modelctl die "$last" reset
	for die in $dies; do
		equal 0 "$(modelctl die "$die" get 0xd808)"
	done
}

test_without_debugfs_the_message_says_what_is_needed()
{
	umount /sys/kernel/debug
	refuses 1 "needs root, a mounted debugfs" gputally stat -d $address -t 1ms
}

after_test()
{
	[ -d /sys/kernel/debug/dri ] || mount -t debugfs debugfs /sys/kernel/debug
	printf '%s\n' reset "window-lasts 1" "cpu-start 1" "get violations" >"$folder/tidy"
	equal 0 "$(modelctl -f "$folder/tidy" | xargs)"
}

run_tests
