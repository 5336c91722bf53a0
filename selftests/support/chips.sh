# SPDX-License-Identifier: MIT
# shellcheck shell=sh
# shellcheck disable=SC2034,SC2154 # for the tests, and from tap.sh
#
# For guests with GPUs of several generations: what each model is, and the demo
# workload scaled to it. Source it after workload.sh.

# describe CHIP: sets the facts of its model.
describe()
{
	chip=$1 threads=7
	case $chip in
	hsw) id=0416 eus=20 hz=12500000 ;;
	bdw) id=1616 eus=24 hz=12500000 ;;
	chv) id=22b0 eus=16 hz=12500000 ;;
	sklgt2) id=1912 eus=24 hz=12000000 ;;
	bxt) id=5a84 eus=18 hz=19200000 threads=6 ;;
	icl) id=8a52 eus=64 hz=19200000 ;;
	ehl) id=4571 eus=32 hz=19200000 ;;
	tglgt2) id=9a49 eus=96 hz=19200000 ;;
	adl) id=46a6 eus=96 hz=19200000 ;;
	acmgt3) id=56a0 eus=512 hz=38400000 threads=8 ;;
	mtlgt3) id=7d55 eus=128 hz=38400000 threads=8 ;;
	lnl) id=64a0 eus=64 hz=19200000 threads=8 ;;
	bmg) id=e20b eus=160 hz=19200000 threads=8 ;;
	adls) id=4680 eus=96 hz=19200000 ;;
	arlgt2) id=7d51 eus=128 hz=38400000 threads=8 ;;
	ptl) id=b080 eus=96 hz=19200000 threads=10 ;;
	ptlu) id=b090 eus=32 hz=19200000 threads=10 ;;
	wcl) id=fd80 eus=16 hz=19200000 threads=10 ;;
	nvl) id=d74a eus=32 hz=19200000 threads=10 ;;
	nvls) id=d740 eus=16 hz=19200000 threads=10 ;;
	nvlu) id=d741 eus=32 hz=19200000 threads=10 ;;
	nvlp) id=d750 eus=96 hz=19200000 threads=10 ;;
	esac
}

# The names of the guest's Intel GPUs from Gen12 on, in the order of their slots.
chips_here()
{
	cat /sys/bus/pci/devices/*/device | while read -r found; do
		for name in tglgt2 adl acmgt3 mtlgt3 lnl bmg ptl wcl nvls nvlp; do
			describe $name
			[ "$found" != "0x$id" ] || echo $name
		done
	done | xargs
}

# use CHIP: sets $gpu to its index, and the facts of its model and its driver.
use()
{
	describe "$1"
	gpu=0
	until address=$(printf 0000:00:%02x.0 $((gpu + 2))) &&
		read -r found <"/sys/bus/pci/devices/$address/device" && [ "$found" = "0x$id" ]; do
		gpu=$((gpu + 1))
		[ $gpu -lt 12 ] || fail "this guest has no $chip"
	done
	sysfs=/sys/bus/pci/devices/$address debugfs=/sys/kernel/debug/dri/$address
	driver=$(readlink "$sysfs/driver" || true) driver=${driver##*/}
	# Options for a period of 16,384 ticks.
	on_gpu="-d $address -p $((16384000000000 / hz + 1))ns"
	echo "on $chip:"
}

model()
{
	modelctl "@$gpu" "$@"
}

# Whether the chip has the counters of Xe2 and later.
has_pec()
{
	case $chip in
	lnl | bmg | ptl* | wcl | nvl*) ;;
	*) false ;;
	esac
}

# Whether the module reads the counters with the CPU, even if it is not asked to.
is_polled()
{
	case $chip in
	mtl* | arl*) [ "$driver" != xe ] ;;
	*) false ;;
	esac
}

unit_is_on()
{
	[ "$(model get enabled)" = 1 ]
}

