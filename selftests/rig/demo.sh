#!/bin/sh
# SPDX-License-Identifier: MIT
# What "make demo" runs in the guest.
set -e

echo
echo "Linux $(uname -r) in QEMU, on a modelled Tiger Lake with $(basename \
	"$(readlink /sys/class/misc/gputally0/device/driver)") bound"
echo "\$ gputally stat -- modelctl -f selftests/rig/demo.workload"
gputally stat -- modelctl -f selftests/rig/demo.workload
