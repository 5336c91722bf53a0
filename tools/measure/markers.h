/* SPDX-License-Identifier: MIT */
/*
 * Markers from a workload that has no privilege. stat and record listen on a socket, and set
 * each marker on their own stream. The workload finds that socket in its environment.
 */
#ifndef MARKERS_H
#define MARKERS_H

#include "companions.h"

#define MARKER_VARIABLE		"GPUTALLY_MARKER_SOCKET"
/* With the module: the PCI address of the measured GPU. */
#define MARKER_GPU_VARIABLE	"GPUTALLY_MARKER_GPU"
#define MARKER_KEY_LENGTH	32

struct marker_socket {
	int fd;	/* -1 if it is not open */
	/* Every user can see the socket's name, so a request also needs this key. */
	char key[MARKER_KEY_LENGTH + 1];
};

/* Also sets the environment. Without sockets in the kernel, the socket stays closed. */
void marker_socket_open(struct marker_socket *markers, const struct gputally_target *target);
/* Answers one waiting request. */
void marker_socket_serve(const struct marker_socket *markers, struct gputally_stream *stream,
			 struct companions *companions);
void marker_socket_close(struct marker_socket *markers);

/*
 * Has the measurement that runs this process set the marker @name, and waits until it has. Returns
 * false if there is no such measurement, and exits if that fails to set the marker.
 */
bool request_marker(const char *name);

#endif
