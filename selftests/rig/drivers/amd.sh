#!/bin/bash
# SPDX-License-Identifier: MIT
#
# Usage: amd.sh KERNEL_RELEASE FIRMWARE_FOLDER DEVICE_ID...; see prepare.sh.
#
# amdgpu reads the header of each firmware file, and hands the rest to the GPU. The model runs
# no firmware, so the files here are headers followed by zeros.
set -euo pipefail

release=$1 folder=$2/amdgpu
shift 2

# amdgpu numbers a chip's blocks: common, memory, interrupts, graphics, DMA, and then the SMU,
# display and video. The model has no display or video, and an SMU only for some chips.
up_to_dma=0x1f up_to_smu=0x3f all=0xffffffff

# describe DEVICE_ID: sets the mask of the blocks that amdgpu may drive, the prefix of the
# firmware files, and the files that are particular to the chip. A name with "/" has no prefix.
# A "shape" is that of AMD's own gpu_info file: engines, CUs, arrays, RBs and L2 slices.
describe()
{
	shape=()
	case $1 in
	7300) mask=$up_to_dma prefix=fiji files='sdma sdma1' ;;
	67ef) mask=$up_to_dma prefix=polaris11 files='sdma sdma1 mc pfp_2 me_2 ce_2 mec_2 mec2_2' ;;
	687f) mask=$up_to_dma prefix=vega10 files='sdma sdma1' shape=(4 16 1 4 16) ;;
	66af) mask=$up_to_dma prefix=vega20 files='sdma sdma1' ;;
	15dd) mask=$up_to_dma prefix=raven files='sdma' shape=(1 11 1 2 4) ;;
	738c) mask=$up_to_smu prefix=arcturus files='sdma smc' shape=(8 16 1 8 16) ;;
	740f) mask=$up_to_smu prefix=aldebaran files='sdma smc' ;;
	74a1) mask=$up_to_dma prefix=gc_9_4_3 files='/sdma_4_4_2' ;;
	75a0) mask=$up_to_dma prefix=gc_9_5_0 files='/sdma_4_4_4' ;;
	731f) mask=$up_to_smu prefix=navi10 files='sdma smc' ;;
	163f) mask=$all prefix=vangogh files='sdma' ;;
	150e) mask=$all prefix=gc_11_5_0 files='imu mes_2 mes1 /sdma_6_1_0' ;;
	7550) mask=$all prefix=gc_12_0_1 files='imu uni_mes /sdma_7_0_1 /smu_14_0_3' ;;
	73bf) mask=$all prefix=sienna_cichlid files='sdma smc' ;;
	*) mask=$all prefix=gc_11_0_0 files='imu mes mes_2 mes1 /sdma_6_0_0 /smu_13_0_0' ;;
	esac
}

# Prints each number as four bytes, the lowest first.
dwords()
{
	local number escapes

	for number; do
		printf -v escapes '\\x%02x' $((number & 255)) $((number >> 8 & 255)) \
			$((number >> 16 & 255)) $((number >> 24))
		printf %b "$escapes"
	done
}

file_size=1024 header_size=256 code_size=64

# header FORMAT VERSION [FIELD...]: the common header, and the fields of one kind of file.
header()
{
	dwords $file_size $header_size "$1" 0 "$2" $code_size $header_size 0 "${@:3}"
	printf '\0\0\0\0%.0s' $(seq $((header_size / 4 - 8 - ($# - 2))))
}

contents()
{
	case $1 in
	*_gpu_info) # After the shape come the sizes of buffers and of waves.
		header 1 1 1
		dwords "${shape[@]}" 256 32 32 1792 2048 1 64 10 32 64 ;;
	*_mes*) header 1 1000 1 $code_size $header_size 1 $code_size $header_size ;;  # code, data
	*_rlc) header 2 1000 1 ;;
	sdma_4*) header 1 1000 20 ;;
	sdma_7*) header 3 1000 1 $header_size $code_size ;;
	sdma_*) header 2 1000 ;;
	*_sdma*) header 1 100 20 ;;	# so old that amdgpu sets up no paging queues
	gc_11_0_0_pfp) header 1 2240 60 ;;	# the first that know PERF_COUNTER_WINDOW
	gc_11_0_0_mec) header 1 2290 60 ;;
	gc_12_*_pfp | gc_12_*_me*) header 2 2500 60 $code_size $header_size $code_size $header_size ;;
	*_pfp* | *_me* | *_ce*) header 1 1000 60 ;;
	*) header 1 1000 ;;
	esac
}

mkdir -p "$folder"
ids='' masks=''
for id; do
	describe "$id"
	ids+=,0x$id masks+=,$mask
	for part in pfp me ce mec mec2 rlc $files ${shape:+gpu_info}; do
		if [[ $part == /* ]]; then name=${part#/}; else name=${prefix}_$part; fi
		contents "$name" >"$folder/$name.bin"
	done
done
truncate -s $file_size "$folder"/*.bin

echo "amdgpu_shim ids=${ids#,} block_masks=${masks#,}"
# The driver loads the firmware itself, as there is no security processor. A small GART and one
# compute ring save time. Without runpm=1, MI100 would never suspend.
parameters='fw_load_type=0 dc=0 num_kcq=1 runpm=1'
if printf '%s\n' "$release" 6.13 | sort -CV; then
	echo "amdgpu $parameters gartsize=32"
else
	# A newer amdgpu that loads the firmware itself drives the SMU only if it is told to.
	echo "amdgpu $parameters gartsize=64 dpm=1"
fi
