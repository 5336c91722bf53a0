#!/bin/sh
# SPDX-License-Identifier: MIT
# Intel's XML.
# shellcheck disable=SC2016 # $Names are the vendor's
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh

# xml ELEMENTS: a set with a float counter F and an integer counter I, then ELEMENTS on line 5.
xml()
{
	cat <<-EOF
	<metrics>
	<set symbol_name="S" chipset="TGLGT2" name="Title">
	<counter symbol_name="F" data_type="float" equation="A 0 READ"/>
	<counter symbol_name="I" data_type="uint64" equation="A 1 READ"/>
	$1
	</set></metrics>
	EOF
}

counter()
{
	echo "<counter symbol_name=\"M\" data_type=\"float\" equation=\"$1\"/>"
}

# The conversions are those of the C that IGT generates.
test_equations()
{
	while IFS='|' read -r postfix infix; do
		xml "$(counter "$postfix")" | gputally import - -o - 2>/dev/null | tail -n 1 >line
		equal "	value: $infix" "$(cat line)"
	done <<-'EOF'
	GPU_TIME 0 READ 1000 UMUL $Hz UDIV|GPU_TIME[0] * 1000 // $Hz
	$I 1 UADD 2 UMUL|(I + 1) * 2
	$I $I 1 USUB USUB|I - (I - 1)
	8 $I 2 UDIV UMUL|8 * (I // 2)
	$F 100 UMUL|int(F * 100)
	$F 2 UDIV 3 UMUL|F // 2 * 3
	$I 1 FSUB|float(I - 1)
	$F 1 FADD $I FMUL|(F + 1) * I
	$I 2 FDIV 3 UADD|int(I / 2 + 3)
	$I 1 FMAX|float(max(I, 1))
	$F 1 UMIN|int(min(F, 1))
	$F 3 0 2 UMUL &lt;&lt; AND|int(F) & 3 << 0 * 2
	$I 1 >> 0x02 UGTE|I >> 1 >= 0x02
	true $QueryMode &amp;&amp;|1 && $QueryMode
	EOF
}

test_everything_else_is_kept()
{
	xml '<counter symbol_name="M" data_type="uint64" equation="1" name="# 1" units="a&#10;set X"
	      description="= &lt;b&gt;" semantic_type="event" mdapi_group="G/H" mdapi_hw_unit_type="gpu"
	      mdapi_usage_flags="Tier1" availability="$SliceMask 1 AND" max_equation="$I"/>
	     <unknown><deeper/></unknown>
	     <register_config type="NOA" availability="1"><register address="0x9888" value="0xAB"/>
	     </register_config>' >in.xml
	exits 0 gputally import in.xml -o catalog
	contains err "1 sets with 3 metrics"
	sed -n '/^metric M/,$s/^\t*//p' catalog >actual
	same_as actual <<-'EOF'
	metric M
	title: # 1
	description: = <b>
	group: G/H
	unit: a set X
	kind: event
	usage: Tier1
	block: gpu
	type: int
	value: 1
	when: $SliceMask & 1
	max: I
	registers mux
	when: 1
	0x9888 = 0x000000ab
	EOF
}

test_encodings_and_line_ends()
{
	xml "" >plain.xml
	gputally import plain.xml -o plain
	{ printf '\357\273\277'; sed 's/$/\r/' plain.xml; } | gputally import - -o - | same_as plain
	iconv -t UTF-16 plain.xml | gputally import - -o - | same_as plain
	{ printf '\r\n \n<?xml version="1.0"?>\n'; cat plain.xml; } >late.xml
	gputally import late.xml -o - | same_as plain
	sed -i 's/A 1 READ/READ/' late.xml
	refuses 1 "late.xml:7: in the equation" gputally import late.xml -o -
}

test_encodings_of_one_byte()
{
	for pair in "windows-1252 €µ" "KOI8-R Мир"; do
		{ echo "<?xml version=\"1.0\" encoding=\"${pair% *}\"?>"; xml ""; } |
			sed "s/Title/${pair#* }/" | iconv -f UTF-8 -t "${pair% *}" >in.xml
		exits 0 gputally import in.xml -o -
		contains out "title: ${pair#* }"
	done
	sed -i s/KOI8-R/Shift_JIS/ in.xml
	refuses 1 "unknown encoding" gputally import in.xml -o -
}

# IGT's files have "PERFCNT 0 READ" where gputop's have "PERFCNT1 READ_REG".
test_gputops_dialect()
{
	xml "$(counter 'PERFCNT1 READ_REG PERFCNT2 READ_REG UADD')" | sed s/TGLGT2/TGL/ >in.xml
	exits 0 gputally import in.xml -o -
	equal 'value: PERFCNT[0] + PERFCNT[1] when: $QueryMode' "$(tail -n 2 out | xargs)"
	exits 0 gputally plan --chip tglgt1 --catalog in.xml -s S
	exits 0 gputally plan --chip tglgt2 --catalog in.xml -s S
	refuses 1 "is for tgl" gputally plan --chip rkl --catalog in.xml -s S

	xml "$(counter 'RPSTAT READ_REG')" >in.xml
	refuses 0 "in.xml:5: M is left out" gputally import in.xml -o -
	contains err "2 metrics"
}

# read_as CHIPSET PCI_ID: reads a recording of that GPU with a set that Mesa would give CHIPSET.
read_as()
{
	xml "" | sed "s/TGLGT2/$1/" >in.xml
	"$top/selftests/user/cli/make-recording.py" chip=mtlgt3 pci_id="$2" 7 >rec
	exits 0 gputally report rec --catalog in.xml --summary --format csv
}

test_mesas_arrow_lake_sets_fit_arrow_lake_alone()
{
	read_as ARLGT2 8086:7d51
	contains out "I,7,"
	exits 0 gputally plan --chip mtlgt3 --catalog in.xml -s S
	refuses 1 "is for arlgt2" gputally plan --chip mtlgt2 --catalog in.xml -s S
	read_as ARLGT2 8086:7d55
	contains err "no catalog has a set S"
	read_as ARLGT1 8086:7d51
	contains err "no catalog has a set S"
	exits 0 gputally plan --chip mtlgt2 --catalog in.xml -s S
}

test_arrow_lake_prefers_its_own_set_to_meteor_lakes()
{
	for chip in MTLGT3 ARLGT2; do
		xml "" | sed "s/TGLGT2/$chip/; s/symbol_name=\"I\"/symbol_name=\"$chip\"/" >$chip.xml
	done
	"$top/selftests/user/cli/make-recording.py" chip=arlgt2 7 >rec
	exits 0 gputally report rec --catalog MTLGT3.xml --summary --format csv
	contains out MTLGT3,7,
	exits 0 gputally report rec --catalog MTLGT3.xml --catalog ARLGT2.xml --summary --format csv
	contains out ARLGT2,7,
	refuses 1 "is for mtlgt3" gputally plan --chip arlgt1 --catalog MTLGT3.xml -s S
}

# caveats PCI_ID CHIPSET TYPE: how many JSON and standard error give, for a list of that type.
caveats()
{
	xml "<register_config type=\"$3\"><register address=\"0x9888\" value=\"1\"/></register_config>" |
		sed "s/TGLGT2/$2/" >in.xml
	echo sample 1000 | "$top/build/selftests/peers/igt/fake-recorder" adl pci="$1" set=S >rec
	exits 0 gputally report rec --catalog in.xml --summary --format json
	echo "$(jq -r .source.caveat out | grep -c "may be wrong") $(grep -c "may be wrong" err)"
}

test_alder_lake_ps_mux_comes_with_a_caveat_on_s_and_n()
{
	equal "1 1" "$(caveats 0x4680 ADL NOA)"
	equal "1 1" "$(caveats 0x46d0 ADL NOA)"
	equal "0 0" "$(caveats 0x46a6 ADL NOA)"
	equal "0 0" "$(caveats 0xa780 ADLS NOA)"
	equal "0 0" "$(caveats 0x4680 ADL OA)"
}

test_mesas_own_arrow_lake_file()
{
	need_vendor_data
	file=$VENDOR_DATA/newer/mesa/oa-arlgt1.xml
	[ -e "$file" ] || skip "$file is missing"
	exits 0 gputally plan --chip mtlgt2 --catalog "$file" -s RenderBasic
	equal RenderBasic "$(jq -r '.passes[].set' out)"
}

test_mistakes_name_the_line_and_keep_the_output()
{
	echo precious >catalog
	while IFS='|' read -r message elements; do
		xml "$elements" >in.xml
		refuses 1 "in.xml:5: $message" gputally import in.xml -o catalog
	done <<-EOF
	in the equation: "UADD" lacks an operand|$(counter "1 UADD")
	in the equation: it does not come to one value|$(counter "1 2 UPOW")
	in the equation: "READ" needs a bank|$(counter "1 2 READ")
	in the equation: "1.5" is not a number|$(counter "1.5")
	in the equation: "33" is nested too deeply|$(counter "$(seq -s ' ' 40)")
	the attribute equation is missing|<counter symbol_name="M" data_type="float"/>
	the set already has a counter F|<counter symbol_name="F" data_type="float" equation="1"/>
	symbol_name "a b" must be|<counter symbol_name="a b" data_type="float" equation="1"/>
	<register> belongs directly inside|<register address="0" value="0"/>
	value "zz" is not|<register_config type="OA"><register address="0" value="zz"/>
	elements nest more than 16|$(printf '<a>%.0s' $(seq 20))
	bad XML|<counter </set>
	EOF
	xml "" | sed "s/Title/$(seq -s x 1000)/" >in.xml
	refuses 1 "File too large" sh -c "trap '' XFSZ; ulimit -f 1; gputally import in.xml -o catalog"
	equal "precious catalog" "$(cat catalog) $(echo catalog*)"

	echo '<html/>' >in.xml
	refuses 1 "not one of Intel's metric files" gputally import in.xml -o catalog
	refuses 1 "at most 16 MiB" gputally import /dev/zero -o catalog
	refuses 2 "both the input and the output" gputally import in.xml -o ./in.xml
}

test_vendor_files_import_whole()
{
	need_vendor_data
	for file in "$VENDOR_DATA"/intel/*/oa-*.xml; do
		exits 0 gputally import "$file" -o catalog
		equal "$(grep -c '<set ' "$file") $(grep -c '<counter ' "$file") $(grep -c '<register ' "$file")" \
			"$(grep -c '^set ' catalog) $(grep -c '^metric ' catalog) $(grep -c '^	0x' catalog)"
	done
}

run_tests
