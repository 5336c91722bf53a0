#!/bin/sh
# SPDX-License-Identifier: MIT
# The commands of the manual's first steps print what that page shows.
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh
# shellcheck source=selftests/support/workload.sh
. selftests/support/workload.sh
# shellcheck source=selftests/support/howto.sh
. selftests/support/howto.sh

# write_phase NAME PERIODS ACTIVE STALLED WORK: a program that keeps the GPU busy for so many
# sampling periods. A period is 16,384 ticks and 1,024,000 clocks. The 96 EUs are active and
# stalled for the given eighths of that time.
write_phase()
{
	clocks=$(($2 * 1024000))
	cat >"$1" <<-EOF
	#!/bin/sh -e
	modelctl run $(($2 * 16384)) busy=$clocks eu_active=$((clocks * 96 * $3 / 8)) \\
		eu_stalled=$((clocks * 96 * $4 / 8)) $5
	EOF
	chmod +x "$1"
}

# So the EUs are stalled for 12.5%, 62.5% and 12.5% of the phases, and 42.5% of the frame. Of the
# texels, 2%, 50% and 5% miss the cache.
write_frame()
{
	write_phase shadows 4 6 1 "vs=120000 ps=64800 texel_quads=100000 texel_miss_quads=2000"
	write_phase lighting 12 2 5 "ps=129600 texel_quads=4000000 texel_miss_quads=2000000"
	write_phase bloom 4 6 1 "ps=32400 texel_quads=1000000 texel_miss_quads=50000"
	# The model's clock stands still between commands, so the first sample must be brought about.
	sed -i '1a modelctl align 16384' shadows
	printf '%s\n' '#!/bin/sh -e' ./shadows ./lighting ./bloom >frame
	chmod +x frame
}

test_the_first_steps_lead_to_the_finding()
{
	[ -e /modules/gputally.ko ] || skip "only the rig's guest has the module to load again"
	rmmod gputally
	mkdir build
	ln -s /modules/gputally.ko build
	write_frame
	follow_here first-steps.rst 0
}

run_tests
