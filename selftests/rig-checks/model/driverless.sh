#!/bin/sh
# SPDX-License-Identifier: MIT
# Run by rules_host.sh, in a guest with no driver: drives each GPU by hand, rightly and wrongly.
set -e

use()
{
	gpu=$1 device=/sys/bus/pci/devices/0000:00:0$(($1 + 2)).0
	echo 1 >"$device/enable"
	bar=$(head -c 18 "$device/resource")
}

model()
{
	modelctl "@$gpu" "$@"
}

peek()
{
	echo $(($(devmem $((bar + $1)) 32)))
}

# poke OFFSET VALUE...
poke()
{
	while [ $# -gt 0 ]; do
		devmem $((bar + $1)) 32 "$2"
		shift 2
	done
}

write_entry()
{
	devmem $((bar + 0x800000 + 8 * $1)) 64 "$2"
}

# start_gen12 BUFFER CONTROL
start_gen12()
{
	poke 0xdb00 "$1" 0xdb08 $(($1 | 1)) 0xdb04 "$1" 0xdaf4 "$2"
}

use 0	# Haswell
poke 0xa188 0x20002 0x2368 0x400001 0x23b0 0x400000 0x2364 0x400000 0x2360 0x15 0x2364 0x400000
peek 0x300000 >/dev/null

use 1	# Cherryview
poke 0x1300b0 0x20002 0x9840 0x80 0x1300b8 0x20002
write_entry 0x400 0
poke 0x2b0c 0x400000 0x2b14 0x400001 0x2b10 0x400000 0x2b00 0x15 0x2b08 0

use 2	# DG2
poke 0xa188 0x20002 0xa278 0x20002 0xdaf8 0x40264026 0xe458 0x5004
start_gen12 0 0x15
model run 2000
echo "not resumed $(peek 0xda90)"
poke 0xdaf4 0 0x2b28 1
start_gen12 0 0x15
model run 1000 eu_active=5 memory_reads=7
echo "gated $(peek 0xd9b8) $(peek 0xdb20) $(peek 0xda90) $(peek 0x2358)"
poke 0xdaf4 0 0xe4f0 0x200020 0xe4f4 0x10001
start_gen12 0 0x15
model run 1000 eu_active=0x1ffffffff
model step-on-read 0xd9b8 eu_active=1
echo "carry $(peek 0xd9bc) $(peek 0xd9b8) $(peek 0xd9bc)"
model ratios 30 60
echo "frequency $(($(peek 0x1381b4) >> 11))"
echo "violations $(model get violations)"
poke 0xceec 1

use 3	# Meteor Lake
write_entry 0x400 0
poke 0xa188 0x20002 0xa278 0x20002 0xdaf8 0x260026
peek 0x802000 >/dev/null
echo "accesses $(model get ggtt_accesses) $(model get violations)"
start_gen12 0 0x15

use 4	# Lunar Lake
poke 0xa188 0x20002 0xa278 0x20002
for entry in $(seq 63); do
	write_entry "$entry" 0
done
echo "paced $(model get violations)"
write_entry 64 0
poke 0xceec 1 0x13308 0x5a00
start_gen12 0x401000 0x105
poke 0xdb00 0x401100
