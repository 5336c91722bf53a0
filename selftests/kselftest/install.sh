#!/bin/bash
# SPDX-License-Identifier: MIT
#
# Usage: install.sh KSELFTEST_SOURCE FOLDER, from the checkout; see "make install-kselftest".
#
# Adds a collection "gputally/SUITE" to FOLDER for each suite that needs no source tree,
# beside the kernel's own collections if it has any.
set -euo pipefail
shopt -s nullglob
# shellcheck source=selftests/support/suites.sh
. selftests/support/suites.sh

folder=$2 list=$2/kselftest-list.txt files=$2/gputally/files

# add_suite FOLDER SOURCE...
add_suite()
{
	local suite=${1##*/} test

	mkdir -p "$folder/gputally/$suite"
	# The default of 45 s is too short for an emulated CPU.
	echo timeout=600 >"$folder/gputally/$suite/settings"
	cp -R --parents -t "$files" "$1"
	[[ ! -d build/$1 ]] || cp -R --parents -t "$files" "build/$1"
	for test in "${@:2}"; do
		test=$(basename "$test" .c)
		install selftests/kselftest/launch.sh "$folder/gputally/$suite/$test"
		echo "gputally/$suite:$test" >>"$list"
	done
}

rm -rf "$folder/gputally"
mkdir -p "$files"
[[ -e $folder/run_kselftest.sh ]] || cp -R "$1"/{run_kselftest.sh,kselftest} "$folder"
touch "$list"
sed -i '\|^gputally/|d' "$list"

cp -R --parents -t "$files" build/{gputally,examples} build/selftests/ktap_helpers.sh \
	build/selftests/rig/{modelctl,submit,amdwork} selftests/support/*.sh \
	selftests/rig/demo*.workload Documentation/using/{howto-*,first-steps}.rst
[[ ! -d build/selftests/rig/rocm ]] ||
	cp -R --parents -t "$files" build/libgputally-hsa.so build/selftests/rig/rocm
add_suite selftests/peers/hardware selftests/peers/hardware/*_test.sh
add_suite selftests/user/lib selftests/user/lib/*_test.c
for suite in $(suite_folders); do
	[[ ! $(guest_files "$suite") ]] || add_suite "$suite" "$suite"/*_test.{c,sh}
done
