#!/bin/sh
# SPDX-License-Identifier: MIT
# The library's and the kernel's ABI still keep every promise in the file "promises".
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh

# broken_promises CHECKOUT
broken_promises()
{
	"$top/selftests/compat/describe.py" "$1" "$top/build/libgputally.so" >facts
	grep -v '^#' "$top/selftests/compat/promises" | grep -vxFf facts >broken || [ $? = 1 ]
}

# after_editing SED_SCRIPT
after_editing()
{
	(cd "$top" && cp -r --parents uapi lib/include "$OLDPWD")
	sed -i "$1" uapi/linux/gputally.h lib/include/gputally.h
	broken_promises .
}

test_nothing_has_changed_or_gone()
{
	broken_promises "$top"
	[ ! -s broken ] || fail "these no longer hold: $(cat broken)"
}

test_additions_are_allowed()
{
	after_editing '/^struct gputally_\(mark\|totals\|calc_options\) {/,/^}/ s/^}/__u64 added;}/
		/^enum gputally_status {/,/^}/ s/^}/GPUTALLY_STATUS_ADDED}/
		s/uint32_t reserved;/uint32_t added_too;/'
	same_as broken </dev/null
	equal $((4 + $(grep -c "uint32_t reserved;" "$top/lib/include/gputally.h"))) \
	      "$(grep -ci added facts)"
}

test_changes_are_refused()
{
	after_editing '/^struct gputally_oa_write {/,/^}/ s/^}/__u32 added;}/
		/^struct gputally_record_end {/,/^}/ s/__u32 reason;/__u32 added, reason;/
		s/^\tGPUTALLY_KIND_FLAG,/GPUTALLY_KIND_ADDED, &/
		s/\(define GPUTALLY_IOCTL_STOP\)\s.*/\1 1/
		s/gputally_device_next(int/gputally_device_next(long/
		s/uint64_t long_intervals/double long_intervals/'
	awk '{ sub("@.*", "", $2); print $2 }' broken >names
	same_as names <<-EOF
	gputally_device_next
	gputally_record_end.reason
	gputally_totals.long_intervals
	gputally_oa_write
	GPUTALLY_IOCTL_STOP
	GPUTALLY_KIND_FLAG
	EOF
}

run_tests
