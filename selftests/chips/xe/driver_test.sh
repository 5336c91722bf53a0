#!/bin/sh
# SPDX-License-Identifier: MIT
# The module and --source drm, on each GPU of the guest, beside xe or beside i915 with the GuC.
# shellcheck disable=SC2086,SC2119 # $on_gpu is several options; others are optional
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh
# shellcheck source=selftests/support/workload.sh
. selftests/support/workload.sh
# shellcheck source=selftests/support/chips.sh
. selftests/support/chips.sh
# shellcheck source=selftests/support/endings.sh
. selftests/support/endings.sh
# shellcheck source=selftests/support/submitter.sh
. selftests/support/submitter.sh

chips=$(chips_here)

# Beside i915 the module polls Meteor Lake, so there only the driver's stream has the hardware's reports.
use_with_reports()
{
	use "$1"
	finish=true source=module
	if is_polled; then
		source=drm
		let_time_run
	fi
}

test_the_workload_is_measured()
{
	for name in $chips; do
		use $name
		equal 1 "$(model get guc)"
		measures
		case $chip:$driver in
		acmgt3:* | mtlgt3:xe) measures --polled ;;
		esac
	done
}

test_losses_are_counted_and_contexts_add_up()
{
	for name in $chips; do
		use_with_reports $name
		counts_losses --source $source
		model free-run 0
		splits_by_context --source $source
		model free-run 0
	done
}

# The units of Xe2 and later are counted as Intel's own library counts them.
test_fuses_give_what_the_driver_says()
{
	for name in $chips; do
		use $name
		case $chip in
		# Single cores have constants only from DG2 on.
		tglgt2 | adl) units=1300000000,96,63,,,1,,,,,,,, ;;
		acmgt3) units=2400000000,512,4294967295,1,1,8,,,,,,,, ;;
		mtlgt3) units=2400000000,128,255,1,0,2,,,,,,,, ;;
		lnl) units=1300000000,64,255,1,0,2,8,2,2,1,1,2,4,4 ;;
		bmg) units=1300000000,160,1048575,1,1,5,24,6,6,3,1,5,10,10 ;;
		ptl) units=1300000000,96,4095,1,1,2,8,2,2,1,1,2,4,4 ;;
		nvlp) units=1300000000,96,4095,1,1,2,8,2,2,1,1,4,4,4 ;;
		wcl) units=1300000000,16,3,0,0,1,2,1,2,1,1,1,2,2 ;;
		nvls) units=1300000000,16,3,,0,1,2,1,2,1,1,1,1,1 ;;
		esac
		for source in module drm; do
			equal "$hz,300000000,$units," \
			      "$(constants GpuTimestampFrequency GpuMinFrequency GpuMaxFrequency \
					   VectorEngineTotalCount XeCoreMask GtSlice1XeCore3 GtXeCore8 \
					   $xe2_units -- --source $source)"
		done
	done
}

test_intels_set_runs()
{
	need_vendor_data
	for name in $chips; do
		use $name
		file=$VENDOR_DATA/intel/xe/oa-$chip.xml
		case $chip in
		wcl) file=$VENDOR_DATA/intel/xe/oa-ptl.xml ;;
		nvl*) continue ;;	# IGT has no file for it
		esac
		scaled_workload | to_script
		echo modelctl -f script >work
		! is_polled || polled_work
		case $chip in
		tglgt2 | adl) metrics=GpuBusy,EuActive,EuStall ;;
		acmgt3 | mtlgt3) metrics=GpuBusy,XveActive,XveStall ;;
		*) metrics=GPU_BUSY,XVE_ACTIVE,XVE_STALL ;;
		esac
		exits 0 gputally stat $on_gpu --catalog "$file" -s RenderBasic -m $metrics \
			--format csv -- sh work
		equal "75 50 15" "$(values <out | cut -d ' ' -f 2 | xargs)"
	done
}

test_drm_source_agrees_with_the_module()
{
	for name in $chips; do
		use $name
		is_polled || record_workload "$name.rec"
	done
	rmmod gputally
	for name in $chips; do
		use $name
		let_time_run
		record_workload drm.rec --source drm
		if is_polled; then
			gputally report drm.rec --summary --format csv | values | tail -n 15 >actual
			expected_for_chip | tail -n 15 | same_as actual
		else
			first_intervals "$name.rec" >module
			equal 301 "$(wc -l <module)"
			first_intervals drm.rec | same_as module
			counts_losses --source drm
			model free-run 0
		fi
	done
}

test_selfcheck_passes()
{
	for name in $chips; do
		use $name
		model free-run 1
		gputally selfcheck -d $address -o $chip >out || fail "$(cat out)"
		model free-run 0
		checks=fuses
		! has_pec || checks="answers fuses drm-answers"
		equal "capture core-clock percentages timestamp $checks" \
		      "$(awk '$1 == "ok" { print $3 }' out | xargs)"
	done
}

