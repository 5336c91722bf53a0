/* SPDX-License-Identifier: MIT */
/* For a C test whose guests have different GPUs. Include it after kselftest_harness.h. */
#ifndef EACH_GPU_H
#define EACH_GPU_H

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "guest.h"

/* The PCI id of test_gpu, or 0 if the guest has no such GPU. */
static inline unsigned int gpu_id(void)
{
	if (access(gpu_file("drm"), F_OK))
		return 0;
	return strtoul(read_line(gpu_file("device")), NULL, 16);
}

/* For main(): runs all tests with test_gpu set to each GPU that has a DRM driver. */
static inline int run_on_each_gpu(int argc, char **argv)
{
	int status, failed = 0;

	for (test_gpu = 0; gpu_id(); test_gpu++) {
		printf("# on GPU %04x:\n", gpu_id());
		fflush(stdout);
		if (!fork())	/* the harness exits */
			exit(test_harness_run(argc, argv));
		failed |= wait(&status) < 0 || status;
	}
	return failed || !test_gpu;
}

#endif
