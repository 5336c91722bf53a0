#!/bin/sh
# SPDX-License-Identifier: MIT
# Live: formulas, long rows, several GPUs at once, and the processes of top.
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh
# shellcheck source=selftests/support/workload.sh
. selftests/support/workload.sh

mkdir -p /dev/pts && mount -t devpts devpts /dev/pts

test_a_formula_is_measured_and_recorded()
{
	# shellcheck disable=SC2086
	exits 0 gputally record -o run.rec -m 'MissRate=100*SamplerTexelMisses/SamplerTexels' -- $workload
	exits 0 gputally report run.rec --summary --format csv
	equal "MissRate 6.25" "$(values <out)"
}

# Each run takes 96 periods of 853 us.
test_stat_prints_a_row_for_each_stretch()
{
	printf '%s\n' "align 16384" "run 1572864 written_quads=96" "run 1572864 written_quads=960" >script
	exits 0 gputally stat -I 81.92ms -m SamplesWritten --format csv -- modelctl -f script
	same_as out <<-EOF
	start_ns,end_ns,flags,SamplesWritten
	0,81920000,,384
	81920000,163840000,,3840
	EOF
}

test_several_gpus_are_measured_together()
{
	for gpu in 0 1 2; do
		printf '@%d %s\n' $gpu "align 16384" $gpu "run 163840 written_quads=$((gpu + 1))0"
	done >script
	set -- -m SamplesWritten -- modelctl -f script
	exits 0 gputally stat -d all --format csv "$@"
	equal "value,gpu 40,0000:00:02.0 80,0000:00:03.0 120,0000:00:04.0" "$(cut -d, -f2,6 out | xargs)"
	exits 0 gputally stat -d 2 -d 0 -d 00:04.0 --format prometheus "$@"
	equal "04.0 120 02.0 40" \
	      "$(sed -n 's/^gputally_value{gpu="0000:00:\(....\)".*pass="1".*}/\1/p' out | xargs)"

	refuses 2 "--by, -r and -I are for one GPU" gputally stat -d all -I 1s
	refuses 2 "record is for one GPU" gputally record -d all -o run.rec
}

top_shows()
{
	tmux capture-pane -p | grep -Eq "$1"
}

test_top_lists_the_processes()
{
	[ -e /proc/net/unix ] || skip "tmux needs CONFIG_UNIX"
	mkfifo requests replies
	submit /dev/dri/renderD128 <>requests 1<>replies &
	echo 0 >requests
	read -r _ <replies
	grep -q drm-resident /proc/$!/fdinfo/* || skip "this i915 does not tell of memory"
	export LANG=C.UTF-8 TMUX_TMPDIR="$PWD"
	tmux new-session -d -x 80 -y 24 "gputally top -d 0 -m GpuBusy -p 100ms"
	eventually top_shows "^ +$! submit "
	top_shows "pid process +memory +busy engines"
	kill $!
	eventually eval '! top_shows submit'
	tmux send-keys q
	eventually eval '! pidof gputally'
}

run_tests
