// SPDX-License-Identifier: MIT
/* Usage: host library [CASES] | host command FOLDER, from the checkout; see "make bench". */
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "bench.h"

int main(int argc, char **argv)
{
	setlinebuf(stdout);
	if (!getenv("VENDOR_DATA") || !igt_is_installed())
		errx(1, "this needs VENDOR_DATA, and the libi915_perf of IGT");
	if ((argc == 2 || argc == 3) && !strcmp(argv[1], "library"))
		bench_library(argv[2] ?: "*");
	else if (argc == 3 && !strcmp(argv[1], "command"))
		bench_command(argv[2]);
	else
		errx(2, "usage: host library [CASES] | host command FOLDER");
	return 0;
}
