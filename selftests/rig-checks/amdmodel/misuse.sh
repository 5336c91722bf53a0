#!/bin/sh
# SPDX-License-Identifier: MIT
# Run by rules_host.sh: breaks each rule of the model once, and then the stand-in's trust.
set -e

use()
{
	gpu=$1 device=/sys/bus/pci/devices/0000:00:0$(($1 + 2)).0
	echo on >"$device/power/control"
	bar=$(sed -n '6s/ .*//p' "$device/resource")
}

model()
{
	modelctl "@$gpu" "$@"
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

use 0	# Fiji
poke 0xec48 0 0x2e0b 1 0xd040 0 0xd840 0x40 0xd808 0x201 0xd840 2 0xd9e0 1 0xc200 0x60040000
poke 0xc200 0xa0000000
peek 0xd2c0
poke 0xc200 0x20000004
peek 0xd406
peek 0xde5
peek 0x2004 16
model vf 1
peek 0xd040
echo auto >"$device/power/control"
until [ "$(model get power_state)" = 3 ]; do sleep 0.1; done
peek 0x2004

use 1	# Navi21
poke 0xd9c0 0xf004 0xd808 0x402
model gfxoff 1
peek 0x2004
model gfxoff 0
model pm4 graphics c0017900 1840 2

use 2	# Navi31
poke 0xdce4 1 0xd9c1 4
for packet in "graphics c0004600 18" "compute c0004600 17" "compute c0017904 1840 2" \
	      "compute c0017900 1840" "compute c0055800 0 0 0 0 0 0" "compute c0002d00 0" \
	      "compute c0044000 505 1 0 1002 0" "compute c0053c00 13 1000 0 1 1 4"; do
	model pm4 "$packet"
done

use 3	# MI100
model pm4 graphics c0004600 407

use 4	# unknown
peek 0x2004

use 1
parameters=/sys/module/amdgpu_standin/parameters
echo 1 >$parameters/rival
until [ "$(cat $parameters/misdirected)" -gt 0 ]; do
	poke 0xc200 0x40030100
done
echo 0 >$parameters/rival