# The ids of the contexts that the driver has given the main GT's GuC.
guc_ids()
{
	if [ $driver = xe ]; then
		sed -n 's/^GuC ID: //p' "$debugfs/gt0/uc/guc_info"
	else
		sed -n 's/^GuC lrc descriptor \([0-9]*\):/\1/p' \
			"$debugfs/gt0/uc/guc_registered_contexts"
	fi
}

# The client also exits during the capture, at which i915 invalidates the OA unit's TLB.
test_switch_reports_carry_the_gucs_id_of_the_context()
{
	for name in $chips; do
		use_with_reports $name
		model report-switches 1
		gputally record $on_gpu --source $source -o rec 2>err &
		recorder=$!
		eventually is_capturing $source
		model run 40000
		start_submitter
		submit_in 1
		guc_ids >before
		submit_in 2
		guc_id=$(guc_ids | grep -vxFf before)
		stop_submitter
		model run 40000
		$finish
		kill -INT $recorder
		wait $recorder
		model free-run 0
		model report-switches 0
		gputally report rec --details --format csv 2>/dev/null |
			awk -F, '$4 + 0 { print int($4 / 128) % 65536 }' >reported
		grep -qx "$guc_id" reported ||
			fail "context $guc_id is not among $(xargs <reported)"
	done
}

test_the_gpu_sleeps_again_after_sigkill()
{
	for name in $chips; do
		use $name
		echo auto >$sysfs/power/control
		for source in module drm; do
			gputally stat $on_gpu --source $source 2>err &
			eventually is_capturing $source
			equal 0 "$(model get power_state)"
			kill -KILL $!
			! wait $! || fail "it should have been killed"
			eventually is_asleep
			equal "0 0" "$(model get enabled) $(model get forcewake)"
		done
	done
}

# Only once, because a discrete GPU's memory is slow to save.
test_suspend_ends_every_capture()
{
	captures=''
	for name in $chips; do
		use $name
		gputally stat $on_gpu >/dev/null 2>$name.err &
		captures="$captures $!"
		eventually is_capturing module
	done
	echo devices >/sys/power/pm_test
	echo mem >/sys/power/state
	for capture in $captures; do
		! wait $capture || fail "it should have failed"
	done
	for name in $chips; do
		use $name
		contains $name.err "the system was suspended"
		measures
	done
}

test_a_wiped_unit_ends_the_capture()
{
	for name in $chips; do
		use $name
		ends_capture "the GPU was reset" model reset
	done
}

# steer GROUP: as a driver leaves the selector after a read. The models have no group 15.
steer()
{
	case $chip in
	acmgt3) model poke 0xfdc $((1 << 31 | $1 << 27)) ;;
	*) model poke 0xfd4 $((1 << 31 | $1 << 8)) ;;
	esac
}

steer_away_and_reset_the_cores()
{
	steer 15
	model reset-cores
}

test_a_reset_of_one_engine_ends_the_capture()
{
	for name in $chips; do
		use $name
		ends_capture "the GPU was reset" model reset-cores
		case $chip in
		tglgt2 | adl) continue ;;
		esac

		# Steering alone is no reset. A mark makes the module look.
		gputally stat $on_gpu >out 2>err &
		eventually is_capturing module
		steer 15
		model run 65536
		eventually gputally mark -d $address steered
		kill -INT $!
		wait $!
		steer 0
		# Without a semaphore, the module cannot steer back to look.
		[ $chip = acmgt3 ] || ends_capture "the GPU was reset" steer_away_and_reset_the_cores
		steer 0
	done
}

test_the_drivers_reset_ends_the_capture()
{
	for name in $chips; do
		use $name
		ends_capture "the GPU was reset" expecting_complaints reset_through_the_driver
		# The xe of Linux 6.12.122 warns there at every reset: it misreads a return value.
		equal "" "$(grep -v xe_uc_gucrc_disable complaints)"
		measures
	done
}

test_only_xes_own_stream_comes_with_a_warning()
{
	warning="xe crashes the kernel if the system suspends"
	for name in $chips; do
		use $name
		times=$([ $driver = xe ] && echo 1 || echo 0)
		model free-run 1
		exits 0 gputally stat $on_gpu -t 20ms --source drm
		equal "$times" "$(grep -c "$warning" err)"
		exits 0 gputally stat $on_gpu -t 20ms
		equal 0 "$(grep -c "$warning" err)"
		model free-run 0
		exits 0 gputally doctor -d $address
		equal "$times" "$(grep -c "^note .* $warning" out)"
	done
}

run_tests
