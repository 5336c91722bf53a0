/* SPDX-License-Identifier: MIT */
/*
 * Measuring ROCm programs. Only a packet from within the program can open the counting window of
 * its queues, so the HSA runtime is told to load our library, which is built from hsa/.
 */
#ifndef ROCM_H
#define ROCM_H

#include "cli/name_table.h"
#include "cli/options.h"
#include "output/output.h"

/* environment.c */

/* Returns the path of our library, to free(), or NULL if it is not installed. */
char *rocm_find_library(void);
/* @gpus are PCI addresses. @socket is for ROCM_SOCKET_VARIABLE, and may be NULL. */
void rocm_set_environment(const char *library, const char *gpus, const char *socket,
			  bool by_kernel);

/* kernels.c: for --by kernel, the counts of each dispatch, added up under its kernel's name. */
struct kernel_counts {
	uint64_t gpu_hz;		/* of the clock that times the dispatches */
	struct name_table symbols;	/* a kernel's number is its place here */
	struct kernel_pass {
		struct gputally_calc *calc;	/* its markers are the kernels' numbers */
		size_t calls[GPUTALLY_MAX_CONTEXTS], all_calls;
	} *passes;
	size_t pass_count;
	size_t dispatches, overlapped;	/* in all passes */
	bool has_begun;			/* the latest dispatch has its first mark */

	/* While records are read: */
	char *reports;			/* pairs, of the first and last report between restarts */
	size_t report_count, report_size;
	size_t running;			/* the kernel's number, or NOT_FOUND */
	bool has_flush;			/* a report was taken for the mark that comes next */
};

struct kernel_counts *kernels_new(const struct gputally_target *target);
void kernels_free(struct kernel_counts *kernels);
void kernels_begin_pass(struct kernel_counts *kernels, const struct gputally_pass *pass,
			const struct gputally_target *target, uint64_t calc_flags);
/* These two have @stream take a sample. The dispatch is counted once its records are fed. */
void kernels_mark_begin(struct kernel_counts *kernels, struct gputally_stream *stream,
			const char *symbol);
void kernels_mark_end(struct kernel_counts *kernels, struct gputally_stream *stream,
		      uint64_t ticks);
int kernels_feed(struct kernel_counts *kernels, const struct gputally_record *record,
		 struct gputally_error *error);

/* print_kernels.c. @run has the results of the first pass as a whole. */
void print_kernel_counts(const struct kernel_counts *kernels, struct results run,
			 const struct options *options);

/* server.c: the command's side of hsa/protocol.h, for one run of the program. */
struct rocm_server;

/*
 * Sets the environment for a program that uses @gpus. @kernels is NULL without --by kernel.
 * Returns NULL if there is no library, or Linux was built without sockets.
 */
struct rocm_server *rocm_server_open(const char *gpus, struct kernel_counts *kernels);
/* Readable when rocm_server_serve() has work. -1 for a @server of NULL. */
int rocm_server_fd(const struct rocm_server *server);
void rocm_server_serve(struct rocm_server *server, struct gputally_stream *stream);
/* The program runs on. Returns the first trouble that it reported, to free(), or NULL. */
char *rocm_server_close(struct rocm_server *server);

#endif
