// SPDX-License-Identifier: MIT
/*
 * How a sampler shares its capture. It listens on an abstract socket that is named after the GPU.
 * The kernel frees that name when the sampler dies, so the name also says whether one is alive.
 *
 * The sampler never waits for a follower. One that cannot take a record is dropped, and finds
 * its stream ended.
 */
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "gpu/target.h"
#include "source.h"

#define SEND_BUFFER	(4 << 20)

/* Returns a socket that @listens as the GPU's sampler, or is connected to that; or -errno. */
int tally_sharing_socket(const struct gputally_target *target, bool listens)
{
	int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0), ret;
	struct sockaddr_un address = { AF_UNIX };
	socklen_t length = offsetof(struct sockaddr_un, sun_path) + 1;

	if (fd < 0)
		return -errno;
	length += snprintf(address.sun_path + 1, sizeof(address.sun_path) - 1, "gputally-1/%.32s",
			   gputally_target_get(target, "pci_address"));
	if (listens)
		ret = bind(fd, (struct sockaddr *)&address, length) ?: listen(fd, MAX_FOLLOWERS);
	else
		ret = connect(fd, (struct sockaddr *)&address, length);
	if (!ret)
		return fd;
	ret = -errno;
	close(fd);
	return ret;
}

/* An abstract socket has no permissions, so each side trusts only its own user and root. */
int tally_sharing_peer(int fd, pid_t *pid)
{
	struct ucred peer = {};
	socklen_t size = sizeof(peer);
	int ret = getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size);

	*pid = peer.pid;
	return ret || (peer.uid && peer.uid != geteuid()) ? -EACCES : 0;
}

static bool greet(int fd, const struct amd_queue *queue)
{
	const char *text = queue->stream.target->text;
	struct iovec parts[] = {
		{ (void *)&queue->config, sizeof(queue->config) },
		{ (void *)text, strlen(text) + 1 },
	};
	struct msghdr message = { .msg_iov = parts, .msg_iovlen = ARRAY_SIZE(parts) };

	return sendmsg(fd, &message, MSG_NOSIGNAL) > 0;
}

/* Takes in one newcomer, if there is any. The queue's fd, an epoll, then also watches that. */
void tally_sharing_accept(struct amd_sharing *sharing, const struct amd_queue *queue)
{
	int fd = accept4(sharing->listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
	struct epoll_event readable = { EPOLLIN };
	int size = SEND_BUFFER;
	pid_t pid;

	if (fd < 0)
		return;
	if (setsockopt(fd, SOL_SOCKET, SO_SNDBUFFORCE, &size, sizeof(size)))
		setsockopt(fd, SOL_SOCKET, SO_SNDBUF, &size, sizeof(size));
	if (sharing->count < MAX_FOLLOWERS && !tally_sharing_peer(fd, &pid) && greet(fd, queue) &&
	    !epoll_ctl(queue->stream.fd, EPOLL_CTL_ADD, fd, &readable))
		sharing->followers[sharing->count++] = (struct follower){ fd };
	else
		close(fd);
}

/* Returns a follower that has made a request, or NULL. Forgets the followers that have gone. */
struct follower *tally_sharing_request(struct amd_sharing *sharing,
				       struct follower_request *request)
{
	for (size_t i = sharing->count; i--;) {
		struct follower *follower = &sharing->followers[i];
		ssize_t size = recv(follower->fd, request, sizeof(*request), 0);

		if (size == sizeof(*request)) {
			request->name[sizeof(request->name) - 1] = '\0';
			return follower;
		}
		if (size >= 0 || errno != EAGAIN) {
			close(follower->fd);
			*follower = sharing->followers[--sharing->count];
		}
	}
	return NULL;
}

void tally_sharing_send(struct follower *follower, const struct gputally_record *record)
{
	if (send(follower->fd, record, record->size, MSG_NOSIGNAL) < 0)
		shutdown(follower->fd, SHUT_RDWR);
}

void tally_sharing_broadcast(struct amd_sharing *sharing, const struct gputally_record *record)
{
	for (size_t i = 0; i < sharing->count; i++)
		if (sharing->followers[i].started)
			tally_sharing_send(&sharing->followers[i], record);
}

void tally_sharing_drop_all(struct amd_sharing *sharing, enum gputally_end_reason reason)
{
	struct gputally_record_end end = { RECORD_HEADER(END, end), reason };

	for (size_t i = 0; i < sharing->count; i++) {
		tally_sharing_send(&sharing->followers[i], &end.header);
		/* Closing is not enough: a forked child may have the socket too. */
		shutdown(sharing->followers[i].fd, SHUT_RDWR);
	}
}
