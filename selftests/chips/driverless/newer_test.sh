#!/bin/sh
# SPDX-License-Identifier: MIT
# Owner mode on Xe3 and on the variants of older chips; and rules that came with Meteor Lake.
# shellcheck disable=SC2086 # $on_gpu and $xe2_units are several words
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh
# shellcheck source=selftests/support/workload.sh
. selftests/support/workload.sh
# shellcheck source=selftests/support/chips.sh
. selftests/support/chips.sh

test_each_chip_measures_the_workload_under_its_own_name()
{
	for name in ptl ptlu wcl nvl nvls nvlu nvlp arlgt2 adls; do
		use $name
		model state >before
		measures --owner
		model state | same_as before
		gputally list >out
		grep -qE "$address .* $name " out || fail "$(cat out)"
	done
}

# The library of release 0.2.0 opens no lease on a chip whose name it does not know.
test_the_module_gives_a_variant_the_name_of_its_base()
{
	for pair in wcl:ptl arlgt2:mtlgt3 adls:adl; do
		use ${pair%:*}
		equal ${pair#*:} "$(cat "/sys/class/misc/gputally$gpu/chip")"
	done
}

test_bits_of_the_control_register_that_xe_keeps_are_kept()
{
	use wcl
	model poke 0xdaf4 $((1 << 30))
	printf 'run 65536\nget 0xdaf4\n' | to_script
	exits 0 gputally stat $on_gpu --owner -- sh -c 'modelctl -f script >during'
	equal "1 1" "$(($(cat during) >> 30)) $(($(model get 0xdaf4) >> 30))"
	model poke 0xdaf4 0
}

test_a_capture_does_not_start_without_the_semaphore_for_steering()
{
	use wcl
	model stuck 0xfd0 0
	refuses 1 "at register 0xfd0" gputally stat $on_gpu --owner -t 1ms
	model stuck 0 0
	equal "0 0" "$(model get enabled) $(model get forcewake)"
}

test_from_xe2_the_timestamp_has_one_source()
{
	for pair in acmgt3:4000000 wcl:19200000; do
		use ${pair%:*}
		model poke 0xa26c 1
		equal ${pair#*:}, "$(constants GpuTimestampFrequency -- --owner)"
		model poke 0xa26c 0
	done
}

# This comes last, as it changes the fuses. The answers follow the rules of Intel's own library.
test_units_that_metrics_divide_by()
{
	while read -r name units; do
		use $name
		equal $units "$(constants $xe2_units -- --owner)"
	done <<-EOF
	ptlu 1,4,1,2,1,1,1,2,2,
	nvl ,4,1,,1,1,,,,
	nvls 1,2,1,2,1,1,1,1,1,
	nvlp 2,8,2,2,1,1,4,4,4,
	EOF

	# Cores in the second slice alone; two nodes of 3 banks; 3 compute slices on 2 engines.
	use ptl
	printf 'poke %s %s\n' 0x913c 0xf00 0x9144 0xc0 0x9118 0x30000 0x9130 7 0x9114 0xb0000 \
		0x14804 $((0 | 1 << 3 | 2 << 6 | 0 << 9)) | to_script
	modelctl -f script
	equal 1,6,2,2,2,2,1,2,2, "$(constants $xe2_units -- --owner)"
}

run_tests
