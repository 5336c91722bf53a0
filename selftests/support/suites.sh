# SPDX-License-Identifier: MIT
# shellcheck shell=bash
#
# Finding suites and their guests, from the top of the checkout. A suite is a folder that holds
# files named *_test.c or *_test.sh. Its name is that of the folder alone, without the folder's
# group. Each of its files "guest" and "guest.NAME" describes a guest in which its tests run;
# see Documentation/internals/testing.rst. The second kind is known as SUITE.NAME.

suite_folders()
{
	find selftests -maxdepth 3 -name '*_test.*' -printf '%h\n' | sort -u
}

# suite_folder SUITE[.NAME]
suite_folder()
{
	suite_folders |
		awk -F / -v name="${1%%.*}" '$NF == name { print; found = 1 } END { exit !found }' &&
		return
	echo "there is no suite \"$1\"; the suites are $(suite_folders | sed 's|.*/||' | sort | xargs)" >&2
	return 2
}

# guest_files FOLDER: prints nothing for a suite that runs on the host.
guest_files()
{
	find "$1" -maxdepth 1 \( -name guest -o -name 'guest.*' \) | sort
}

# guest_name FILE
guest_name()
{
	local folder=${1%/*}

	echo "${folder##*/}${1##*/guest}"
}

# guest_file SUITE[.NAME]: without a NAME, the first of the suite's guests.
guest_file()
{
	local folder file names=()

	folder=$(suite_folder "$1") || return
	for file in $(guest_files "$folder"); do
		names+=("$(guest_name "$file")")
		[[ $1 == *.* && $1 != "${names[-1]}" ]] || { echo "$file"; return; }
	done
	echo "there is no guest \"$1\"; the guests of that suite are: ${names[*]:-none}" >&2
	return 2
}

# guest_options FILE: the options for vm.sh, on one line.
guest_options()
{
	sed -n '/^-/p' "$1" | paste -sd ' '
}

# guest_setting FILE KEYWORD: prints what follows KEYWORD, and fails if no line begins with it.
guest_setting()
{
	awk -v key="$2" '$1 == key { found = 1; $1 = ""; print substr($0, 2) } END { exit !found }' "$1"
}

# guest_suits FILE KERNEL_RELEASE: fails if the guest needs a newer kernel.
guest_suits()
{
	printf '%s\n' "$(guest_setting "$1" since)" "$2" | sort -CV
}

# suite_tests FOLDER [GUEST_FILE]: the programs and scripts to run.
suite_tests()
{
	local file chosen=''

	[[ ! ${2:-} ]] || chosen=$(guest_setting "$2" tests) || true
	for file in "$1"/*_test.c "$1"/*_test.sh; do
		[[ -e $file ]] || continue
		[[ $file != *.c ]] || file=build/${file%.c}
		[[ $chosen && " $chosen " != *" ${file##*/} "* ]] || echo "$file"
	done
}
