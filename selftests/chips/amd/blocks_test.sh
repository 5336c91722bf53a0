#!/bin/sh
# SPDX-License-Identifier: MIT
# Every counter of every instance of every block, and the built-in sets.
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh
# shellcheck source=selftests/support/amd.sh
. selftests/support/amd.sh

# "BLOCK COUNTERS AXES" for this chip. The axes are engine, array, and number or CU or WGP.
blocks()
{
	case $generation in
	8) echo "GRBMSE 1 e,GDS 4 -,SQ 16 e,TCC 4 n,TCA 4 n" ;;
	9) echo "GRBMSE 1 e,GDS 4 -,SQ 8 e,TCC 4 n,TCA 4 n" ;;
	10) echo "GRBMSE 1 e,GDS 4 -,SQ 8 e" ;;
	11) echo "GRBMSE 1 e,GDS 4 -,SQ 8 eaw,SQG 8 e" ;;
	12) echo "GRBMH 2 e,SQ 8 eaw,SQG 8 e" ;;
	esac
	echo "GRBM 2 -,CPG 2 -,CPC 2 -,CPF 2 -,SPI 6 e,TA 2 eac,TD 2 eac"
	[ "$chip" = strix ] && echo "TCP 1 eac" || echo "TCP 4 eac"
	[ "$generation" -lt 10 ] || echo "GL2C 4 n,GL2A 4 n,GL1C 4 ean,GL1A 4 ea,PA_SC 8 ean"
	case $chip-$generation in
	mi*) return ;;
	*-[89]) echo "WD 4 -,IA 4 e,VGT 4 e,PA_SU 4 e,PA_SC 8 ea" ;;
	navi10-*) echo "GE 12 -,PA_SU 4 ea" ;;
	*) echo "GE1 4 -,PA_SU 4 e" ;;
	esac
	echo "SX 4 ea,CB 4 ean,DB 4 ean"
}

# Fills each block with events from 8 on, and writes the files "work", "names" and "wanted".
plan_all_counters()
{
	blocks | tr , '\n' >all_blocks
	awk -v gpu="$gpu" '{ print "@" gpu, "instances", $1 }' all_blocks >script
	watched=$(seq 0 $((engines > 4 && generation < 11 ? 3 : engines - 1)) | sed 's/$/.0.0/' |
		  xargs)
	modelctl -f script | sed "1s/.*/$watched/" | paste -d ' ' all_blocks - |
	awk -v generation="$generation" -v engines="$engines" -v chip="$chip" '{
		for (event = 8; event < 8 + $2; event++) {
			amount = NR * 1000000 + event * 10000 + ($3 == "eaw" ? 0 : 8589934592)
			printf "%s:%d=%.0f+1 ", $1, event, amount >"work"
			printf "%s:%d,", $1, event >"names"
			total = 0
			lines = ""
			for (i = 4; i <= NF; i++) {
				split($i, at, ".")
				value = amount + 1000 * at[1] + 100 * at[2] + at[3]
				number = at[3]
				# From 32 on, the index has the WGPs that follow the first three.
				wgp = at[3] < 32 ? int(at[3] / 4) : 3 + int((at[3] - 32) / 4)
				if (generation >= 10 && $3 ~ /[cw]/)
					number = $3 ~ /w/ ? wgp : wgp * 2 + at[3] % 4
				label = ($3 ~ /e/ ? ".se" at[1] : "") \
					($3 ~ /a/ && generation >= 10 && chip != "deck" ? ".sa" at[2] : "") \
					($3 ~ /[ncw]/ ? "." number : "")
				total += value
				if (label)
					lines = lines sprintf("%s[%s]:%d %.0f\n", $1, substr(label, 2),
							      event, value)
			}
			# Only four of eight engines can be watched, so there is no total.
			total = $1 == "GRBMSE" && engines == 8 ? "" : sprintf("%.0f", total)
			printf "%s:%d %s\n%s", $1, event, total, lines
		}
	}' >wanted
}

# measures_all_counters [OPTION...]
measures_all_counters()
{
	plan_all_counters
	model window 1
	model state >before
	measure "0 $(cat work)" -m "$(cat names)" --per-instance "$@"
	values <out >actual
	same_as actual <wanted
	model state | same_as before
	equal 0 "$(model get harvested_reads)"
}

test_each_instance_of_each_block_beside_a_busy_driver()
{
	allow_all
	for name in $(present fiji vega20 mi100 navi10 navi21 deck navi31 strix navi48); do
		use "$name"
		plan_all_counters
		model window 1
		writes=$(model get driver_index_writes)
		start_rival
		measure "0 $(cat work)" -m "$(cat names)" --per-instance
		stop_rival
		values <out >actual
		same_as actual <wanted
		[ "$(model get driver_index_writes)" -gt "$writes" ] ||
			fail "amdgpu never used the index"
		equal 0 "$(model get harvested_reads)"
	done
}

test_owner_mode_reads_the_fuses_and_puts_everything_back()
{
	echo 1 >$ours/amd_gfxoff_disabled
	for name in $(present polaris11 raven navi10 navi21 navi31); do
		use "$name"
		unbind
		refuses 1 "ask for owner mode" gputally stat -d "$address" -t 1ms
		model poke 0xd840 5
		model poke 0xdac0 7
		model poke 0xc200 0x60000000
		measures_all_counters --owner
		model reset
		bind
	done
}

