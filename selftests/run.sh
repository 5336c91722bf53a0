#!/bin/bash
# SPDX-License-Identifier: MIT
#
# Usage: CACHE=... KERNELS=... [WHOLE_MATRIX=1] run.sh [SUITE[.GUEST]...], from the checkout.
#
# Runs the suites, each on the host or in its guests, and counts the results. See "make test",
# and Documentation/internals/testing.rst for the files in a suite's folder.
set -uo pipefail
shopt -s nullglob
# shellcheck source=selftests/support/suites.sh
. selftests/support/suites.sh

results=build/results

# run_logged NAME COMMAND...: a crash or a complaint of the rig counts as one more failure.
run_logged()
{
	local name=$1 log=$results/${1//[ \/]/-}.tap status=0 ok planned

	shift
	"$@" >"$log" 2>&1 || status=$?
	ok=$(grep -ac '^ok ' "$log")
	planned=$(awk -F '[.][.]' '/^1[.][.][0-9]/ { sum += $2 } END { print sum + 0 }' "$log")
	if ! grep -aq '^not ok ' "$log" && ((status != 0 || planned == 0 || planned != ok)); then
		echo "not ok $name: exit status $status, $ok of $planned tests" >>"$log"
	fi
	# In one piece, because guests run side by side.
	printf '# %s\n%s\n' "$name" \
		"$(grep -avE '^# +(RUN|OK|Starting|PASSED|Totals)|^TAP|^1\.\.' "$log")"
}

count()
{
	cat "$results"/*.tap /dev/null | grep -ac "$1"
}

# run_in_guest GUEST_FILE KERNEL: and then the suite's checks of what the guest left.
run_in_guest()
{
	local folder=${1%/*} kernel=$2 name out options=() tests file

	name=$(guest_name "$1")
	out=$results/$name-$kernel
	mapfile -t tests < <(suite_tests "$folder" "$1")
	[[ $kernel != debug ]] || options+=(-t 10800 -A TIME_LIMIT=1800)
	for file in "${tests[@]}" selftests/support/*.sh build/selftests/ktap_helpers.sh \
		    selftests/rig/demo*.workload; do
		options+=(-a "$file")
	done
	if [[ ${VENDOR_DATA:-} && -e $folder/vendor-files ]]; then
		while read -r file; do
			options+=(-a "$VENDOR_DATA/$file")
		done < <(grep -v '^#' "$folder/vendor-files")
	fi

	run_logged "$name on $kernel" selftests/rig/vm.sh -k "$CACHE/linux-$kernel" \
		-m "build/module-$kernel/kmod/gputally.ko" -o "$out" -t 900 -s "$name" "${options[@]}" \
		"export VENDOR_DATA='${VENDOR_DATA:-}'
		 for test in ${tests[*]}; do \$test || failed=1; done; exit \${failed:-0}"
	for file in "$folder"/*_host.sh; do
		OUT=$PWD/$out GUEST=$(cut -sd . -f 2- <<<"$name") \
			run_logged "$file after $name on $kernel" "$file"
	done
}

# As many at a time as there are CPUs.
in_background()
{
	while (($(jobs -pr | wc -l) >= $(nproc))); do
		wait -n
	done
	"$@" &
}

# run_guest GUEST_FILE: on each of the kernels that it is for.
run_guest()
{
	local kernel suitable=() too_old missing

	for kernel in $KERNELS; do
		! guest_suits "$1" "$(<"$CACHE/linux-$kernel/release")" || suitable+=("$kernel")
	done
	missing=$(guest_setting "$1" needs) && [[ -e $missing ]] && missing=''
	if [[ $missing ]]; then
		run_logged "$(guest_name "$1")" printf '1..1\nok 1 guest # SKIP %s\n' \
			"$missing is not installed"
		return
	elif ((${#suitable[@]} == 0)); then
		too_old="it needs Linux $(guest_setting "$1" since) or later"
		run_logged "$(guest_name "$1")" printf '1..1\nok 1 guest # SKIP %s\n' "$too_old"
	elif [[ -e ${1%/*}/one-kernel ]] || guest_setting "$1" one-kernel >/dev/null; then
		suitable=("${suitable[-1]}")
	fi
	for kernel in "${suitable[@]}"; do
		in_background run_in_guest "$1" "$kernel"
	done
}

# run_suite SUITE[.GUEST]
run_suite()
{
	local folder guests file

	[[ $1 != *.* ]] || { run_guest "$(guest_file "$1")"; return; }
	folder=$(suite_folder "$1")
	guests=$(guest_files "$folder")
	for file in $guests; do
		if [[ ${WHOLE_MATRIX:-} ]] || ! guest_setting "$file" test-all >/dev/null; then
			run_guest "$file"
		fi
	done
	[[ $guests ]] || for file in $(suite_tests "$folder"); do
		in_background run_logged "${file#build/}" timeout --foreground 1800 "$file"
	done
}

# The slow suites come first and the short tests of the host last, so that no CPU is idle for long
# at the end.
default_suites()
{
	local folder slow=() in_guests=() on_host=()

	for folder in $(suite_folders); do
		if [[ ! $(guest_files "$folder") ]]; then
			[[ -e $folder/slow ]] || on_host+=("${folder##*/}")
		elif [[ -e $folder/slow ]]; then
			slow+=("${folder##*/}")
		elif [[ $KERNELS != debug || ! -e $folder/no-debug ]]; then
			in_guests+=("${folder##*/}")
		fi
	done
	if [[ $KERNELS == debug ]]; then
		printf '%s\n' "${slow[@]}" "${in_guests[@]}"
	else
		printf '%s\n' "${in_guests[@]}" "${on_host[@]}"
	fi
}

if [[ ${VENDOR_DATA:-} ]]; then
	VENDOR_DATA=$(realpath -e "$VENDOR_DATA") || exit 2
	export VENDOR_DATA
fi
for suite; do
	if [[ $suite == *.* ]]; then guest_file "$suite"; else suite_folder "$suite"; fi >/dev/null || exit
done
suites=("$@")
(($#)) || mapfile -t suites < <(default_suites)

rm -rf "$results"
mkdir -p "$results"
for suite in "${suites[@]}"; do
	run_suite "$suite"
done
wait
skipped=$(count '^ok .*# SKIP')
failed=$(count '^not ok ')
echo "$(($(count '^ok ') - skipped)) passed, $failed failed, $skipped skipped"
((failed == 0))
