#!/bin/bash
# SPDX-License-Identifier: MIT
# Usage: KERNEL_SOURCE=... FLAGS=... lint.sh, from the checkout; see "make lint".
set -euo pipefail

files()
{
	find . \( -name build -o -name .git \) -prune -o -type f \( "$@" \) -printf '%P\n' | sort
}

# checkpatch IGNORED_TYPES <FILES
checkpatch()
{
	xargs -P "$(nproc)" -n 8 "$KERNEL_SOURCE/scripts/checkpatch.pl" --no-tree --strict --terse \
		--no-summary --show-types --file --ignore "$1"
}

kernel_code='^(kmod|selftests/rig/amdgpu)/'

echo checkpatch
# Macros take only plain names as arguments, compat.h exists to test the kernel's
# version, and the check for camel case leaves a cache file in the checkout.
everywhere=MACRO_ARG_REUSE,LINUX_VERSION_CODE,CONSTANT_COMPARISON,CAMELCASE
# One file has a macro that expands to "NAME = VALUE" in an enum, which parentheses would break.
enum_macro=kmod/intel/chips.c
files -name '*.[ch]' | grep -E "$kernel_code" | grep -vx $enum_macro | checkpatch $everywhere
checkpatch $everywhere,COMPLEX_MACRO <<<$enum_macro
# User space lacks the kernel's macros and types.
files -name '*.[ch]' | grep -vE "$kernel_code" |
	checkpatch $everywhere,PREFER_DEFINED_ATTRIBUTE_MACRO,PREFER_KERNEL_TYPES,BIT_MACRO

echo layers
scripts/check-layers.sh build/obj/lib

echo generations
scripts/check-generations.sh

echo shellcheck
files -name '*.sh' -o -path ./.ci/run -o -name init | xargs shellcheck -x

echo rst2html
files -name '*.rst' | xargs -P "$(nproc)" -I {} rst2html --halt=warning {} /dev/null

mapfile -t sources < <(files -name '*.c' |
	grep -E '^(lib|hsa|tools|Documentation|selftests/(rig|user/fuzz|bench))/' |
	grep -vE "$kernel_code")
echo "cc -Werror"
printf '%s\n' "${sources[@]}" | xargs -P "$(nproc)" -I {} sh -c "cc $FLAGS -Werror -c -o /dev/null {}"
echo clang-tidy
printf '%s\n' "${sources[@]}" | xargs -P "$(nproc)" -I {} sh -c "clang-tidy --quiet {} -- $FLAGS 2>/dev/null"