# The events of the built-in set, from AMD's definitions: VALU, SALU, their cycles, and the L2's.
events_of_basic()
{
	case $chip in
	fiji) set -- 26 30 69 86 TCC 18 19 ;;
	vega10 | vega20) set -- 26 30 71 84 TCC 20 22 ;;
	mi100) set -- 26 31 72 85 TCC 17 19 ;;
	mi200) set -- 26 56 99 112 TCC 17 19 ;;
	navi10) set -- 64 60 500 501 GL2C 34 35 ;;
	navi21 | deck) set -- 64 60 500 501 GL2C 42 43 ;;
	navi31 | strix) set -- 62 58 500 501 GL2C 42 43 ;;
	navi48) set -- 50 46 500 501 GL2C 41 42 ;;
	esac
	[ "$generation" = 12 ] && spi_busy=GRBMH:9 || spi_busy=GRBMSE:6
	echo "GRBM:2=600000 $spi_busy=200000 TA:15=150000 SQ:4=100 SQ:$1=7000 SQ:$2=300" \
		"SQ:$3=$((cus * 300000 / engines)) SQ:$4=$((cus * 60000 / engines))" \
		"$5:$6=300 $5:$7=100"
}

# "WORK", then the KiB that each L2 slice reads and writes in it.
memory_work()
{
	case $chip in
	fiji) echo "TCC:35=320 TCC:26=64 10 2" ;;
	vega10) echo "TCC:41=192 TCC:42=64 TCC:29=48 TCC:30=16 10 2" ;;
	vega20) echo "TCC:41=192 TCC:42=64 TCC:29=48 TCC:30=16 TCC:267=32 TCC:268=32" \
		     "TCC:256=16 TCC:257=16 11 3" ;;
	mi*) echo "TCC:38=192 TCC:39=64 TCC:26=48 TCC:27=16 10 2" ;;
	navi10) echo "GL2C:89=32 GL2C:90=32 GL2C:91=32 GL2C:92=32 GL2C:75=48 GL2C:76=16 10 2" ;;
	navi48) echo "GL2C:146=32 GL2C:147=16 GL2C:148=32 GL2C:149=16 GL2C:108=48 GL2C:114=16 10 2" ;;
	*) echo "GL2C:99=32 GL2C:100=32 GL2C:101=32 GL2C:102=32 GL2C:83=48 GL2C:85=16 10 2" ;;
	esac
}

test_built_in_set_of_each_chip()
{
	allow_all
	for name in $(present fiji vega10 vega20 mi100 mi200 navi10 navi21 deck navi31 strix navi48); do
		use "$name"
		model window 1
		work=$(memory_work) written=${work##* } work=${work% *} read=${work##* } work=${work% *}
		sqs=$(model instances SQ | wc -w)

		measure "800000 $(events_of_basic) $work"
		values <out | grep -E '^[A-Za-z2]*(Busy|Insts|Hit|fronts) ' >actual
		{
			echo "GPUBusy 75"
			[ "$engines" = 8 ] || echo "ShaderBusy 25"
			printf '%s\n' "MemUnitBusy 25" "Wavefronts $((100 * sqs))" "VALUInsts 70" \
				"SALUInsts 3"
			[ "$generation" -ge 10 ] || printf '%s\n' "VALUBusy 50" "SALUBusy 10"
			echo "L2CacheHit 75"
		} | same_as actual

		# Only gfx8 has room for all three in its L2's four counters.
		[ "$name" = fiji ] || contains err "left out: there are not enough counters for all"
		grep -q ^FETCH_SIZE out || measure "0 $work SQ:26=1 SQ:50=1 SQ:62=1 SQ:64=1" -m FETCH_SIZE
		contains out "FETCH_SIZE,$((read * slices)),KiB"
		grep -q ^WRITE_SIZE out || measure "0 $work" -m WRITE_SIZE
		contains out "WRITE_SIZE,$((written * slices)),KiB"
	done
}

# RDNA's compute units have 32 slots for waves, and gfx10.1's have 40.
test_memory_traffic_and_occupancy()
{
	allow_all
	for name in $(present navi10 navi21 deck navi31 strix navi48); do
		use "$name"
		model window 1
		work=$(memory_work) work=${work% * *}
		[ "$generation" = 10 ] && cycles=SQ:26 || cycles=SQ:24
		[ "$name" = navi10 ] && slots=40 || slots=32
		each=$((cus * slots * 250 / $(model instances SQ | wc -w)))

		measure "2000 GRBM:2=1000 $cycles=$each $work" -s Compute \
			-m OccupancyPercent,ReadBandwidth,GpuTime
		contains out "OccupancyPercent,25,"
		equal $((10240 * slices)) "$(values <out | xargs | awk '{ printf "%.0f", $4 * $6 / 1e9 }')"
	done
}

# Mesa's preamble for a gfx8 with harvested backends leaves all ones in the index.
test_any_index_with_all_broadcast_bits_is_idle()
{
	allow_all
	for name in $(present polaris11 fiji deck); do
		use "$name"
		model poke 0xc200 0xffffffff
		measure "100 GRBM:2=5" -m GRBM:2
		equal "GRBM:2 5" "$(values <out)"
		measure "100 TA:15=5" -m TA:15
		equal "TA:15 $((5 * cus))" "$(values <out)"
		equal $((0xe0ffffff)) "$(model get 0xc200)"
		model reset
	done
}

run_tests
