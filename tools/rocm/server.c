// SPDX-License-Identifier: MIT
/*
 * Hearing from our library in a ROCm program, and giving each dispatch its turn. The turns are
 * for all queues of all the program's processes, because the counters are the whole GPU's.
 */
#include <string.h>
#include <sys/epoll.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/timerfd.h>
#include <sys/un.h>
#include <unistd.h>

#include "../../hsa/protocol.h"
#include "rocm.h"

/* The running kernel may be waiting for the next, so that one is let in after this long. */
#define PATIENCE_S	10
#define MAX_CLIENTS	512

struct client {
	int fd;
	enum { SILENT, WAITING, RUNNING } state;
	char *symbol;
};

struct rocm_server {
	int epoll, listener, timer;
	char key[ROCM_KEY_LENGTH + 1];
	struct kernel_counts *kernels;
	struct client clients[MAX_CLIENTS];	/* the oldest first */
	size_t count;
	int measured;		/* the fd of the client whose dispatch runs alone, or -1 */
	char *trouble;
};

static bool watch(const struct rocm_server *server, int fd)
{
	return fd >= 0 && !epoll_ctl(server->epoll, EPOLL_CTL_ADD, fd,
				     &(struct epoll_event){ EPOLLIN });
}

/* Returns the text for the environment, or NULL. Binding to no name chooses an abstract one. */
static char *listen_for_library(struct rocm_server *server)
{
	struct sockaddr_un address = { AF_UNIX };
	socklen_t size = sizeof(address);
	uint8_t secret[ROCM_KEY_LENGTH / 2];

	server->epoll = epoll_create1(EPOLL_CLOEXEC);
	server->listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	server->timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
	if (server->listener < 0 ||
	    bind(server->listener, (struct sockaddr *)&address, sizeof(address.sun_family)) ||
	    listen(server->listener, SOMAXCONN) ||
	    getsockname(server->listener, (struct sockaddr *)&address, &size) ||
	    !watch(server, server->listener) || !watch(server, server->timer) ||
	    getrandom(secret, sizeof(secret), 0) != sizeof(secret))
		return NULL;
	for (size_t i = 0; i < sizeof(secret); i++)
		sprintf(server->key + 2 * i, "%02x", secret[i]);
	return sentence("%s%s", server->key, address.sun_path + 1);
}

struct rocm_server *rocm_server_open(const char *gpus, struct kernel_counts *kernels)
{
	char *library = rocm_find_library(), *socket;
	struct rocm_server *server;

	if (!library)
		return NULL;
	server = must(calloc(1, sizeof(*server)));
	server->kernels = kernels;
	server->measured = -1;
	socket = listen_for_library(server);
	if (!socket && kernels)
		err(1, "--by kernel needs a socket");
	rocm_set_environment(library, gpus, socket, kernels);
	if (!socket) {
		free(rocm_server_close(server));
		server = NULL;
	}
	free(socket);
	free(library);
	return server;
}

int rocm_server_fd(const struct rocm_server *server)
{
	return server ? server->epoll : -1;
}

static struct client *first_in_state(struct rocm_server *server, unsigned int state)
{
	for (size_t i = 0; i < server->count; i++)
		if (server->clients[i].state == state)
			return &server->clients[i];
	return NULL;
}

static void drop(struct rocm_server *server, struct client *client)
{
	if (server->measured == client->fd)
		server->measured = -1;
	close(client->fd);
	free(client->symbol);
	memmove(client, client + 1, (server->clients + --server->count - client) * sizeof(*client));
}

/* Takes the same time wherever the keys differ. */
static bool has_key(const struct rocm_message *message, const char *key)
{
	int difference = 0;

	for (size_t i = 0; i < ROCM_KEY_LENGTH; i++)
		difference |= message->key[i] ^ key[i];
	return !difference;
}

/* Returns whether the connection stays. @stream is NULL once the measurement is over. */
static bool hear(struct rocm_server *server, struct client *client, struct gputally_stream *stream)
{
	struct rocm_message message;
	ssize_t size = recv(client->fd, &message, sizeof(message) - 1, 0);

	if (size < 0 && errno == EAGAIN)
		return true;
	if (size < (ssize_t)offsetof(struct rocm_message, text) || !has_key(&message, server->key))
		return false;
	((char *)&message)[size] = '\0';

	if (message.kind == ROCM_BEGIN && client->state == SILENT && server->kernels) {
		client->state = WAITING;
		client->symbol = must(strdup(message.text));
		return true;
	}
	if (message.kind == ROCM_END && client->fd == server->measured && stream)
		kernels_mark_end(server->kernels, stream, message.ticks);
	if (message.kind == ROCM_TROUBLE && !server->trouble)
		server->trouble = printable(message.text);
	return false;
}

static void hear_all(struct rocm_server *server, struct gputally_stream *stream)
{
	for (size_t i = server->count; i--;)
		if (!hear(server, &server->clients[i], stream))
			drop(server, &server->clients[i]);
}

/* Any user can connect, so those who have not shown the key give way. */
static void accept_some(struct rocm_server *server)
{
	for (int fd, tries = 0; tries < MAX_CLIENTS / 2; tries++) {
		fd = accept4(server->listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
		if (fd < 0)
			return;
		if (server->count == MAX_CLIENTS && first_in_state(server, SILENT))
			drop(server, first_in_state(server, SILENT));
		if (server->count < MAX_CLIENTS && watch(server, fd))
			server->clients[server->count++] = (struct client){ fd };
		else
			close(fd);
	}
}

static bool is_out_of_patience(const struct rocm_server *server)
{
	struct itimerspec left = {};

	timerfd_gettime(server->timer, &left);
	return !left.it_value.tv_sec && !left.it_value.tv_nsec;
}

/* Dispatches that run at the same time cannot be told apart, so none of them is counted. */
static void give_turns(struct rocm_server *server, struct gputally_stream *stream)
{
	const struct itimerspec patience = { .it_value.tv_sec = PATIENCE_S };

	for (struct client *next; (next = first_in_state(server, WAITING));) {
		if (server->measured >= 0 && !is_out_of_patience(server))
			return;
		server->kernels->dispatches++;
		if (first_in_state(server, RUNNING)) {
			server->kernels->overlapped += 1 + (server->measured >= 0);
			server->measured = -1;
		} else {
			kernels_mark_begin(server->kernels, stream, next->symbol);
			server->measured = next->fd;
			timerfd_settime(server->timer, 0, &patience, NULL);
		}
		next->state = RUNNING;
		send(next->fd, "", 1, MSG_NOSIGNAL);
	}
}

void rocm_server_serve(struct rocm_server *server, struct gputally_stream *stream)
{
	uint64_t expiries;

	if (read(server->timer, &expiries, sizeof(expiries)) < 0 && errno != EAGAIN)
		err(1, "timerfd");
	accept_some(server);
	hear_all(server, stream);
	give_turns(server, stream);
}

char *rocm_server_close(struct rocm_server *server)
{
	char *trouble;

	if (!server)
		return NULL;
	accept_some(server);
	hear_all(server, NULL);
	while (server->count)
		drop(server, server->clients);
	close(server->listener);
	close(server->timer);
	close(server->epoll);
	trouble = server->trouble;
	free(server);
	return trouble;
}
