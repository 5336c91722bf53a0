#!/bin/sh
# SPDX-License-Identifier: MIT
# Usage: demo.sh CHIP_NAME. What "make demo" runs in each of its guests.
set -e

driver=$(basename "$(readlink /sys/class/misc/gputally0/device/driver)")
echo
echo "Linux $(uname -r) in QEMU, on a modelled $1 beside $driver"
case $driver in
i915)
	command='gputally stat -- modelctl -f selftests/rig/demo.workload'
	;;
xe)
	command='gputally stat -- modelctl -f selftests/rig/demo-xe2.workload'
	;;
amdgpu)
	# 1,000 work groups of 1,000 clocks, submitted through amdgpu. Each is busy for 750 clocks.
	# On each shader engine, it is one wave of 70 vector instructions; on each L2 slice, it
	# hits three times and misses once.
	command="gputally stat -m GPUBusy,Wavefronts,VALUInsts,L2CacheHit -- \\
    amdwork /dev/dri/renderD128 \\
    'dispatch 1000 1000 GRBM:2=750 SQ:4=1 SQ:26=70 TCC:20=3 TCC:22=1'"
	;;
*)
	echo "no driver has bound to the GPU" >&2
	exit 1
	;;
esac
echo "\$ $command"
eval "$command"
