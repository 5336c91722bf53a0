#!/bin/sh
# SPDX-License-Identifier: MIT
# That the model catches misuse. It fails a run, so it has a guest of its own.
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh

kernel=${OUT##*-}

guest()
{
	(cd "$top" && selftests/rig/vm.sh -k "$CACHE/linux-$kernel" -o "$1" \
		-m "build/module-$kernel/kmod/gputally.ko" \
		-g 1002:7300,1002:73bf,1002:744c,1002:738c,1002:1234,1002:687f \
		-a selftests/support/amd.sh \
		-a selftests/rig-checks/amdmodel/misuse.sh selftests/rig-checks/amdmodel/misuse.sh)
}

test_misuse_is_caught()
{
	refuses 1 "the model saw" guest "$PWD"
	contains console.log "rig-status: 0"
	contains err "GPU 5: VIOLATION: access to 0xd808 in a virtual function"
	contains err "GPU 5: VIOLATION: RELEASE_MEM 0xc0064900 at dword 0 does not follow ZPASS_DONE"
	sed -n 's/^# model: GPU \([0-4]\): VIOLATION:/\1/p' err >violations
	same_as violations <<-EOF
	0 write to 0xec48, which is not a profiler's
	0 write to 0x2e0b, which is not a profiler's
	0 write to 0xd040, a read-only result of GRBM
	0 select 0x40 of GRBM is more than an event
	0 CP_PERFMON_CNTL 0x201 asks for more than plain counting
	0 select 0xd840 changed while counting
	0 control 0xd9e0 changed while counting
	0 index 0x60040000 is beyond the chip
	0 read of banked 0xd2c0 with the broadcast index 0xa0000000
	0 index 0x20000004 names no instance of CB
	0 read of 0xde5, which no profiler needs
	0 access of 2 bytes at byte 0x8010
	0 WAIT_REG_MEM 0xc0053c00 at dword 6 waits for one end-of-pipe event, but gfx8 is idle only after two
	0 COPY_DATA 0xc0044000 at dword 2 reads a result before PERFCOUNTER_SAMPLE has left the pipe
	0 access to 0xd040 in a virtual function
	1 stopped with an SQ counter selected, which hangs gfx10.3
	1 SET_UCONFIG_REG 0xc0017900 at dword 0 writes a select without resetting the filter
	1 index written while amdgpu is using it
	1 amdgpu found the index borrowed
	1 access to 0x2004 during GFXOFF
	1 access to 0x8010 in D3
	2 write to 0xdce4, which is not a profiler's
	2 write to 0xd9c1, which is not a profiler's
	2 EVENT_WRITE 0xc0004600 at dword 0 has PERFCOUNTER_STOP, which hangs gfx11
	2 EVENT_WRITE 0xc0004600 at dword 0 has a graphics event on a compute queue
	2 SET_UCONFIG_REG 0xc0017904 at dword 0 resets the filter on a compute queue
	2 SET_UCONFIG_REG 0xc0017900 at dword 0 is cut short
	2 ACQUIRE_MEM 0xc0055800 at dword 0 has the wrong length
	2 packet 0xc0002e00 at dword 0 is unknown
	2 COPY_DATA 0xc0044000 at dword 0 has a null or misaligned address
	2 WAIT_REG_MEM 0xc0053c00 at dword 0 would wait for ever
	2 DRAW_INDEX_AUTO 0xc0012d00 at dword 0 draws on a compute queue
	2 DISPATCH_DIRECT 0xc0031500 at dword 0 has a shader that does not say what it costs
	2 SET_UCONFIG_REG 0xc0017900 at dword 0 narrows the index without telling the firmware
	2 a buffer ends inside a pair of PERF_COUNTER_WINDOW packets
	3 EVENT_WRITE 0xc0004600 at dword 0 is on a graphics queue, which this chip lacks
	4 access to an unknown chip
	EOF
}

run_tests
