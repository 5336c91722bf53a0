#!/bin/bash
# SPDX-License-Identifier: MIT
# Usage: intel.sh KERNEL_RELEASE FIRMWARE_FOLDER INTEL_DRIVER DEVICE_ID...; see prepare.sh.
if [[ $3 == xe ]]; then echo xe_standin; else echo i915 enable_guc=0; fi
