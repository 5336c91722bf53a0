/* SPDX-License-Identifier: MIT */
/*
 * Writing a recording to a pipe or a socket, whose reader may stall. A write that waited for that
 * reader would keep the measurement from seeing its timer, its command's end and Ctrl-C. So what
 * the pipe does not take at once waits in memory, and the measurement leaves further records in
 * the ring until then. If the ring fills up, the samples are counted as lost.
 */
#ifndef BACKLOG_H
#define BACKLOG_H

#include "cli/cli.h"

struct backlog {
	int fd;
	char *bytes;
	size_t size, sent;	/* of @bytes */
	off64_t position;	/* all the bytes that were ever written to the stream */
	bool may_wait;		/* the counters have stopped, so writes can wait for the reader */
	int error;		/* the errno of a write that failed */
};

/* Returns a stream that writes to @fd through @backlog. Closing it waits, and leaves @fd open. */
FILE *backlog_open(struct backlog *backlog, int fd);
/* Writes as much as the pipe takes. Returns whether any bytes are left waiting. */
bool backlog_push(struct backlog *backlog);

#endif
