/* SPDX-License-Identifier: MIT */
/*
 * Between the command and libgputally-hsa.so, its library in a ROCm program. The two are always
 * installed together, so none of this is an ABI.
 *
 * The environment tells the library what to do, so that opening a window waits for nobody. The
 * library makes a new connection for each thing that it has to say:
 *
 *   library				command
 *   ROCM_TROUBLE, and closes
 *
 *   ROCM_BEGIN				waits for earlier dispatches, takes a sample, sends a byte
 *   runs the dispatch
 *   ROCM_END				takes a sample, and closes
 *   completes the program's signal
 *
 * If either side dies, the other sees the connection close, and carries on.
 */
#ifndef PROTOCOL_H
#define PROTOCOL_H

#include <stdint.h>

#define ROCM_LIBRARY		"libgputally-hsa.so"

/* The PCI addresses of the measured GPUs. */
#define ROCM_GPUS_VARIABLE	"GPUTALLY_ROCM_GPUS"
/* A key, and then the name of an abstract SOCK_SEQPACKET socket, which every user can see. */
#define ROCM_SOCKET_VARIABLE	"GPUTALLY_ROCM_SOCKET"
/* Set if each dispatch is to be measured. */
#define ROCM_KERNELS_VARIABLE	"GPUTALLY_ROCM_BY_KERNEL"

#define ROCM_KEY_LENGTH		32

enum rocm_message_kind { ROCM_TROUBLE, ROCM_BEGIN, ROCM_END };

/* It is sent only up to the end of its text, which has no 0. */
struct rocm_message {
	char key[ROCM_KEY_LENGTH];
	uint64_t kind;
	uint64_t ticks;		/* ROCM_END: how long the kernel ran, by the GPU's clock */
	char text[16384];	/* ROCM_BEGIN: the kernel's symbol. ROCM_TROUBLE: what went wrong */
};

#endif
