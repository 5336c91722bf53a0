# SPDX-License-Identifier: MIT
# shellcheck shell=sh
# Source this in place of tap.sh. fake-recorder.c describes the scripts that make recordings.
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh

PATH=$top/build/selftests/peers/igt:$PATH
# Which of IGT's two pairs of tools a test uses. Only Debian 13 has xe-perf's.
igt=i915-perf

# write_catalog CHIP [NAME=EXPRESSION]..: the file "catalog", with the set that recordings name.
write_catalog()
{
	printf 'gputally-catalog 1\nset RenderBasic\nchips: %s\n' "$1" >catalog
	shift
	for metric; do
		printf 'metric %s\nvalue: %s\n' "${metric%%=*}" "${metric#*=}" >>catalog
	done
}

# csv FILE [OPTION]..: a report that must succeed, in the file "out".
csv()
{
	exits 0 gputally report --format csv "$@"
}

# rows FIELDS: of "out", on one line and without the header
rows()
{
	sed 1d out | cut -d, -f "$1" | paste -sd ' '
}

# lacks FILE TEXT
lacks()
{
	! grep -qF -- "$2" "$1" || fail "unexpected \"$2\" in $1: $(head -c 2000 "$1")"
}

# poke FILE OFFSET BYTE..
poke()
{
	poked=$1 position=$2
	shift 2
	for byte; do
		printf '%b' "\\0$(printf %o "$byte")"
	done | dd of="$poked" bs=1 seek="$position" conv=notrunc status=none
}

need_igt_reader()
{
	command -v $igt-reader >/dev/null || skip "$igt-reader is not installed"
}

# igt_values FILE METRICS: "metric value" for each interval, from IGT's reader.
# The reader also prints totals for each stretch of one context, which are left out.
igt_values()
{
	$igt-reader -r -c "$2" "$1" >printed || fail "$igt-reader: status $?"
	awk '/^ report[0-9]/ { on = 1 } /^[^ ]/ { on = 0 }
	     on && /^   [A-Za-z]/ { sub(":", "", $1); print $1, $2 }' printed
}

igt_threads()
{
	igt_values "$1" VsThreads >threads
	cut -d ' ' -f 2 threads | paste -sd ' '
}
