// SPDX-License-Identifier: MIT
/*
 * Usage, in the guest: submit RENDER_NODE [video]
 *
 * Each line of input holds a number, which names a context of this process: a GEM context of
 * i915, or an exec queue of xe. Runs a batch in it on the render engine, waits, and prints "done".
 * The batch is empty, unless the line goes on with the number of a draw, as in "modelctl draw".
 * With "video", the engine is the first of the media GT, which has a GuC of its own.
 */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../support/gem.h"

#define MAX_CONTEXTS	256

int main(int argc, char **argv)
{
	uint32_t contexts[MAX_CONTEXTS] = {};
	enum gem_engine engine = argc > 2 ? GEM_MEDIA_GT_VIDEO : GEM_RENDER;
	char line[64], *end;
	struct gem gem;
	int fd;

	if (argc != 2 && (argc != 3 || strcmp(argv[2], "video") != 0))
		errx(2, "usage: submit RENDER_NODE [video]");
	fd = open(argv[1], O_RDWR);
	if (fd < 0)
		err(1, "%s", argv[1]);
	gem_init(&gem, fd);

	while (fgets(line, sizeof(line), stdin)) {
		unsigned long n = strtoul(line, &end, 10);

		if (end > line && *end == ' ')
			*gem.next++ = GEM_DRAW(strtoul(end, &end, 10));
		if (end == line || (*end && *end != '\n') || n >= MAX_CONTEXTS)
			errx(2, "expected a context number below %d", MAX_CONTEXTS);
		if (!contexts[n])
			contexts[n] = gem_create_context_on(&gem, engine);
		gem_submit(&gem, contexts[n]);
		puts("done");
		fflush(stdout);
	}
	return 0;
}
