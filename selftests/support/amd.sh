# SPDX-License-Identifier: MIT
# shellcheck shell=sh
# shellcheck disable=SC2034,SC2154 # for the tests, and from tap.sh
#
# For guests with AMD GPUs. Source it after tap.sh.

ours=/sys/module/gputally/parameters
standin=/sys/module/amdgpu_standin/parameters

# use CHIP: sets $gpu to its index, and the facts of its model.
use()
{
	case $1 in
	fiji) gpu=0 generation=8 engines=4 cus=56 ;;
	polaris11) gpu=1 generation=8 engines=2 cus=14 ;;
	vega10) gpu=2 generation=9 engines=4 cus=56 ;;
	vega20) gpu=3 generation=9 engines=4 cus=60 ;;
	mi100) gpu=4 generation=9 engines=8 cus=120 ;;
	mi200) gpu=5 generation=9 engines=8 cus=104 ;;
	raven) gpu=6 generation=9 engines=1 cus=8 ;;
	navi21) gpu=7 generation=10 engines=4 cus=60 ;;
	navi31) gpu=8 generation=11 engines=6 cus=84 ;;
	esac
	chip=$1 address=$(printf 0000:00:%02x.0 $((gpu + 2)))
	echo "on $chip:"
}

model()
{
	modelctl "@$gpu" "$@"
}

allow_all()
{
	echo 1 >$ours/amd_banked
	echo 1 >$ours/amd_gfxoff_disabled
}

# measure "WORK" OPTION...: the summary of one "run", in the file "out".
measure()
{
	echo "@$gpu run $1" >script
	shift
	exits 0 gputally stat -d "$address" -p 500ms --format csv "$@" -- modelctl -f script
}

is_counting()
{
	[ $(($(model get 0xd808) & 15)) = 1 ]
}

after_test()
{
	echo 0 >$standin/rival
	for device in /sys/class/misc/gputally*/device; do
		[ -e "$device/driver" ] ||
			basename "$(readlink "$device")" >/sys/bus/pci/drivers/amdgpu/bind
	done
	echo 0 >$ours/amd_banked
	echo 0 >$ours/amd_gfxoff_disabled
	for index in 0 1 2 3 4 5 6 7 8; do
		printf "@$index %s\n" "window 0" "gfxoff 0" "get violations"
	done >"$folder/tidy"
	equal 0 "$(modelctl -f "$folder/tidy" | sort -u)"
	equal 0 "$(cat $standin/misdirected)"
}
