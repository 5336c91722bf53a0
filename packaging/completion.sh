# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Bash completion. Every word comes from the command's own help and lists.

# _gputally_offer TYPED [LEAD] <WORDS. Not compgen -W, which would expand a catalog's text.
_gputally_offer()
{
	local word

	while read -r word; do
		[[ ${word,,} != "${1,,}"* ]] || COMPREPLY+=("${2:-}$word")
	done < <(sort -u)
}

# _gputally_names set|metric: those of the GPU, catalogs and set that the line names.
_gputally_names()
{
	local i chosen='' options=()

	for ((i = 2; i + 2 < ${#words[@]}; i++)); do
		case ${words[i]} in
		-d | --device | --chip | --catalog) options+=("${words[i]}" "${words[i + 1]/#\~/$HOME}") ;;
		-s | --set) chosen=${words[i + 1]} ;;
		esac
	done
	"$program" list "${options[@]}" --format csv 2>/dev/null </dev/null |
		awk -F, -v what="$1" -v set="${chosen,,}" 'NR > 1 && $1 $2 ~ /^[[:alnum:]_.+-]+$/ {
			if (what == "set") print $1; else if (set == "" || tolower($1) == set) print $2
		}'
}

# _gputally_value LINE_OF_HELP: completes the value of that option.
_gputally_value()
{
	local node

	case $1 in
	*'--set '*)
		_gputally_offer "$typed" < <(_gputally_names set)
		;;
	*'--metrics '* | *' M='*)
		_gputally_offer "${typed##*,}" "${typed%"${typed##*,}"}" < <(_gputally_names metric)
		;;
	*' DEV '*)
		_gputally_offer "$typed" < <(for node in /dev/gputally[0-9]*; do
			[[ ! -e $node ]] || echo "${node#/dev/gputally}"
		done)
		;;
	*' FORMAT '*)
		_gputally_offer "$typed" < <(sed -E "s/.* FORMAT +//; s/; for ${words[1]}, also/,/
			s/;.*//; s/(,| or) /\n/g" <<<"$1")
		;;
	*' FILE '*)
		compopt -o default 2>/dev/null
		;;
	esac
}

_gputally()
{
	local program=${1/#\~/$HOME} typed=$2 words help line

	COMPREPLY=()
	# Not COMP_WORDS, which splits a PCI address at each colon.
	line=${COMP_LINE:0:COMP_POINT}
	read -ra words <<<"${line//=/ }"
	[[ $line != *[\ =] ]] || words+=('')
	if ((${#words[@]} == 2)); then
		_gputally_offer "$typed" < <("$program" --help | awk '/^  [a-z]/ { print $1 }')
		return
	fi
	if [[ $line == *' -- '* ]]; then
		[[ ${words[-2]} != -- ]] || _gputally_offer "$typed" < <(compgen -c -- "$typed")
		compopt -o default 2>/dev/null
		return
	fi

	help=$("$program" "${words[1]}" --help 2>/dev/null) || return
	line=$(awk -v option="${words[-2]}" '/^  (-.,|   ) --[a-z0-9-]+ [A-Z]/ &&
		($1 == option || $1 == option "," || $2 == option && $1 ~ /,$/)' <<<"$help")
	if [[ $line ]]; then
		_gputally_value "$line"
	elif [[ $typed == -* ]]; then
		_gputally_offer "$typed" < <(sed -nE 's/^  (-.,|   ) (--[a-z0-9-]+).*/\2/p' <<<"$help")
	elif [[ ${#words[@]} == 3 && $help =~ ^"usage: gputally ${words[1]} "\[?(METRIC|PATTERN) ]]; then
		_gputally_offer "$typed" < <(_gputally_names metric)
	else
		compopt -o default 2>/dev/null
	fi
}

complete -F _gputally gputally
