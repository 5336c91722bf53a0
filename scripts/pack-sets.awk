# SPDX-License-Identifier: MIT
# awk -f pack-sets.awk FILE...: packs the files of the built-in sets, as a header for builtin.c.
#
# The files are joined into one text, without their comments, and with a null byte before and
# after each. The assembler's symbol ".LFOLDER/FILE" is a file's offset in that text.
# unpack() in lib/catalog/builtin.c makes the text again from packed_sets.

BEGIN {
	SHORTEST = 4
	LONGEST = SHORTEST + 127
	FURTHEST = 65535
	# Not every awk can keep a null byte in a string, so the byte 1 stands in.
	text = NULL_BYTE = "\001"
	for (i = 2; i < 128; i++)
		code[sprintf("%c", i)] = i
	code[NULL_BYTE] = 0
}

FNR == 1 {
	if (NR > 1)
		text = text NULL_BYTE
	depth = split(FILENAME, path, "/")
	printf "__asm__(\".set \\\".L%s/%s\\\", %d\");\n", path[depth - 1], path[depth], length(text)
}

/^[ \t]*(#|$)/ {
	next
}

/[^\t -~]/ {
	printf "%s:%d: a built-in set must be plain ASCII\n", FILENAME, FNR >"/dev/stderr"
	failed = 1
}

{
	text = text $0 "\n"
}

# Returns the length of the longest repeat that starts at "at", and sets "distance" to its original.
function longest_repeat(at,    from, size, best)
{
	for (from = earlier[at]; from && at - from <= FURTHEST; from = earlier[from]) {
		size = best ? best + 1 : SHORTEST
		while (size <= LONGEST && substr(text, from, size) == substr(text, at, size)) {
			best = size++
			distance = at - from
		}
	}
	return best
}

END {
	if (failed)
		exit 1
	text = text NULL_BYTE
	end = length(text)
	# Chain each place to the last one that begins with the same bytes.
	for (at = 1; at <= end; at++) {
		start = substr(text, at, SHORTEST)
		earlier[at] = latest[start]
		latest[start] = at
	}
	print "#define UNPACKED_SIZE " end
	print "static const unsigned char packed_sets[] = {"
	for (at = 1; at <= end; at += size ? size : 1) {
		size = longest_repeat(at)
		if (size)
			printf "%d, %d, %d,\n", 128 + size - SHORTEST, distance % 256, distance / 256
		else
			print code[substr(text, at, 1)] ","
	}
	print "};"
}