# is_capturing SOURCE: as the module checks a lease, it has the driver turn the unit on and off.
is_capturing()
{
	{ [ "$1" = drm ] || [ $(($(model get forcewake) & 2)) = 2 ]; } && unit_is_on
}

is_asleep()
{
	[ "$(model get power_state)" = 3 ]
}

after_test()
{
	[ -e /sys/module/gputally ] || insmod /modules/gputally.ko
	count=$(grep -lx '0x038000' /sys/bus/pci/devices/*/class | wc -l)
	for index in $(seq 0 $((count - 1))); do
		printf '@%d %s\n' "$index" "free-run 0" "$index" "switch 0" "$index" "get violations"
	done >"$folder/tidy"
	equal 0 "$(modelctl -f "$folder/tidy" | sort -u)"
}

# to_script <COMMANDS: addresses them to $gpu, in the file "script".
to_script()
{
	sed "s/^[a-z]/@$gpu &/" >script
}

# The demo's, with the same shares of this GPU's EUs and threads, and with what only Xe2 counts.
scaled_workload()
{
	awk -v eus="$eus" -v threads="$threads" '/^#/ { next } {
		for (i = 1; i <= NF; i++) {
			split($i, pair, "=")
			scale = pair[1] == "eu_occupancy" ? threads : 7
			if (pair[1] ~ /^eu_/)
				$i = sprintf("%s=%.0f", pair[1], pair[2] / 96 / 7 * eus * scale)
		}
		sub(/^run .*eu_stalled=[0-9]*/, "& vertices=900 primitives=300 thread_groups=70")
		print (/^(run|align)/ ? "" : "\t") $0
	}' "$top/selftests/rig/demo.workload"
}

# Three phases of 1,638,400 ticks, at 62.5 clocks a tick.
expected_for_chip()
{
	echo "GpuTime $((4915200 * 1000000000 / hz))"
	echo "GpuCoreClocks 307200000"
	echo "AvgGpuCoreFrequency $((hz * 125 / 2))"
	case $chip in
	hsw)
		expected_basic | grep -E '^(GpuBusy|EuActive|EuStall|..Threads|.*DepthTestFails|Samples[KW])'
		;;
	lnl | bmg | ptl* | wcl | nvl*)
		expected_basic | grep -E '^(GpuBusy|Eu)'
		cat <<-EOF
		IA_VERTEX 2700
		IA_PRIMITIVE 900
		GPGPU_THREADGROUP_COUNT 210
		RASTERIZER_SAMPLE_OUTPUT 2073600
		SHADER_PIX_KILL 2000
		PIXEL_WRITE 1920600
		PIXEL_BLEND 480000
		SAMPLER_2X2_READ 4000000
		EOF
		;;
	*)
		expected_basic | tail -n +4
		;;
	esac
}

# Writes "work", which runs the workload for a polled GPU. A sample is taken at the start, so no
# period need pass first; but one must fall between the phases, or counters could wrap unseen.
polled_work()
{
	scaled_workload | grep -v '^align' | to_script
	awk '/^@/ { phase++ } { print >("phase" phase) }' script
	cat >work <<-EOF
	for phase in phase?; do
		modelctl -f \$phase
		two_sweeps_on=\$((\$(modelctl @$gpu get accesses) + 400))
		until [ \$(modelctl @$gpu get accesses) -gt \$two_sweeps_on ]; do :; done
	done
	EOF
}

# measures [OPTION...]: the built-in set gives what the workload implies, with counters that wrap.
measures()
{
	if is_polled || [ "${1:-}" = --polled ]; then
		polled_work
		set -- -p 20ms "$@" -- sh work
	else
		{ echo preset 0xffffffff00; scaled_workload; } | to_script
		set -- "$@" -- modelctl -f script
	fi
	# shellcheck disable=SC2086
	exits 0 gputally stat $on_gpu --format csv "$@"
	values <out >actual
	expected_for_chip | same_as actual
}

