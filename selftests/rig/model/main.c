// SPDX-License-Identifier: MIT
/*
 * Usage: gpu-model PCI_ID[,PCI_ID...] QEMU ARGUMENT...
 *
 * Runs QEMU with a modelled GPU for each id, from 00:02.0 on. An id is
 * VENDOR:DEVICE, or only DEVICE for Intel. The guest's memory must be shared,
 * and the control channel is the serial port after those in the arguments.
 * Fails if QEMU does, or if a model saw a violation.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include "device.h"

#define MAX_GPUS	12
#define MAX_ARGUMENTS	256
#define MEMORY_POLL_MS	5
#define MAX_RIGS_ON_A_CPU	8

struct rig {
	struct device *gpus[MAX_GPUS];
	int count, qtest, control;
	char *arguments[MAX_ARGUMENTS];
	int argument_count;
	int qemu_ends[MAX_GPUS + 2], qemu_end_count;
	char line[1 << 20];	/* room for a whole command buffer */
	size_t line_length;
};

static void add_argument(struct rig *rig, const char *text)
{
	if (rig->argument_count == MAX_ARGUMENTS - 1)
		errx(2, "too many arguments");
	rig->arguments[rig->argument_count++] = strdup(text);
}

/* Adds "OPTION SPEC,fd=N" for one end of a new socket pair, and returns the other end. */
static int add_socket(struct rig *rig, const char *option, const char *spec)
{
	char text[128];
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) || fcntl(ends[0], F_SETFD, FD_CLOEXEC))
		err(1, "socketpair");
	snprintf(text, sizeof(text), "%s,fd=%d", spec, ends[1]);
	add_argument(rig, option);
	add_argument(rig, text);
	rig->qemu_ends[rig->qemu_end_count++] = ends[1];
	return ends[0];
}

static void add_devices(struct rig *rig, char *ids)
{
	rig->control = add_socket(rig, "-chardev", "socket,id=control");
	add_argument(rig, "-serial");
	add_argument(rig, "chardev:control");
	rig->qtest = add_socket(rig, "-chardev", "socket,id=qtest");
	add_argument(rig, "-object");
	add_argument(rig, "qtest,id=qt,chardev=qtest,log=none");

	for (char *id; (id = strsep(&ids, ",")); rig->count++) {
		struct device *gpu = device_create(id);
		char spec[64];

		if (rig->count == MAX_GPUS)
			errx(2, "at most %d GPUs", MAX_GPUS);
		snprintf(spec, sizeof(spec), "x-pci-proxy-dev,id=gpu%d,addr=%x", rig->count,
			 rig->count + FIRST_SLOT);
		gpu->index = rig->count;
		gpu->socket = add_socket(rig, "-device", spec);
		gpu->qtest = rig->qtest;
		rig->gpus[rig->count] = gpu;
	}
}

/*
 * QEMU waits for the model at each register access, so the two never run at once. On one CPU
 * they hand over to each other several times as fast as across two. Rigs spread over the
 * CPUs by each taking the lowest free number, which is held as the name of a socket.
 */
static void stay_on_one_cpu(void)
{
	int name_holder = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	cpu_set_t cpus;

	if (name_holder < 0 || sched_getaffinity(0, sizeof(cpus), &cpus))
		return;
	for (int i = 0; i < MAX_RIGS_ON_A_CPU * CPU_SETSIZE; i++) {
		struct sockaddr_un name = { AF_UNIX };
		int cpu = i % CPU_SETSIZE;

		/* After a leading NUL, the name is no file, and goes with the process. */
		snprintf(name.sun_path + 1, sizeof(name.sun_path) - 1, "gputally-rig-%d", i);
		if (!CPU_ISSET(cpu, &cpus) || bind(name_holder, (void *)&name, sizeof(name)))
			continue;
		CPU_ZERO(&cpus);
		CPU_SET(cpu, &cpus);
		sched_setaffinity(0, sizeof(cpus), &cpus);
		return;
	}
}

static pid_t start_qemu(struct rig *rig)
{
	pid_t pid = fork();

	if (pid < 0)
		err(1, "fork");
	if (!pid) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		execvp(rig->arguments[0], rig->arguments);
		err(1, "%s", rig->arguments[0]);
	}
	for (int i = 0; i < rig->qemu_end_count; i++)
		close(rig->qemu_ends[i]);
	return pid;
}

static bool serve_control(struct rig *rig, FILE *replies)
{
	char bytes[4096];
	ssize_t count = read(rig->control, bytes, sizeof(bytes));

	for (ssize_t i = 0; i < count; i++) {
		if (rig->line_length == sizeof(rig->line))
			errx(1, "a control line is too long");
		rig->line[rig->line_length++] = bytes[i];
		if (bytes[i] == '\n') {
			rig->line[rig->line_length - 1] = '\0';
			rig->line_length = 0;
			control_execute(rig->gpus, rig->count, rig->line, replies);
		}
	}
	return count > 0;
}

/* Nothing tells of a write to memory. Returns how long poll() may sleep before the next look. */
static int poll_memory(struct rig *rig)
{
	bool waits = false;

	for (int i = 0; i < rig->count; i++)
		if (rig->gpus[i]->vendor->poll_memory)
			waits |= rig->gpus[i]->vendor->poll_memory(rig->gpus[i]);
	return waits ? MEMORY_POLL_MS : -1;
}

static void serve(struct rig *rig)
{
	struct pollfd fds[2 + MAX_GPUS] = { { rig->control, POLLIN }, { rig->qtest, POLLIN } };
	FILE *replies = fdopen(rig->control, "w");
	char ignored[512];

	for (int i = 0; i < rig->count; i++)
		fds[2 + i] = (struct pollfd){ rig->gpus[i]->socket, POLLIN };

	while (poll(fds, 2 + rig->count, poll_memory(rig)) >= 0 || errno == EINTR) {
		if (fds[0].revents && !serve_control(rig, replies))
			return;
		if (fds[1].revents && read(rig->qtest, ignored, sizeof(ignored)) <= 0)
			return;
		for (int i = 0; i < rig->count; i++)
			if (fds[2 + i].revents && !proxy_serve(rig->gpus[i]))
				return;
	}
}

int main(int argc, char **argv)
{
	static struct rig rig;
	uint64_t violations = 0;
	int status;
	pid_t qemu;

	if (argc < 3)
		errx(2, "usage: gpu-model PCI_ID[,PCI_ID...] QEMU ARGUMENT...");
	for (int i = 2; i < argc; i++)
		add_argument(&rig, argv[i]);
	add_devices(&rig, argv[1]);

	stay_on_one_cpu();
	qemu = start_qemu(&rig);
	signal(SIGPIPE, SIG_IGN);
	serve(&rig);
	if (waitpid(qemu, &status, 0) < 0 || status)
		errx(1, "QEMU failed");

	for (int i = 0; i < rig.count; i++)
		violations += rig.gpus[i]->violations;
	if (violations)
		errx(1, "the model saw %lu violations", violations);
	return 0;
}
