#!/bin/bash
# SPDX-License-Identifier: MIT
#
# Usage: check-layers.sh OBJECTS, from the checkout; see "make lint".
#
# The folders of lib/ are layers: each may include the headers, and call the functions, only
# of itself and of the layers before it in this list. The command uses the library's public
# header alone, but for the description of IGT's files, which it writes and the library reads.
# OBJECTS is the folder of the library's object files.
set -euo pipefail

layers='include base gpu catalog calc stream recording query'

# Each of the next two functions prints lines of "LAYER LAYER_USED WHERE".
includes()
{
	local file header

	grep -rH '^#include "' lib --include='*.[ch]' | tr -d '"' |
		while IFS=': ' read -r file _ header _; do
			[[ ! -e ${file%/*}/$header ]] || header=${file%/*}/$header
			[[ ! -e lib/$header ]] || header=lib/$header
			[[ $header == lib/* ]] || continue
			header=$(realpath --relative-to=lib "$header") file=${file#lib/}
			[[ $header != ../build/* ]] || continue
			echo "${file%%/*} ${header%%/*} lib/$file includes $header"
		done
}

calls()
{
	(cd "$1" && find . -name '*.o' -printf '%P\n' |
		while read -r object; do [[ ! -e $OLDPWD/lib/${object%.o}.c ]] || echo "$object"; done |
		xargs nm --print-file-name --extern-only --portability) |
		awk '{ split($1, path, "/") }
		     $3 == "U" { callers[$2 " " path[1] " " $1]; next }
		     { home[$2] = path[1] }
		     END {
			for (call in callers) {
				split(call, part, " ")
				if (part[1] in home)
					print part[2], home[part[1]], "lib/" part[3], "uses", part[1]
			}
		     }'
}

{ includes; calls "$1"; } | awk -v layers="$layers" '
	BEGIN { for (i = split(layers, name, " "); i; i--) rank[name[i]] = i }
	!($1 in rank) || !($2 in rank) || rank[$2] > rank[$1] {
		printf "%s %s %s, but the order of the layers is: %s\n", $3, $4, $5, layers
		failed = 1
	}
	END { exit failed }' >&2

if grep -rnE "^#include \"(${layers// /|})/" tools | grep -v '"base/igt_perf.h"' >&2; then
	echo "the command may use only gputally.h of the library" >&2
	exit 1
fi
if find tools -maxdepth 1 -type f ! -name main.c | grep . >&2; then
	echo "only main.c belongs at the top of tools/" >&2
	exit 1
fi
