// SPDX-License-Identifier: MIT
/*
 * The environment has the key, and then the name of an abstract datagram socket. A request is the
 * key, and then the marker's name. The answer is an error message with its 0, or that 0 alone.
 * With datagrams, no client can make the measurement wait for it.
 */
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "markers.h"

#define PATH_OFFSET	offsetof(struct sockaddr_un, sun_path)
#define WRONG_KEY	"the key in " MARKER_VARIABLE " is not this measurement's"
#define PATIENCE_MS	1000
/* A name that is too long must still arrive too long, to be refused. */
#define REQUEST_SIZE	(MARKER_KEY_LENGTH + GPUTALLY_LABEL_SIZE + 1)

/* Binding to no name has the kernel choose an abstract one. Returns -1 on failure. */
static int open_socket(void)
{
	struct sockaddr_un address = { AF_UNIX };
	int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);

	if (fd >= 0 && bind(fd, (struct sockaddr *)&address, sizeof(address.sun_family))) {
		close(fd);
		return -1;
	}
	return fd;
}

/* A @value of NULL removes what an outer measurement has set. */
static void set_variable(const char *name, const char *value)
{
	if (value ? setenv(name, value, true) : unsetenv(name))
		must(NULL);
}

void marker_socket_open(struct marker_socket *markers, const struct gputally_target *target)
{
	bool has_module = !strcmp(gputally_target_get(target, "source") ?: "", "module");
	char text[MARKER_KEY_LENGTH + sizeof(struct sockaddr_un)];
	uint8_t secret[MARKER_KEY_LENGTH / 2];
	struct sockaddr_un address = {};
	socklen_t size = sizeof(address);

	set_variable(MARKER_GPU_VARIABLE,
		     has_module ? gputally_target_get(target, "pci_address") : NULL);
	markers->fd = open_socket();
	if (markers->fd < 0 || getsockname(markers->fd, (struct sockaddr *)&address, &size) ||
	    getrandom(secret, sizeof(secret), 0) != sizeof(secret)) {
		marker_socket_close(markers);
		return;
	}
	for (size_t i = 0; i < sizeof(secret); i++)
		sprintf(markers->key + 2 * i, "%02x", secret[i]);
	snprintf(text, sizeof(text), "%s%s", markers->key, address.sun_path + 1);
	set_variable(MARKER_VARIABLE, text);
}

/* Takes the same time wherever the keys differ. */
static bool has_key(const char *request, const char *key)
{
	int difference = 0;

	for (size_t i = 0; i < MARKER_KEY_LENGTH; i++)
		difference |= request[i] ^ key[i];
	return !difference;
}

void marker_socket_serve(const struct marker_socket *markers, struct gputally_stream *stream,
			 struct companions *companions)
{
	struct gputally_error answer = { WRONG_KEY };
	char request[REQUEST_SIZE] = "";
	struct sockaddr_un client;
	socklen_t size = sizeof(client);

	if (recvfrom(markers->fd, request, sizeof(request) - 1, MSG_DONTWAIT,
		     (struct sockaddr *)&client, &size) < 0)
		return;
	if (has_key(request, markers->key) &&
	    !gputally_stream_set_marker(stream, request + MARKER_KEY_LENGTH, &answer) &&
	    !companions_set_marker(companions, request + MARKER_KEY_LENGTH, &answer))
		answer.message[0] = '\0';
	sendto(markers->fd, answer.message, strlen(answer.message) + 1, MSG_DONTWAIT | MSG_NOSIGNAL,
	       (struct sockaddr *)&client, size);
}

void marker_socket_close(struct marker_socket *markers)
{
	if (markers->fd >= 0)
		close(markers->fd);
	markers->fd = -1;
	unsetenv(MARKER_VARIABLE);
}

static bool connect_to(int fd, const char *name)
{
	struct sockaddr_un address = { AF_UNIX };

	snprintf(address.sun_path + 1, sizeof(address.sun_path) - 1, "%s", name);
	return !connect(fd, (struct sockaddr *)&address,
			PATH_OFFSET + 1 + strlen(address.sun_path + 1));
}

bool request_marker(const char *name)
{
	const char *variable = getenv(MARKER_VARIABLE) ?: "";
	struct pollfd server = { -1, POLLIN };
	struct gputally_error answer = {};
	char request[REQUEST_SIZE];

	if (strlen(variable) <= MARKER_KEY_LENGTH)
		return false;
	server.fd = open_socket();
	snprintf(request, sizeof(request), "%.*s%s", MARKER_KEY_LENGTH, variable, name);
	if (!connect_to(server.fd, variable + MARKER_KEY_LENGTH) ||
	    send(server.fd, request, strlen(request), MSG_NOSIGNAL) < 0) {
		if (server.fd >= 0)
			close(server.fd);
		return false;
	}
	/* A datagram socket is not told when its peer closes, so look now and then. */
	while (poll(&server, 1, PATIENCE_MS) <= 0)
		if (!connect_to(server.fd, variable + MARKER_KEY_LENGTH))
			break;
	if (recv(server.fd, answer.message, sizeof(answer.message) - 1, MSG_DONTWAIT) <= 0)
		errx(1, "the measurement ended before it had set the marker");
	if (*answer.message)
		errx(1, "%s", answer.message);
	close(server.fd);
	return true;
}
