#!/bin/sh
# SPDX-License-Identifier: MIT
# No output destroys a file of the user's, and no file's text controls the terminal.
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh

data=$top/selftests/user/cli/data

# keeps FILE COMMAND...: the command is refused, and leaves the file as it was.
keeps()
{
	file=$1
	shift
	cp "$file" before
	refuses 2 "is both the input and the output" "$@"
	cmp before "$file"
}

test_no_output_replaces_an_input_under_any_name()
{
	cp "$data/v1.rec" "$data/v1.catalog" .
	ln -s v1.catalog soft
	ln v1.catalog hard
	for name in v1.catalog soft hard; do
		keeps v1.catalog gputally export v1.rec --to perfetto --catalog v1.catalog -o $name
		keeps v1.catalog gputally stat --catalog v1.catalog --format prometheus -o $name
		keeps v1.catalog sh -c "gputally import - -o $name <v1.catalog"
	done
	keeps v1.rec gputally export v1.rec --to i915-perf -o ./v1.rec
	keeps v1.rec sh -c "gputally report v1.rec >>v1.rec"
}

test_no_output_replaces_an_included_file_or_a_saved_catalog()
{
	printf '<gfx90a>\n<metric name="W" block=SQ event=4 descr="w"></metric>\n</gfx90a>\n' >inner.xml
	echo '#include "inner.xml"' >outer.xml
	exits 0 gputally import outer.xml -o catalog
	keeps inner.xml gputally import outer.xml -o inner.xml

	gputally import "$data/v1.catalog"
	keeps data/gputally/v1.catalog \
		gputally stat --format prometheus -o data/gputally/v1.catalog
}

test_import_keeps_a_different_catalog_of_the_same_name()
{
	for name in One Two Three; do
		mkdir $name
		printf 'gputally-catalog 1\nset %s\nchips gen12\nmetric M\nvalue 1\n' $name >$name/my.txt
	done
	gputally import One/my.txt
	exits 0 gputally import One/my.txt
	equal my.catalog "$(ls data/gputally)"

	refuses 0 "replaces a different catalog, now $PWD/data/gputally/my.catalog.~1~" \
		gputally import Two/my.txt
	refuses 0 "my.catalog.~2~" gputally import Three/my.txt
	cd data/gputally
	equal "Three One Two" "$(sed -n 's/^set //p' my.catalog my.catalog.~1~ my.catalog.~2~ | xargs)"
}

test_an_odd_folder_of_saved_catalogs_stops_nothing()
{
	export XDG_DATA_HOME="$PWD/data[1]"
	gputally import "$data/v1.catalog"
	ln -s nowhere "$XDG_DATA_HOME/gputally/dangling.catalog"
	mkdir "$XDG_DATA_HOME/gputally/folder.catalog"
	exits 0 gputally list Pixels --chip tglgt2
	contains out PixelsPerThread
	equal 2 "$(grep -c "this saved catalog is ignored" err)"
}

test_a_failed_stat_tells_prometheus_so()
{
	refuses 1 "nowhere/gpu.prom: No such file" gputally stat --format prometheus -o nowhere/gpu.prom
	echo 'gputally_complete 1' >gpu.prom
	chmod 640 gpu.prom
	exits 1 gputally stat -d /dev/null --format prometheus -o gpu.prom
	equal "gputally_complete 0" "$(grep -v '^#' gpu.prom)"
	equal "640 gpu.prom" "$(stat -c '%a %n' gpu.prom*)"
}

# An escape, a C1 control sequence introducer, a right-to-left override, and an isolate.
escape=$(printf '\033') csi=$(printf '\302\233')
override=$(printf '\342\200\256') isolate=$(printf '\342\201\246')

is_harmless()
{
	! LC_ALL=C grep -F -e "$escape" -e "$csi" -e "$override" -e "$isolate" out err ||
		fail "a control character got through"
}

test_messages_show_controls_as_question_marks()
{
	refuses 1 'é?[2J??????????x: No such file' \
		gputally report "é${escape}[2J$csi$override$isolate
$(printf '\r')x"
	refuses 1 'caf?: No such file' gputally report "$(printf 'caf\351')"

	echo "pmc: SQ_WAVES a${escape}[2J" >pmc.txt
	exits 1 gputally plan --chip gfx90a -i pmc.txt
	is_harmless
	echo "<metrics><set symbol_name=\"a${csi}b\"/></metrics>" >in.xml
	refuses 1 'symbol_name "a??b"' gputally import in.xml -o -
}

test_a_markers_name_is_harmless_in_every_format()
{
	name="é${csi}2J${override}b$isolate"
	"$top/selftests/user/cli/make-recording.py" "@$name" 1 >rec
	for command in "report rec" "diff rec rec"; do
		for format in table csv json; do
			# shellcheck disable=SC2086
			exits 0 gputally $command --by marker --format $format
			is_harmless
		done
	done
	exits 0 gputally report rec --by marker --format csv
	contains out 'é??2J???b???,Work'
	exits 0 gputally report rec --by marker --format json
	equal "$name" "$(jq -r '.markers[0].marker' out)"
}

test_a_catalogs_text_is_harmless()
{
	printf 'gputally-catalog 1\nset S\nchips gen12\nmetric M\nvalue 1\nunit: %s\ndescription: %s\n' \
		"u$override" "d$isolate" >catalog
	for command in "explain M" "list --details"; do
		# shellcheck disable=SC2086
		exits 0 gputally $command --chip tglgt2 --catalog catalog
		contains out 'u???'
		is_harmless
	done
}

run_tests
