# SPDX-License-Identifier: MIT
# shellcheck shell=sh
# shellcheck disable=SC2034,SC2154 # for the tests, and from tap.sh
#
# For guests whose first GPUs are AMD's, beside amdgpu. Source it after tap.sh.

ours=/sys/module/gputally/parameters
every_chip="fiji polaris11 vega10 vega20 mi100 mi200 raven navi10 navi21 deck navi31 strix navi48"

# describe CHIP: sets the facts of its model. Fails if this guest does not have the chip.
describe()
{
	case $1 in
	fiji) id=7300 generation=8 engines=4 cus=56 slices=15 ;;
	polaris11) id=67ef generation=8 engines=2 cus=14 slices=4 ;;
	vega10) id=687f generation=9 engines=4 cus=56 slices=16 ;;
	vega20) id=66af generation=9 engines=4 cus=60 slices=14 ;;
	mi100) id=738c generation=9 engines=8 cus=120 slices=32 ;;
	mi200) id=740f generation=9 engines=8 cus=104 slices=32 ;;
	raven) id=15dd generation=9 engines=1 cus=8 slices=4 ;;
	navi10) id=731f generation=10 engines=2 cus=36 slices=14 ;;
	deck) id=163f generation=10 engines=1 cus=8 slices=4 ;;
	strix) id=150e generation=11 engines=1 cus=12 slices=4 ;;
	navi48) id=7550 generation=12 engines=4 cus=56 slices=32 ;;
	navi21) id=73bf generation=10 engines=4 cus=60 slices=14 ;;
	navi31) id=744c generation=11 engines=6 cus=84 slices=20 ;;
	unknown) id=1234 ;;
	esac
	for device in /sys/bus/pci/devices/*; do
		read -r found <"$device/device"
		[ "$found" = "0x$id" ] || continue
		chip=$1 address=${device##*/} slot=${device##*:}
		gpu=$((0x${slot%.0} - 2))
		return
	done
	return 1
}

# present CHIP...: prints those that this guest has.
present()
{
	for candidate; do
		! describe "$candidate" || echo "$candidate"
	done
}

set_level()
{
	echo "$1" >"$device/power_dpm_force_performance_level"
}

# use CHIP: describes it, and keeps it awake. A Navi gets the stable power state, which holds
# GFXOFF off and on gfx11 runs the counters' clock.
use()
{
	describe "$1" || fail "this guest has no $1"
	echo "on $chip:"
	echo on >"$device/power/control"
	case $chip in
	navi* | deck | strix) set_level profile_standard ;;
	esac
}

let_sleep()
{
	echo 0 >"$device/power/autosuspend_delay_ms"
	echo auto >"$device/power/control"
}

model()
{
	modelctl "@$gpu" "$@"
}

# model_says NAME VALUE
model_says()
{
	[ "$(model get "$1")" = "$2" ]
}

is_asleep()
{
	model_says power_state 3
}

is_counting()
{
	[ $(($(model get 0xd808) & 15)) = 1 ]
}

# samples_since LATCHES COUNT
samples_since()
{
	[ "$(model get latches)" -gt $(($1 + $2)) ]
}

allow_all()
{
	echo 1 >$ours/amd_banked
	echo 1 >$ours/amd_gfxoff_disabled
}

# measure "WORK" OPTION...: the summary of one "run" by the module, in the file "out".
measure()
{
	echo "@$gpu run $1" >script
	shift
	exits 0 gputally stat -d "$address" --source module -p 500ms --format csv "$@" -- \
		modelctl -f script
}

render_node()
{
	set -- "$device"/drm/renderD*
	echo "/dev/dri/${1##*/}"
}

debugfs()
{
	set -- "$device"/drm/card*
	echo "/sys/kernel/debug/dri/${1##*card}"
}

unbind()
{
	echo "$address" >/sys/bus/pci/drivers/amdgpu/unbind
}

bind()
{
	echo "$address" >/sys/bus/pci/drivers/amdgpu/bind
}

# This test mode skips the step in which Linux decides to leave a sleeping device asleep. amdgpu
# would then resume a GPU that it had not suspended, so every GPU is woken first.
suspend_devices()
{
	echo on | tee /sys/bus/pci/drivers/amdgpu/*/power/control >/dev/null
	echo devices >/sys/power/pm_test
	echo freeze >/sys/power/state
}

# Has amdgpu turn the index to the first shader array, read 256 registers, and turn it back.
# The position in its file holds a flag for that, the instance (here all), and a register's address.
make_amdgpu_use_the_index()
{
	dd if="$1/amdgpu_regs" of=/dev/null bs=1024 count=1 status=none \
		skip=$(((1 << 62 | 0x3ff << 44 | 0x28000) / 1024))
}

# Until stop_rival, amdgpu keeps using the index. The model tells if it is disturbed.
start_rival()
{
	files=$(debugfs)
	while [ ! -e stop ]; do make_amdgpu_use_the_index "$files"; done &
	rival=$!
}

stop_rival()
{
	: >stop
	wait "$rival"
	rm stop
}

after_test()
{
	[ -e $ours ] || insmod /modules/gputally.ko
	echo 0 >$ours/amd_banked
	echo 0 >$ours/amd_gfxoff_disabled
	for name in $every_chip unknown; do
		describe "$name" || continue
		[ -e "$device/driver" ] || bind
		printf "@$gpu %s\n" "window 0" "cpu-start 1" "force-works 0" "window-lasts 1" \
			"l2-needs-window 1" "get violations"
	done >"$folder/tidy"
	equal 0 "$(modelctl -f "$folder/tidy" | sort -u)"
}
