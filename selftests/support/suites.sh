# SPDX-License-Identifier: MIT
# shellcheck shell=bash
#
# Finding suites, from the top of the checkout. A suite is a folder that holds files named
# *_test.c or *_test.sh. Its name is that of the folder alone, without the folder's group.

suite_folders()
{
	find selftests -maxdepth 3 -name '*_test.*' -printf '%h\n' | sort -u
}

# suite_folder NAME
suite_folder()
{
	suite_folders | awk -F / -v name="$1" '$NF == name { print; found = 1 } END { exit !found }' &&
		return
	echo "there is no suite \"$1\"; the suites are $(suite_folders | sed 's|.*/||' | sort | xargs)" >&2
	return 2
}

# suite_options FOLDER: the options for vm.sh that the suite's file "guest" holds, on one line.
suite_options()
{
	grep -v '^#' "$1/guest" | xargs
}
