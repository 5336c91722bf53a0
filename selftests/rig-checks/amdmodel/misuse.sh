#!/bin/sh
# SPDX-License-Identifier: MIT
# Run by rules_host.sh: breaks each rule of the model once, beside amdgpu.
set -e
# shellcheck source=selftests/support/amd.sh
. selftests/support/amd.sh

until_true()
{
	until "$@"; do sleep 0.1; done
}

take()
{
	use "$1"
	bar=$(sed -n '6s/ .*//p' "$device/resource")
}

peek()
{
	devmem $((bar + 4 * $1)) "${2:-32}" >/dev/null
}

# poke OFFSET VALUE...
poke()
{
	while [ $# -gt 0 ]; do
		devmem $((bar + 4 * $1)) 32 "$2"
		shift 2
	done
}

# amdgpu_writes OFFSET BYTES
amdgpu_writes()
{
	printf %b "$2" | dd of="$(debugfs)/amdgpu_regs" bs=4 seek=$(($1)) conv=notrunc status=none
}

take fiji
amdgpu_writes 0xec48 '\0\0\0\0'	# what amdgpu may do, nobody else may
poke 0xec48 0 0x2e0b 1 0xd040 0 0xd840 0x40 0xd808 0x201 0xd840 2 0xd9e0 1 0xc200 0x60040000
poke 0xc200 0xa0000000
peek 0xd2c0
poke 0xc200 0x20000004
peek 0xd406
poke 0xc200 0xe0000000
peek 0xde5
peek 0x2004 16
model pm4 graphics c0044700 528 4000 20000000 1 0 c0053c00 13 4000 0 1 1 4
model pm4 graphics c0004600 1b c0044000 504 d040 0 1000 0
model vf 1
peek 0xd040

take navi21
poke 0xd9c0 0xf004 0xd808 0x402
model pm4 graphics c0017900 1840 2
amdgpu_writes 0xc200 '\0\0\0\100'
poke 0xc200 0x40010000
amdgpu_writes 0xc200 '\0\0\0\340'
set_level auto
until_true model_says gfxoff 1
peek 0x2004
let_sleep
until_true is_asleep
peek 0x2004

take navi31
poke 0xdce4 1 0xd9c1 4
for packet in "graphics c0004600 18" "compute c0004600 17" "compute c0017904 1840 2" \
	      "compute c0017900 1840" "compute c0055800 0 0 0 0 0 0" "compute c0002e00 0" \
	      "compute c0044000 505 1 0 1002 0" "compute c0053c00 13 1000 0 1 1 4"; do
	model pm4 "$packet"
done
model pm4 compute c0012d00 3 2
model pm4 compute c0031500 1 1 1 1
model pm4 compute c0017900 200 0
model pm4 compute c0003d00 7

take mi100
model pm4 graphics c0004600 407

take unknown
peek 0x2004

# The module is held to the same rules: its samples stray once the counters are no longer its own.
take vega10
model pm4 graphics c0064900 528 20000000 3000 0 1 0 0
gputally stat -d "$address" -m GRBM:2 -- modelctl "@$gpu" vf 1 || true
