#!/bin/bash
# SPDX-License-Identifier: MIT
# Usage: KERNEL_SOURCE=... FLAGS=... lint.sh, from the checkout; see "make lint".
set -euo pipefail

files()
{
	find . \( -name build -o -name .git \) -prune -o -type f \( "$@" \) -printf '%P\n' | sort
}

checkpatch()
{
	xargs -P "$(nproc)" -n 8 "$KERNEL_SOURCE/scripts/checkpatch.pl" --no-tree --terse --no-summary \
		--show-types --file "$@"
}

# These ask for the kernel's own macros and functions, which user space does not have.
kernel_only=PREFER_DEFINED_ATTRIBUTE_MACRO,ARRAY_SIZE,STRCPY,VOLATILE,NEW_TYPEDEFS

echo checkpatch
files -name '*.[ch]' | grep -E '^(kmod|uapi)/' | checkpatch
files -name '*.[ch]' | grep -vE '^(kmod|uapi)/' | checkpatch --ignore "$kernel_only"

echo shellcheck
files -name '*.sh' -o -path ./.ci/run -o -name init | xargs shellcheck -x

echo rst2html
files -name '*.rst' | xargs -P "$(nproc)" -I {} rst2html --halt=warning {} /dev/null

mapfile -t sources < <(files -name '*.c' | grep -E '^(lib|tools|Documentation|selftests/rig)/')
echo "cc -Werror"
printf '%s\n' "${sources[@]}" | xargs -P "$(nproc)" -I {} sh -c "cc $FLAGS -Werror -c -o /dev/null {}"
echo clang-tidy
printf '%s\n' "${sources[@]}" | xargs -P "$(nproc)" -I {} sh -c "clang-tidy --quiet {} -- $FLAGS 2>/dev/null"
