#!/bin/sh
# SPDX-License-Identifier: MIT
# Owner mode on each model: there the module does all that a driver would.
# shellcheck disable=SC2086 # $on_gpu is several options
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh
# shellcheck source=selftests/support/workload.sh
. selftests/support/workload.sh
# shellcheck source=selftests/support/chips.sh
. selftests/support/chips.sh

hardware()
{
	to_script <<-EOF
	state
	get ggtt_hash
	get forcewake
	get bus_master
	get 0x9400
	get 0x9424
	get 0xe4f0
	get 0xe4f4
	EOF
	modelctl -f script
}

test_each_model_measures_the_workload_and_is_put_back()
{
	for name in hsw bdw chv sklgt2 bxt icl ehl acmgt3 mtlgt3 lnl bmg; do
		use $name
		equal $name "$(cat "/sys/class/misc/gputally$gpu/chip")"
		hardware >before
		measures --owner
		hardware | same_as before
	done
}

test_meteor_lakes_ggtt_is_never_touched()
{
	use mtlgt3
	measures --owner
	equal 0 "$(model get ggtt_accesses)"
}

test_polling_without_a_buffer_stops_if_a_report_is_written()
{
	use mtlgt3
	gputally stat $on_gpu --owner >out 2>err &
	eventually unit_is_on
	model poke 0xdb04 0x100
	! wait $! || fail "it should have failed"
	contains err "the capture ended early"
}

test_haswell_does_not_start_if_writes_may_have_been_dropped()
{
	use hsw
	model stuck 0x120008 20
	refuses 1 "at register 0x120008" gputally stat $on_gpu --owner -t 1ms
	model stuck 0 0
	equal 0 "$(model get enabled)"
}

# fused CHIP EXPECTED OFFSET VALUE...: EUs, the slice and subslice masks, and the rates.
fused()
{
	use "$1"
	expected=$2
	shift 2
	while [ $# -gt 0 ]; do
		model poke "$1" "$2"
		shift 2
	done
	exits 0 gputally stat $on_gpu --owner --catalog catalog -s Facts --format csv -- \
		modelctl "@$gpu" run 65536
	equal "$expected" "$(values <out | cut -d ' ' -f 2 | xargs)"
}

# This comes last, as it changes the fuses. The answers are worked out from i915's reading of them.
test_fuses_and_clocks_of_each_layout()
{
	{
		printf 'gputally-catalog 1\nset Facts\nchips gen7.5 gen8 gen9 gen11 gen12.5 xe2\n'
		for constant in EuCoresTotalCount SliceMask SubsliceMask GpuTimestampFrequency \
				GpuMinFrequency GpuMaxFrequency; do
			printf 'metric %s\nvalue $%s\n' $constant $constant
		done
	} >catalog
	limits="300000000 1300000000"

	fused hsw "16 1 3 12500000 $limits" 0x911c 0x10000
	# Two slices without their second subslice, and three EUs off where the registers meet.
	fused bdw "29 3 45 12500000 $limits" 0x9120 0x6400000 0x9134 0x0100ff00 0x9138 0x0300
	fused chv "6 1 2 12500000" 0x182168 0x11000400
	fused sklgt2 "46 5 455 24000000 $limits" 0x9120 0xa800000 0x913c 0x010001 0xa26c 6
	fused bxt "12 1 6 4800000 $limits" 0x9120 0x2100000 0xa26c 2
	fused icl "42 1 222 19200000 $limits" 0x913c 0x21 0x9134 0x80
	fused ehl "16 1 12 19200000 $limits" 0x913c 0x3
	fused acmgt3 "84 13 7939 38400000 300000000 2400000000" \
		0x913c 0x0303 0x9144 0x1c00 0x9134 0x3f
	fused lnl "49 3 127 19200000 $limits" 0x913c 0x7f 0x9144 0x3f 0x9134 0xfe

	use sklgt2
	model poke 0x9120 0
	refuses 1 "at register 0x9120" gputally stat $on_gpu --owner -t 1ms
}

run_tests
