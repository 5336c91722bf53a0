#!/bin/sh
# SPDX-License-Identifier: MIT
# Packets that the model must execute.
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh

test_aqlprofiles_buffers_run_on_vega10()
{
	need_vendor_data
	# Without the indirect buffer packets, which only point at the others.
	sed -n "/^'Build/ { /IndirectBuffer/d; s/.*: //; s/^/@2 pm4 compute /; p }" \
		"$VENDOR_DATA/amd/pm4-dump-gfx900.txt" |
		sed '/00001808 00000402/ i @2 run 0 SQ:4=5+1 TCC:3=7+1' >script
	modelctl @2 reset
	modelctl -f script
	equal 0 "$(modelctl @2 get violations)"
	equal 3005 "$(modelctl @2 peek 0x04132018)"
	equal 9 "$(modelctl @2 peek 0x04132068)"
}

test_graphics_queue_counts_and_writes_memory()
{
	cat >script <<-EOF
	@7 reset
	@7 pm4 graphics c0017904 1a80 9 c0017900 1808 1 ffff1000 c0001000 0
	@7 run 0 GDS:9=1
	@7 pm4 graphics c0004600 17
	@7 run 0 GDS:9=0x200000003
	@7 pm4 graphics c0004600 18 c0017900 1808 402 c0044000 10504 d280 0 1000 1
	@7 get window
	@7 peek 0x100001000
	@7 peek 0x100001004
	@7 pm4 graphics c0043700 500 2000 0 a b c0064900 528 20000000 3000 0 c 0 0
	@7 pm4 graphics c0053c00 13 3000 0 c ffffffff 4
	@7 peek 0x2004
	@0 pm4 graphics c0044700 528 4000 40000000 d e
	@0 peek 0x4004
	EOF
	equal "0 3 2 11 14" "$(modelctl -f script | xargs)"
}

test_bad_commands_are_refused()
{
	for command in "run 1 GL2C:1=1" "run 1 GRBM:64=1" "run 1 TA:1" "run 1 stage=7" \
		       "pm4 dma 0" "pm4 compute 100000000" "instances" "window"; do
		refuses 1 "the model refused" modelctl "$command"
	done
}

run_tests
