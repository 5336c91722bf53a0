// SPDX-License-Identifier: MIT
/* Usage, in the guest: modelctl COMMAND ARGUMENT... or modelctl -f SCRIPT */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "channel.h"

static void send_command(const char *command)
{
	const char *result = channel_send(command);

	if (!result)
		errx(1, "the model refused: %s", command);
	if (*result)
		puts(result);
}

/* A command on each line, which a backslash continues; # starts a comment. */
static void send_script(const char *path)
{
	FILE *script = fopen(path, "r");
	static char line[1 << 20];
	size_t length = 0;

	if (!script)
		err(1, "%s", path);
	while (fgets(line + length, (int)(sizeof(line) - length), script)) {
		length = strcspn(line, "#\n");
		line[length] = '\0';
		if (length && line[length - 1] == '\\') {
			length--;
		} else if (length) {
			send_command(line);
			length = 0;
		}
	}
	fclose(script);
}

int main(int argc, char **argv)
{
	if (argc < 2)
		errx(2, "usage: modelctl COMMAND ARGUMENT... | modelctl -f SCRIPT");
	if (argc == 3 && !strcmp(argv[1], "-f")) {
		send_script(argv[2]);
		return 0;
	}
	/* The arguments lie one after another in memory. */
	for (int i = 2; i < argc; i++)
		argv[i][-1] = ' ';
	send_command(argv[1]);
	return 0;
}
