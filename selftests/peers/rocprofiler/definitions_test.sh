#!/bin/sh
# SPDX-License-Identifier: MIT
# rocprofiler's XML and YAML.
# shellcheck disable=SC2016 # $NAMES are the catalog's
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh

# xml ELEMENTS: counters, then ELEMENTS on line 7.
xml()
{
	cat <<-EOF
	<gfx90a>
	<metric name="W" block=SQ event=4 descr="Waves"></metric>
	<metric name="L" block=SQ event=5></metric>
	<metric name="T" block=TA event=15></metric>
	<metric name="SQ_ACCUM_PREV" block=SQ event=1></metric>
	<metric name="SQ_ACCUM_PREV_HIRES" block=SQ event=185></metric>
	$1
	</gfx90a>
	EOF
}

# yaml FORMULA: the same counters, and M.
yaml()
{
	printf '%s: {architectures: {gfx90a: {block: %s, event: %s}}}\n' W SQ 4 L SQ 5 T TA 15 \
		SQ_ACCUM_PREV SQ 1 SQ_ACCUM_PREV_HIRES SQ 185
	printf 'M:\n  architectures:\n    gfx90a:\n      expression: %s\n' "$1"
}

xml_formula()
{
	xml "<metric name=M expr=$1 ></metric>"
}

# translates WRITER <"FORMULA|EXPRESSION" lines
translates()
{
	while IFS='|' read -r formula expression; do
		"$1" "$formula" >in
		exits 0 gputally import in -o -
		equal "	value: $expression" "$(tail -n 1 out)"
	done
}

# outline FILE: a line for each set, of its chips and values.
outline()
{
	exits 0 gputally import "$1" -o catalog
	awk '/chips:/ { printf "%s%s:", gap, substr($0, 9); gap = "\n" } /^metric/ { name = $2 }
	     /value:/ { printf " %s=%s", name, substr($0, 9) } END { print "" }' catalog >sets
}

test_xml_formulas()
{
	translates xml_formula <<-'EOF'
	100*(W-L)/CU_NUM|100 * (sum(W) - sum(L)) / $CU_NUM
	sum(T,16)|sum(T)
	avr(T,16)+max(T,2)|avg(sum(T over se sa)) + max(sum(T over se sa))
	T[3]*010|sum(T[3]) * 10
	" MIN( t , 16 ) "|min(sum(T over se sa))
	T*0+L*0+SQ_ACCUM_PREV*4/W|sum(accumulate(SQ:5, SQ:1)) * 4 / sum(W)
	L*0+SQ_ACCUM_PREV_HIRES|sum(accumulate(SQ:5, SQ:185))
	EOF
}

test_yaml_formulas()
{
	translates yaml <<-'EOF'
	(W+L)*512|(W + L) * 512
	reduce(W*2,avr)/reduce(T, max)|avg(W * 2) / max(T)
	reduce(T,sum,[DIMENSION_SHADER_ENGINE,DIMENSION_INSTANCE])|sum(T over se instance)
	select(T,[DIMENSION_INSTANCE=3,DIMENSION_SHADER_ENGINE=[1]])|T[se1.3]
	reduce(accumulate(L, HIGH_RES),sum)|sum(accumulate(SQ:5, SQ:185))
	accumulate(L,LOW_RES)|accumulate(SQ:5, SQ:1)
	simd_count/simd_per_cu|$SIMD_NUM / ($SIMD_NUM / $CU_NUM)
	EOF
}

test_what_is_left_out_is_listed()
{
	while IFS='|' read -r writer formula reason; do
		"$writer" "$formula" >in
		refuses 0 "M is left out for gfx90a: $reason" gputally import in -o catalog
		! grep -q 'metric M' catalog || fail "$formula was imported"
	done <<-'EOF'
	xml_formula|W+X|it needs X, which is not defined
	xml_formula|M+1|it depends on itself
	xml_formula|W+SQ_ACCUM_PREV|it needs SQ_ACCUM_PREV, which is left out
	xml_formula|T*0+SQ_ACCUM_PREV|it accumulates T, which is not a counter of
	xml_formula|W%2|its formula has "%" at character 2, where an operator belongs
	xml_formula|(W|its formula ends where ) belongs
	yaml|reduce(W,sum,[DIMENSION_XCC])|gputally has no axis for DIMENSION_XCC
	yaml|select(T,[DIMENSION_INSTANCE=[1,2]])|select() is translated only for one index
	yaml|pmc(W)|there is no function pmc()
	EOF
	xml '<metric name=A expr=B /><metric name=B expr=X /><metric name=W expr=1 />' >in
	refuses 0 "in:7: A is left out for gfx90a: it needs B, which is left out" \
		gputally import in -o catalog
	contains err "W is left out for gfx90a: an earlier one has that name"
	printf 'gpu_arch,wave_size\ngfx90a,64\n' >sysinfo.csv
	printf 'Index,BeginNs,EndNs,W\n0,1,2,3\n' >counters.csv
	refuses 0 "in: 5 definitions are left out" \
		gputally report counters.csv --sysinfo sysinfo.csv --catalog in
	equal 1 "$(wc -l <err)"
}

