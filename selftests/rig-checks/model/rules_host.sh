#!/bin/sh
# SPDX-License-Identifier: MIT
# What i915 cannot show: that each GPU refuses misuse, and the GPUs that it does not drive here.
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh

kernel=${KERNELS%% *}

guest()
{
	(cd "$top" && selftests/rig/vm.sh -n -k "$CACHE/linux-$kernel" \
		-m "build/module-$kernel/kmod/gputally.ko" -g 0416,22b0,56a0,7d55,64a0 \
		-a selftests/rig-checks/model/driverless.sh selftests/rig-checks/model/driverless.sh)
}

test_each_variant_keeps_its_own_rules()
{
	refuses 1 "the model saw" guest
	tr -d '\r' <out >readings
	same_as readings <<-EOF
	not resumed 0
	gated 0 7 62500 1500
	carry 1 0 2
	frequency 60
	violations 0
	accesses 2 1
	paced 0
	EOF
	while read -r gpu violation; do
		contains err "GPU $gpu: VIOLATION: $violation"
	done <<-EOF
	0 write to 0x2368 without a look at the GT FIFO
	0 write to 0x2364 while the unit is running
	0 access beyond the end of the GGTT
	1 access to 0x9840 without forcewake
	1 enabled before the buffer's GGTT entries were flushed
	1 status 0 written without both wrap bits
	2 write to 0xceec while the unit is running
	3 the module used the GGTT through BAR0
	3 enabled without a buffer, but with a source of reports
	4 more than 63 GGTT writes
	4 write to 0xceec, which this GPU lacks
	4 write to 0x13308 without the semaphore
	4 control 0x105 selects a format
	4 the copies of PEC33's selector differ
	4 head 0x401100 is not at a report
	EOF
}

# drivers RELEASE CHOICE IDS: each driver, and the parameter that says how it was chosen.
drivers()
{
	"$top/selftests/rig/drivers/prepare.sh" "$1" . "$2" "$3" >lines || return
	cut -d ' ' -f 1,2 lines | xargs
}

test_each_gpu_gets_its_own_driver()
{
	equal "i915 enable_guc=-1 xe force_probe=64a0,e20b" \
	      "$(drivers 6.12.0 default 9a49,64a0,7d55,e20b)"
	equal "i915 enable_guc=1 xe force_probe=64a0" "$(drivers 7.3.0 i915-guc 9a49,64a0)"
	equal "xe force_probe=9a49,56a0" "$(drivers 6.12.0 xe 9a49,56a0)"
	exits 0 drivers 6.1.0-40 default 9a49,64a0
	equal "i915 enable_guc=-1" "$(cat out)"
	contains err "Linux 6.1.0-40 has no xe to drive 64a0"
	refuses 1 "Linux 6.1.0-40 has no xe to drive 9a49" drivers 6.1.0-40 xe 9a49
}

run_tests
