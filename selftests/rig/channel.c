// SPDX-License-Identifier: MIT
/* The guest's end of the model's control channel. */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <termios.h>
#include <unistd.h>

#include "channel.h"

#define PORT "/dev/ttyS2"

const char *channel_send(const char *command)
{
	static char reply[8192];
	int fd = open(PORT, O_RDWR | O_NOCTTY | O_CLOEXEC);
	struct termios mode;
	size_t length = 0;
	ssize_t got = 1;

	if (fd < 0)
		return NULL;
	if (flock(fd, LOCK_EX) || tcgetattr(fd, &mode))
		got = -1;
	cfmakeraw(&mode);
	/* QEMU holds the end of a reply back for the time of four characters. */
	cfsetspeed(&mode, B115200);
	/* The flush drops a reply that was meant for a process which has been killed. */
	if (got < 0 || tcsetattr(fd, TCSAFLUSH, &mode) || dprintf(fd, "%s\n", command) < 0)
		got = -1;

	while (got > 0 && (!length || reply[length - 1] != '\n')) {
		got = read(fd, reply + length, sizeof(reply) - length);
		length += got;
	}
	close(fd);

	if (got <= 0 || length < strlen("= ok\n") || memcmp(reply + length - 4, " ok\n", 4) != 0)
		return NULL;
	reply[length - 4] = '\0';
	return reply + 1 + (reply[1] == ' ');
}
