#!/bin/bash
# SPDX-License-Identifier: MIT
# Usage: amd.sh KERNEL_RELEASE FIRMWARE_FOLDER DEVICE_ID...; see prepare.sh.
echo amdgpu_standin
