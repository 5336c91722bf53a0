#!/bin/bash
# SPDX-License-Identifier: MIT
#
# Usage: prepare.sh KERNEL_RELEASE FIRMWARE_FOLDER INTEL_DRIVER PCI_ID[,PCI_ID...]
#
# Chooses the DRM drivers for a guest's GPUs, and writes the made-up firmware that they load
# into FIRMWARE_FOLDER. Prints a line for each driver: the module's name, then its parameters.
# INTEL_DRIVER is "xe", "i915-guc" (i915 with GuC submission), or "default" for the driver
# that a distribution would give each GPU.
set -euo pipefail

here=$(dirname "$0") intel=() amd=()
for id in ${4//,/ }; do
	if [[ $id == 1002:* ]]; then amd+=("${id#*:}"); else intel+=("${id#*:}"); fi
done
((${#amd[@]} == 0)) || "$here/amd.sh" "$1" "$2" "${amd[@]}"
((${#intel[@]} == 0)) || "$here/intel.sh" "$1" "$2" "$3" "${intel[@]}"
