/* SPDX-License-Identifier: GPL-2.0 */
/* Tables of ioctls. The node has one table, and streams have another. */
#ifndef GPUTALLY_IOCTL_H
#define GPUTALLY_IOCTL_H

#include <linux/build_bug.h>
#include <linux/gputally.h>
#include <linux/stddef.h>

struct file;
struct tally_gpu;
struct tally_stream;

/* The kernel's copy of an ioctl's argument. Fields that the caller's version lacks are 0. */
union tally_argument {
	struct gputally_call call;
	struct gputally_info info;
	struct gputally_get_units units;
	struct gputally_stream_open open;
	struct gputally_mark mark;
	struct gputally_set_config set_config;
	struct gputally_get_config get_config;
};

/**
 * struct tally_ioctl - one call, as its handler sees it
 * @gpu: the GPU
 * @stream: the stream that the call was made on, or NULL if it was made on the node
 * @argument: copied in before the handler runs, and copied back even if the handler fails
 */
struct tally_ioctl {
	struct tally_gpu *gpu;
	struct tally_stream *stream;
	union tally_argument argument;
};

/**
 * struct tally_command - one row of a table of ioctls
 * @name: for the debug log; NULL ends the table
 * @number: GPUTALLY_IOCTL_*
 * @oldest_size: the size of the argument in its first released version
 * @size: the size of the argument today
 * @flags: the bits of &gputally_call.flags that the handler knows
 * @run: the handler, which returns 0 or a negative errno
 * @open: in place of @run, the handler of an ioctl that returns an fd. It returns the new
 *	file, or an ERR_PTR()
 */
struct tally_command {
	const char *name;
	unsigned int number;
	u32 oldest_size;
	u32 size;
	u32 flags;
	int (*run)(struct tally_ioctl *ioctl);
	struct file *(*open)(struct tally_ioctl *ioctl);
};

/* sizeof(@type). Breaks the build unless @type can be copied into a union tally_argument. */
#define TALLY_ARGUMENT_SIZE(type)						\
	(sizeof(type) +								\
	 BUILD_BUG_ON_ZERO(sizeof(type) > sizeof(union tally_argument)) +	\
	 BUILD_BUG_ON_ZERO(offsetofend(type, out_detail) != sizeof(struct gputally_call)))

/* @oldest_last is the member with which @type ended in its first released version. */
#define TALLY_COMMAND(ioctl, type, oldest_last, ...)				\
	{									\
		.name = #ioctl,							\
		.number = GPUTALLY_IOCTL_##ioctl,				\
		.oldest_size = offsetofend(type, oldest_last),			\
		.size = TALLY_ARGUMENT_SIZE(type),				\
		__VA_ARGS__							\
	}

long tally_ioctl_dispatch(const struct tally_command *table, struct tally_ioctl *ioctl,
			  unsigned int number, void __user *user);

#endif
