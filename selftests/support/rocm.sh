# SPDX-License-Identifier: MIT
# shellcheck shell=sh
# shellcheck disable=SC2034,SC2154 # for the tests, and from unmodified.sh
#
# A program that is linked only to the HSA runtime. Source it after unmodified.sh.

rocm=$top/build/selftests/rig/rocm
PATH=$rocm:$PATH
[ -e /dev/kfd ] || skip_all "this kernel has no KFD"
[ -e "$rocm/hsawork" ] || skip_all "hsawork was not built: it needs the HSA runtime, clang and lld"

# Without this file, libdrm complains in each run of the program.
[ -e /usr/share/libdrm/amdgpu.ids ] ||
	{ mkdir -p /usr/share/libdrm && echo 1.0.0 >/usr/share/libdrm/amdgpu.ids; }

scale=_Z5scaleIfEvPT_i

# take_for_rocm CHIP: as "take". Also sets the runtime's name for it, and the length of its tick.
take_for_rocm()
{
	take "$1"
	case $chip in
	mi100) isa=gfx908 tick_ns=40 ;;
	mi200) isa=gfx90a tick_ns=40 ;;
	navi21) isa=gfx1030 tick_ns=10 ;;
	esac
}

# with_three_kernels COMMAND...: runs it with the program as its last arguments. That has 30 work
# groups of fill, 45 of scale, and 25 of reduce, which has twice the waves in each.
with_three_kernels()
{
	"$@" hsawork "$isa" "dispatch 0 fill 10 $cost" "times 5" "dispatch 1 reduce 5 $cost SQ:4=2" \
		"dispatch 0 $scale 45 $cost" "dispatch 1 fill 20 $cost" wait
}

# measure OPTION... -- COMMAND...: leaves the results in the file "results", as CSV.
measure()
{
	gputally stat -d "$address" --format csv -o results "$@"
}

# Each kernel's name, calls and waves in one line, after --by kernel -m Wavefronts.
calls_and_waves()
{
	awk -F , 'NR > 1 { print $1, $2, $NF }' results | xargs
}