# The metric of the built-in set that counts the signal "written_quads", and by how much.
written_metric()
{
	metric=SamplesWritten per_quad=4
	! has_pec || metric=PIXEL_WRITE per_quad=1
}

# constants NAME... -- [OPTION...]: the values of those constants, with a comma after each.
constants()
{
	printf 'gputally-catalog 1\nset Facts\nchips %s\n' "$chip" >catalog
	until [ "$1" = -- ]; do
		printf 'metric %s\nvalue $%s\n' "$1" "$1" >>catalog
		shift
	done
	shift
	# shellcheck disable=SC2086
	gputally stat $on_gpu --catalog catalog -s Facts --format csv "$@" -- \
		modelctl "@$gpu" run 65536 2>err | tail -n +2 | cut -d, -f2 | tr '\n' ,
}

# What the metrics of Xe2 and later divide by, besides EUs and threads.
xe2_units=$(printf '%sTotalCount ' Slice L3Bank L3Node Sqidi CopyEngine ComputeEngine \
	GeometryPipe DepthPipe ColorPipe)

# counts_losses [OPTION...]: three reports are dropped.
counts_losses()
{
	written_metric
	to_script <<-EOF
	align 16384
	run $((5 * 16384)) written_quads=50
	drop 3
	run $((6 * 16384)) written_quads=60
	EOF
	# shellcheck disable=SC2086
	exits 0 gputally record $on_gpu -o lossy.rec "$@" -- sh -c "modelctl -f script; $finish"
	contains err "and lost 3"
	# Not the last interval: a driver that tells of the loss only after the gap has it flagged too.
	gputally report lossy.rec -m $metric --format csv 2>/dev/null | cut -d, -f3,4 | sed -n 2,8p >rows
	ten=$((10 * per_quad))
	equal ",$ten ,$ten ,$ten ,$ten ,$ten lost,$((4 * ten)) ,$ten" "$(xargs <rows)"
}

# Two contexts take turns, off the timer's beat, with idle time between. From Gen12.5 the copy
# engine's switches cause reports too.
splits_by_context()
{
	written_metric
	case $chip in
	hsw | bdw | chv | skl* | bxt | icl | ehl | tgl* | adl*) copying='' ;;
	*) copying='switch 256 copy' ;;
	esac
	to_script <<-EOF
	align 16384
	run 10000 written_quads=1
	switch 128
	run 40000 written_quads=20
	switch 4224
	run 20000 written_quads=100
	$copying
	run 30000 written_quads=200
	switch 0
	run 20000 written_quads=4000
	switch 128
	run 30000 written_quads=50000
	switch 0
	run $((10 * 16384 - 150000))
	EOF
	# shellcheck disable=SC2086
	exits 0 gputally record $on_gpu -o contexts.rec "$@" -- sh -c "modelctl -f script; $finish"
	gputally report contexts.rec --by context -m $metric --format csv | cut -d, -f1,3 >shares
	same_as shares <<-EOF
	context,value
	128,$((50020 * per_quad))
	4224,$((300 * per_quad))
	unattributed,$((4001 * per_quad))
	EOF
	gputally report contexts.rec --summary -m $metric --format csv | values >whole
	equal "$metric $((54321 * per_quad))" "$(cat whole)"
}

# What a workload ends with. The drivers hold the newest report back until there is another.
finish=true
let_time_run()
{
	finish="modelctl @$gpu free-run 1"
}

# record_workload FILE [OPTION...]
record_workload()
{
	file=$1
	shift
	{ echo wire-loaded; scaled_workload; } | to_script
	# shellcheck disable=SC2086
	gputally record $on_gpu -o "$file" "$@" -- sh -c "modelctl -f script; $finish" 2>err
	contains err "and lost 0"
	model free-run 0
}

# first_intervals FILE: the workload's 300, with what their reports' ids say.
first_intervals()
{
	gputally report "$1" --details --format csv 2>/dev/null | head -n 301
}
