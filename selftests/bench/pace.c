// SPDX-License-Identifier: MIT
/* Usage, in the guest: pace MILLISECONDS. For so long, the model's time follows the guest's. */
#include <err.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#include "rig/channel.h"

#define TICKS_PER_MS	19200
#define STEP_US		2000

static long now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* The clock of a guest that counts instructions follows the host's only while it idles. */
static void keep_from_idling(void)
{
	if (fork())
		return;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	sched_setscheduler(0, SCHED_IDLE, &(struct sched_param){});
	for (;;)
		;
}

int main(int argc, char **argv)
{
	long length = argc == 2 ? strtol(argv[1], NULL, 10) : 0, start = now_ms();
	char command[32];

	keep_from_idling();
	/* A GPU does not wait for the CPU. */
	sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 1 });
	for (long done = 0, due; done < length; done = due) {
		usleep(STEP_US);
		due = now_ms() - start;
		snprintf(command, sizeof(command), "run %ld", (due - done) * TICKS_PER_MS);
		if (!channel_send(command))
			errx(1, "the model refused: %s", command);
	}
	return 0;
}
