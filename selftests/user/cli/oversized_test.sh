#!/bin/sh
# SPDX-License-Identifier: MIT
# Files that would take a great deal of time or memory, under a cap of 1 GB.
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh

# shellcheck disable=SC3045 # dash and bash have it
ulimit -v 1000000
data=$top/selftests/user/cli/data

# each COUNT FORMAT: a line for each number from 1.
each()
{
	seq -f "$2" "$1"
}

# repeat COUNT TEXT
repeat()
{
	yes "$2" | head -n "$1" | tr -d '\n'
}

# spellings SED_REPLACEMENT: 32 of one name.
spellings()
{
	bash -c 'printf "%s\n" {a,A}{a,A}{a,A}{a,A}{a,A}' | sed "s,.*,$1,"
}

start_set()
{
	printf 'gputally-catalog 1\nset %s\nchips gen12 gfx9\n' "$1"
}

# Its message must have the file and the line.
import_refuses()
{
	refuses 1 "$1" gputally import in -o catalog
	grep -q '^gputally: in:[0-9]*: ' err || fail "$(cat err)"
}

test_catalogs()
{
	each 4000 'metric M%g' | sed 'a value Long' >metrics
	{ start_set S; cat metrics; echo "metric Long"; echo "value 1$(repeat 5000 '*1')"; } >in
	import_refuses "written out in full, a set has at most"
	for set in $(seq 33); do
		start_set "S$set"
		cat metrics
		printf 'metric Long\nvalue 1\n'
	done >in
	import_refuses "a catalog has at most 131072 metrics"
	{ start_set S; spellings 'metric &\nvalue 1'; } >in
	import_refuses "at most 16 names may differ in letter case"
	refuses 1 "/dev/zero: a catalog has at most 16 MiB" gputally import /dev/zero -o catalog
}

test_vendors_definitions()
{
	echo '<!DOCTYPE m [<!ATTLIST set name CDATA "in every set">]><metrics/>' >in
	import_refuses "a DOCTYPE may not declare anything"
	{
		echo '<metrics><set symbol_name="S" chipset="T">'
		each 300 "<counter symbol_name='C%g' data_type='float' equation='1$(repeat 4000 ' ')'/>"
	} >in
	import_refuses "at most 1 MiB of equations"
	{
		echo '<global>'
		each 100 "<metric name=M%g expr=$(repeat 1000 1+)Unknown/>"
		echo '</global>'
		each 40 '<gfx9%02g base=global/>'
	} >in
	import_refuses "at most 4 MiB of formulas"
	spellings '&: {architectures: {gfx90a: {expression: 1}}}' >in
	import_refuses "at most 16 names may differ in letter case"
}

test_counters_and_sysinfo()
{
	printf 'gpu_arch,host\ngfx90a,a\n' >sysinfo
	{ echo Dispatch_Id,Counter_Name,Counter_Value; seq 10000 | sed 's/.*/&,H[&],1/'; } >in
	refuses 1 "almost no counter in common" gputally report in --sysinfo sysinfo
	sed -i '3,$d' in
	each 300 "gfx90a,%g$(repeat 4000 x)" >>sysinfo
	refuses 1 "a sysinfo file has at most 1 MiB" gputally report in --sysinfo sysinfo
}

test_calculations_on_a_recording()
{
	refuses 1 "v1.rec: a list has at most 8192 metrics" \
		gputally report "$data/v1.rec" -m "$(repeat 9000 Busy,)"
	{ start_set Instances; each 4000 'metric M%g' | sed 'a value TCC:20'; } >in
	refuses 1 "more than 32768 instances" \
		gputally report "$data/v1-amd.rec" --catalog in --per-instance
	{ start_set Instances; printf 'metric M\nvalue 1'; each 900 '+max(TCC:20*%g)' | tr -d '\n'; } >in
	refuses 1 "v1-amd.rec: line 5 of the catalog: a set has at most 16384" \
		gputally report "$data/v1-amd.rec" --catalog in
}

run_tests
