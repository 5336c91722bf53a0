# SPDX-License-Identifier: MIT
# shellcheck shell=sh
# For shell tests in the guest: the demo workload, and what it implies. Source it after tap.sh.

# shellcheck disable=SC2034,SC2154 # for the tests, and from tap.sh
workload="modelctl -f $top/selftests/rig/demo.workload"

stop_and_check_model()
{
	modelctl free-run 0
	equal 0 "$(modelctl get violations)"
}

after_test()
{
	stop_and_check_model
}

# Worked out by hand from the comments and amounts in demo.workload.
expected_basic()
{
	cat <<-EOF
	GpuTime 256000000
	GpuCoreClocks 307200000
	AvgGpuCoreFrequency 1200000000
	GpuBusy 75
	EuActive 50
	EuStall 15
	EuThreadOccupancy 50
	VsThreads 120000
	HsThreads 3000
	DsThreads 9000
	GsThreads 1500
	PsThreads 518400
	CsThreads 65536
	RasterizedPixels 8294400
	HiDepthTestFails 400000
	EarlyDepthTestFails 200000
	SamplesKilledInPs 8000
	PixelsFailingPostPsTests 4000
	SamplesWritten 7682400
	SamplesBlended 1920000
	SamplerTexels 16000000
	SamplerTexelMisses 1000000
	EOF
}

# measures_basic GPU [OPTION...]
measures_basic()
{
	gpu=$1
	shift
	sed "s/^[a-z]/@$gpu &/" "$top/selftests/rig/demo.workload" >script
	exits 0 gputally stat -d "$gpu" --format csv "$@" -- modelctl -f script
	values <out >actual
	expected_basic | same_as actual
}

# capturing [GPU]: the OA unit is on.
capturing()
{
	[ "$(modelctl "@${1:-0}" get 0xdaf4)" != 0 ]
}
