#!/bin/bash
# SPDX-License-Identifier: MIT
#
# Usage: CACHE=... KERNELS=... run.sh [SUITE...], from the checkout; see "make test".
#
# A suite is a folder of *_test.c and *_test.sh. If it has a file named "guest",
# that holds options for vm.sh, and the tests run in a guest of each kernel;
# its *_host.sh then run on the host, with what the guest left in $OUT. A file
# named "vendor-files" lists what the guest needs of $VENDOR_DATA. A suite with a
# file named "one-kernel" runs only on the last of $KERNELS, and one with a file
# named "slow" only on request, or if $KERNELS is "debug".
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
	cat "$results"/*.tap | grep -ac "$1"
}

run_in_guest()
{
	local folder=$1 suite=${1##*/} kernel=$2 out=$results/${1##*/}-$2 options file
	shift 2

	read -ra options < <(suite_options "$folder")
	[[ $kernel != debug ]] || options+=(-t 3600)
	for file in "$@" selftests/support/*.sh build/selftests/ktap_helpers.sh \
		    selftests/rig/demo.workload; do
		options+=(-a "$file")
	done
	if [[ ${VENDOR_DATA:-} && -e $folder/vendor-files ]]; then
		while read -r file; do
			options+=(-a "$VENDOR_DATA/$file")
		done < <(grep -v '^#' "$folder/vendor-files")
	fi

	run_logged "$suite on $kernel" selftests/rig/vm.sh -k "$CACHE/linux-$kernel" \
		-m "build/module-$kernel/kmod/gputally.ko" -o "$out" "${options[@]}" \
		"export VENDOR_DATA='${VENDOR_DATA:-}'; for test in $*; do \$test || failed=1; done
		 exit \${failed:-0}"
	for file in "$folder"/*_host.sh; do
		OUT=$PWD/$out run_logged "$file after $kernel" "$file"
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

run_suite()
{
	local folder=$1 tests=() file kernel series=$KERNELS

	for file in "$folder"/*_test.c; do
		tests+=("build/${file%.c}")
	done
	tests+=("$folder"/*_test.sh)

	[[ ! -e $folder/one-kernel ]] || series=${KERNELS##* }
	if [[ -e $folder/guest ]]; then
		for kernel in $series; do
			in_background run_in_guest "$folder" "$kernel" "${tests[@]}"
		done
	else
		for file in "${tests[@]}"; do
			in_background run_logged "${file#build/}" "$file"
		done
	fi
}

if [[ ${VENDOR_DATA:-} ]]; then
	VENDOR_DATA=$(realpath -e "$VENDOR_DATA") || exit 2
	export VENDOR_DATA
fi
folders=()
for suite; do
	folders+=("$(suite_folder "$suite")") || exit
done
(($#)) || for folder in $(suite_folders); do
	if [[ $KERNELS == debug && -e $folder/guest ]] ||
	   [[ $KERNELS != debug && ! -e $folder/slow ]]; then
		folders+=("$folder")
	fi
done

rm -rf "$results"
mkdir -p "$results"
for folder in "${folders[@]}"; do
	run_suite "$folder"
done
wait
skipped=$(count '^ok .*# SKIP')
failed=$(count '^not ok ')
echo "$(($(count '^ok ') - skipped)) passed, $failed failed, $skipped skipped"
((failed == 0))