test_bases_includes_and_families()
{
	mkdir folder
	cat >folder/ids.xml <<-EOF
	<gfx9><metric name=A block=SQ event=1></metric><metric name=B block=SQ event=2></metric></gfx9>
	<gfx906 base="gfx9"><metric name=A block=SQ event=3></metric></gfx906>
	<gfx13><metric name=G block=SQ event=4></metric></gfx13>
	EOF
	cat >folder/all.xml <<-EOF
	#include "ids.xml"
	# <gfx8>
	<gfx9_expr><metric name=C expr=A descr="# \\"1\\" > 0"></metric></gfx9_expr>
	<unused><metric name=U expr=1></metric></unused>
	<gfx9 base="gfx9_expr"></gfx9>
	<gfx906><metric name=B expr=5></metric></gfx906>
	<global><metric
		name=G expr=7
	></metric></global>
	EOF
	outline folder/all.xml
	same_as sets <<-EOF
	gfx900, gfx902, gfx904, gfx90c: A=SQ:1 B=SQ:2 C=sum(A) G=7
	gfx906: A=SQ:3 B=5 G=7
	gfx13-generic: G=SQ:4
	EOF
	contains catalog 'description: # "1" > 0'
	contains catalog 'block: SQ'
	contains err "all.xml:4: U is left out for every target"
}

test_both_yaml_layouts()
{
	cat >old.yaml <<-EOF
	A:
	  architectures:
	    gfx10/gfx1030: {block: SQ, event: 4}
	    gfx942: {expression: 2}
	  description: 'One
	    line'
	EOF
	cat >new.yaml <<-EOF
	rocprofiler-sdk:
	  counters-schema-version: 1
	  counters:
	  - name: A
	    description: One line
	    properties: []
	    definitions:
	    - {architectures: [gfx10, gfx1030], block: SQ, event: 4}
	    - {architectures: [gfx942], expression: 2}
	EOF
	for file in old.yaml new.yaml; do
		outline $file
		same_as sets <<-EOF
		gfx1031, gfx1032, gfx1033, gfx1034, gfx1035, gfx1036: A=SQ:4
		gfx1030: A=SQ:4
		gfx942: A=2
		EOF
		contains catalog "description: One line"
	done
}

