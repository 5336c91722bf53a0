/* SPDX-License-Identifier: MIT */
/* The model runs no code. So on ROCm's queues, a kernel's arguments say what the kernel does. */
#ifndef KERNEL_SCRIPT_H
#define KERNEL_SCRIPT_H

#include <stdint.h>

#define KERNEL_SCRIPT_MAGIC	0x6465747069726373ULL	/* "scripted" */

struct kernel_script {
	uint64_t magic;
	uint64_t raises;	/* the address of 64 bits that it sets to 1 as it begins; or 0 */
	uint64_t awaits;	/* the address of 64 bits that keep it running while they are 0 */
	char cost[232];		/* of each work group, as for "modelctl run" */
};

#endif
