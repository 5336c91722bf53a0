// SPDX-License-Identifier: MIT
/* The library's side of protocol.h. If the command is not there, nothing waits for it. */
#include <errno.h>
#include <poll.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "tool.h"

#define STOP_CHECK_MS	100

static char key[ROCM_KEY_LENGTH];
static struct sockaddr_un command;
static socklen_t command_size;	/* 0 if the command has no socket */

/* A copy, because the program may change its environment. */
void connection_init(void)
{
	const char *variable = getenv(ROCM_SOCKET_VARIABLE) ?: "";
	size_t length = strlen(variable) - ROCM_KEY_LENGTH;

	command_size = 0;
	if (strlen(variable) <= ROCM_KEY_LENGTH || length >= sizeof(command.sun_path))
		return;
	memcpy(key, variable, ROCM_KEY_LENGTH);
	command.sun_family = AF_UNIX;
	memcpy(command.sun_path + 1, variable + ROCM_KEY_LENGTH, length);
	command_size = offsetof(struct sockaddr_un, sun_path) + 1 + length;
}

static bool send_message(int fd, enum rocm_message_kind kind, uint64_t ticks, const char *text)
{
	struct rocm_message message;
	size_t length = strnlen(text, sizeof(message.text) - 1);

	memcpy(message.key, key, sizeof(key));
	message.kind = kind;
	message.ticks = ticks;
	memcpy(message.text, text, length);
	return send(fd, &message, offsetof(struct rocm_message, text) + length, MSG_NOSIGNAL) > 0;
}

/* Returns the new connection, or -1. */
static int call_command(enum rocm_message_kind kind, const char *text)
{
	int fd = command_size ? socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0) :
				-1;

	if (fd < 0 || (!connect(fd, (struct sockaddr *)&command, command_size) &&
		       send_message(fd, kind, 0, text)))
		return fd;
	close(fd);
	return -1;
}

void report_trouble(const char *text)
{
	int saved = errno, fd = call_command(ROCM_TROUBLE, text);

	if (fd >= 0)
		close(fd);
	errno = saved;
}

/* A byte, or the end of the connection. */
static void await_answer(int fd, const atomic_bool *is_stopping)
{
	char answer;

	while (!*is_stopping && recv(fd, &answer, 1, 0) < 0 && errno == EAGAIN)
		poll(&(struct pollfd){ fd, POLLIN }, 1, STOP_CHECK_MS);
}

int turn_begin(const char *symbol, const atomic_bool *is_stopping)
{
	int fd = call_command(ROCM_BEGIN, symbol);

	if (fd >= 0)
		await_answer(fd, is_stopping);
	return fd;
}

void turn_end(int turn, uint64_t ticks, const atomic_bool *is_stopping)
{
	if (turn < 0)
		return;
	if (ticks && send_message(turn, ROCM_END, ticks, ""))
		await_answer(turn, is_stopping);
	/* A child that was forked meanwhile has the socket too. */
	shutdown(turn, SHUT_RDWR);
	close(turn);
}