test_files_as_people_save_them()
{
	for writer in xml_formula yaml; do
		$writer W+L | gputally import - -o plain 2>err
		{ printf '\357\273\277'; $writer w+l | sed 's/$/\r\n\r/; s/gfx90a/GFX90A/
			s/block/Block/; s/SQ\([ ,]\)/sq\1/'; } | gputally import - -o - 2>err | same_as plain
		$writer W+L | iconv -t UTF-16 >in
		refuses 1 "UTF-8" gputally import in -o catalog
	done
	xml "" | gputally import - -o plain 2>err
	{ echo "My counters"; xml "<!-- none -->"; } | gputally import - -o - 2>err | same_as plain
}

test_one_odd_name_is_left_out()
{
	{ yaml W; echo 'T[3]: {architectures: {gfx90a: {expression: T}}}'; } >in
	refuses 0 "T[3] is left out for gfx90a: a name must be" gputally import in -o catalog
	contains catalog "metric M"
}

test_xml_inside_a_root()
{
	xml "" | gputally import - -o plain 2>err
	for root in metrics rocprofiler; do
		{ echo "<?xml version=\"1.0\"?>"; echo "<$root>"; xml ""; echo "</$root>"; } >in
		gputally import in -o - 2>err | same_as plain
	done
	sed '$d' in >short
	refuses 1 "the file ends inside <rocprofiler>" gputally import short -o catalog
}

test_yaml_merge_keys()
{
	cat >in <<-EOF
	rocprofiler-sdk:
	  counters:
	  - {name: A, definitions: [&sq {architectures: [gfx90a], block: SQ, event: 4}]}
	  - {name: B, definitions: [{<<: *sq, event: 26}]}
	  - {name: C, definitions: [{<<: [{block: TA}, *sq]}]}
	EOF
	outline in
	echo "gfx90a: A=SQ:4 B=SQ:26 C=TA:4" | same_as sets
	echo "A: &a {<<: *a, description: architectures}" >in
	refuses 1 "a map merges itself" gputally import in -o catalog
}

test_extra_definitions_refer_to_the_others()
{
	xml "" >base.xml
	echo 'Mine: {architectures: {gfx90a: {expression: "reduce(L,sum)/reduce(W,sum)"}}}' >extra.yaml
	printf 'gpu_arch\ngfx90a\n' >sysinfo.csv
	printf 'Index,W,L\n0,5,100\n' >in.csv
	exits 0 gputally report in.csv --catalog base.xml --catalog extra.yaml -m Mine --format csv
	contains out ,,,20,
}

# plans INPUT <EVENTS: those of each pass, but for the clock and the witness that are added.
plans()
{
	exits 0 gputally plan --chip gfx90a --catalog defs.xml -i "$1" --format json
	jq -r '.passes[].events | map(select(. != "GRBM:0" and . != "SQ:26")) | join(" ")' out >events
	same_as events
}

test_input_files_in_each_form()
{
	xml '<metric name=SQ_LEVEL_X block=SQ event=67 />' >defs.xml
	printf 'pmc: L:device=0 T\npmc: SQ_LEVEL_X SQ_ACCUM_PREV_HIRES\n' >in.txt
	printf 'jobs:\n  - pmc:\n    - L\n    - T\n  - pmc: SQ_LEVEL_X SQ_ACCUM_PREV_HIRES\n' >in.yaml
	printf '{\n\t"jobs":[{"pmc_groups":[["L","T"],["SQ_LEVEL_X","SQ_ACCUM_PREV_HIRES"]]}]}' >in.json
	for input in in.yaml in.json in.txt; do
		printf 'SQ:5 TA:15\nSQ:67 SQ:185\n' | plans $input
	done
	contains err 'in.txt:1: ":device=0" is ignored'
	echo 'pmc: W SQ_ACCUM_PREV' >in.txt
	refuses 1 "must come right after the level" gputally plan --chip gfx90a -i in.txt
	echo 'jobs: [{pmc: [[W]]}]' >in.yaml
	refuses 1 "in.yaml:1: a counter must be text" gputally plan --chip gfx90a -i in.yaml
}

test_bad_xml()
{
	while IFS='|' read -r message elements; do
		xml "$elements" >in.xml
		refuses 1 "in.xml:7: $message" gputally import in.xml -o catalog
	done <<-'EOF'
	M needs either a block and an event, or a formula|<metric name=M block=SQ />
	a definition needs a name|<metric expr=1 />
	expr is given twice|<metric name=M expr=1 expr=2 />
	expected a name, not "+"|<metric name=M expr=1 + 2 />
	the closing " is missing|<metric name="M expr=1 />
	</gfx90a> is missing before <gfx9>|<gfx9>
	expected </gfx90a>, not </gfx9>|</gfx9>
	the base "gfx9" must be defined earlier|</gfx90a><gfx90a base=gfx9>
	text outside a tag|name=M
	in.xml includes itself|</gfx90a> #include "in.xml"
	#include takes a file of the same folder|</gfx90a> #include "sub/in.xml"
	cannot include none.xml: No such file|</gfx90a> #include "none.xml"
	EOF
	xml "" | sed '$d' >in.xml
	refuses 1 "the file ends inside <gfx90a>" gputally import in.xml -o catalog
	[ ! -e catalog ] || fail "a catalog was written"
}

test_bad_yaml()
{
	while IFS='|' read -r message text; do
		echo "$text" >in.yaml
		refuses 1 "in.yaml:$message" gputally import in.yaml -o catalog
	done <<-'EOF'
	2: bad YAML|A: {architectures: {
	1: architectures must be a map|A: {architectures: [gfx9]}
	1: event is given twice|A: {architectures: {gfx9: {block: SQ, event: 1, event: 2}}}
	1: A needs either|A: {architectures: {gfx9: {event: 1}}}
	1: counters-schema-version is 2|rocprofiler-sdk: {counters-schema-version: 2, counters: []}
	1: the key definitions is missing|rocprofiler-sdk: {counters: [{name: A}]}
	EOF
}

# repeat COUNT TEXT
repeat()
{
	yes "$2" | head -n "$1" | tr -d '\n'
}

test_limits()
{
	{ echo "architectures: "; repeat 1000000 " ["; } >in
	refuses 1 "nest more than 16 deep" gputally import in -o catalog
	echo "architectures: [&a x $(repeat 2000 ', *a')]" >in
	refuses 1 "at most 1024 anchors and aliases" gputally import in -o catalog
	echo "rocprofiler-sdk: {counters: [&c {name: A, definitions: [&d {expression: 1,
	      architectures: [$(repeat 300 gfx9,)]} $(repeat 300 ', *d')]} $(repeat 300 ', *c')]}" |
		tr -d '\t' >in
	refuses 1 "at most 65536 definitions" gputally import in -o catalog
	xml_formula "$(repeat 40 '(')1$(repeat 40 ')')" >in
	refuses 1 "in:7: brackets and references nest more than 32 deep" gputally import in -o catalog
	for i in $(seq 20); do
		echo "#include \"$((i + 1))\"" >"$i"
	done
	refuses 1 "at most 16 files" gputally import 1 -o catalog
}

run_tests
