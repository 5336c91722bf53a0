# SPDX-License-Identifier: MIT
# shellcheck shell=sh
# shellcheck disable=SC2154 # from tap.sh
# For tests of the how-to pages. Source it after tap.sh.

# blocks LANGUAGE PAGE: the text of that page's code blocks in that language.
blocks()
{
	awk -v start=".. code:: $1" '/^[^ ]/ { inside = $0 == start; next }
		inside && NF { print substr($0, 3) }' "$top/Documentation/using/$2"
}

# follow PAGE CHECKOUT: runs its commands there, with the current folder as the home folder.
follow()
{
	mkdir -p .cache
	ln -s "$CACHE" .cache/gputally
	blocks sh "$1" | sed "s/-6\.12/-${KERNELS##* }/g" >steps
	env -C "$2" -u MAKEFLAGS -u MAKELEVEL HOME="$PWD" sh -e "$PWD/steps" >out 2>err ||
		fail "$(cat out err)"
}

# follow_here PAGE STATUS: the page's commands print what the page shows. Empty lines do not count,
# and neither does the line with a recording's date, host and kernel.
follow_here()
{
	blocks sh "$1" >steps
	exits "$2" sh -e steps
	cp out "/out/$1.txt"
	grep . out | grep -v '^Recorded at ' >printed
	blocks text "$1" | same_as printed
}
