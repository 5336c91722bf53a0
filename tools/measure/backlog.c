// SPDX-License-Identifier: MIT
#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "backlog.h"

/*
 * A pipe that poll() calls writable takes PIPE_BUF bytes without waiting. O_NONBLOCK would allow
 * more, but would also change the pipe for every other process that writes to it.
 */
bool backlog_push(struct backlog *backlog)
{
	struct pollfd pipe = { backlog->fd, POLLOUT };

	while (backlog->sent < backlog->size && !backlog->error) {
		size_t left = backlog->size - backlog->sent;
		int ready = poll(&pipe, 1, backlog->may_wait ? -1 : 0);
		ssize_t written;

		if (!ready)
			return true;
		written = ready < 0 ? -1 : write(backlog->fd, backlog->bytes + backlog->sent,
						 left < PIPE_BUF ? left : PIPE_BUF);
		if (written >= 0)
			backlog->sent += written;
		else if (errno != EINTR && errno != EAGAIN)
			backlog->error = errno;
	}
	backlog->size = 0;
	backlog->sent = 0;
	return false;
}

static ssize_t add_bytes(void *cookie, const char *bytes, size_t size)
{
	struct backlog *backlog = cookie;

	backlog->bytes = must(realloc(backlog->bytes, backlog->size + size + 1));
	memcpy(backlog->bytes + backlog->size, bytes, size);
	backlog->size += size;
	backlog->position += (off64_t)size;
	backlog_push(backlog);
	if (!backlog->error)
		return (ssize_t)size;
	errno = backlog->error;
	return 0;
}

/* Only for ftello(): with a position in each frame, a reader notices a missing record. */
static int tell_position(void *cookie, off64_t *offset, int whence)
{
	const struct backlog *backlog = cookie;

	if (*offset || whence != SEEK_CUR) {
		errno = ESPIPE;
		return -1;
	}
	*offset = backlog->position;
	return 0;
}

static int finish(void *cookie)
{
	struct backlog *backlog = cookie;

	backlog->may_wait = true;
	backlog_push(backlog);
	free(backlog->bytes);
	errno = backlog->error;
	return backlog->error ? EOF : 0;
}

FILE *backlog_open(struct backlog *backlog, int fd)
{
	*backlog = (struct backlog){ .fd = fd };
	return must(fopencookie(backlog, "w", (cookie_io_functions_t){
		.write = add_bytes, .seek = tell_position, .close = finish }));
}
