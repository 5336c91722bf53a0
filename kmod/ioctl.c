// SPDX-License-Identifier: GPL-2.0
/* What all ioctls share: sized arguments, flags, and the way to refuse. */
#include <linux/file.h>
#include <linux/uaccess.h>

#include "core.h"

union request {
	struct gputally_call call;
	struct gputally_info info;
	struct gputally_get_units units;
	struct gputally_stream_open open;
	struct gputally_mark mark;
	struct gputally_set_config set_config;
	struct gputally_get_config get_config;
};

#define ON_NODE		BIT(0)
#define ON_STREAM	BIT(1)

/**
 * struct command - the shape of one ioctl's argument
 * @number: the ioctl
 * @where: ON_NODE, ON_STREAM or both
 * @flags: those that it knows
 * @oldest_size: the size of its first released version
 * @size: today's
 */
struct command {
	unsigned int number;
	unsigned int where;
	u32 flags;
	u32 oldest_size;
	u32 size;
};

#define COMMAND(name, where, flags, type, oldest_last_field)			\
	{ GPUTALLY_IOCTL_##name, where, flags,					\
	  offsetofend(struct type, oldest_last_field), sizeof(struct type) }

static const struct command commands[] = {
	COMMAND(GET_INFO, ON_NODE | ON_STREAM, 0, gputally_info, out_topology),
	COMMAND(GET_UNITS, ON_NODE | ON_STREAM, 0, gputally_get_units, pad),
	COMMAND(STREAM_OPEN, ON_NODE,
		GPUTALLY_OPEN_LEASE | GPUTALLY_OPEN_ATTACH | GPUTALLY_OPEN_FORCE |
		GPUTALLY_OPEN_RESERVE,
		gputally_stream_open, out_mode),
	COMMAND(HOLD, ON_NODE, 0, gputally_call, out_detail),
	COMMAND(START, ON_STREAM, 0, gputally_call, out_detail),
	COMMAND(STOP, ON_STREAM, GPUTALLY_STOP_FINAL, gputally_call, out_detail),
	COMMAND(MARK, ON_STREAM, GPUTALLY_MARK_FLUSH_ONLY | GPUTALLY_MARK_BEGIN |
		GPUTALLY_MARK_END | GPUTALLY_MARK_NAMED, gputally_mark, out_sample_time),
	COMMAND(SET_CONFIG, ON_STREAM, 0, gputally_set_config, pad),
	COMMAND(GET_CONFIG, ON_STREAM, 0, gputally_get_config, out_generation),
};

static const u8 refusal_errno[] = {
	[GPUTALLY_REFUSED_CAPABILITY]		= EACCES,
	[GPUTALLY_REFUSED_LOCKDOWN]		= EPERM,
	[GPUTALLY_REFUSED_FIELD]		= EINVAL,
	[GPUTALLY_REFUSED_ENTRY]		= EINVAL,
	[GPUTALLY_REFUSED_ENTRY_VALUE]		= EINVAL,
	[GPUTALLY_REFUSED_OTHER_CONFIG]		= EBUSY,
	[GPUTALLY_REFUSED_SHARED]		= EBUSY,
	[GPUTALLY_REFUSED_READERS]		= EBUSY,
	[GPUTALLY_REFUSED_TRANSITION]		= EBUSY,
	[GPUTALLY_REFUSED_DRIVER]		= EBUSY,
	[GPUTALLY_REFUSED_NO_DRIVER]		= EOPNOTSUPP,
	[GPUTALLY_REFUSED_UNIT_BUSY]		= EBUSY,
	[GPUTALLY_REFUSED_LEASE_MISSING]	= EBADF,
	[GPUTALLY_REFUSED_LEASE_TYPE]		= EBADF,
	[GPUTALLY_REFUSED_LEASE_FOREIGN]	= EBADF,
	[GPUTALLY_REFUSED_LEASE_HELD]		= EBUSY,
	[GPUTALLY_REFUSED_BUFFER]		= EIO,
	[GPUTALLY_REFUSED_NO_RESPONSE]		= EIO,
	[GPUTALLY_REFUSED_ENDED]		= EPIPE,
	[GPUTALLY_REFUSED_LEASE_CONFIG]		= EBADF,
	[GPUTALLY_REFUSED_UNSAFE]		= EBUSY,
	[GPUTALLY_REFUSED_MEDIA_UNIT]		= EOPNOTSUPP,
	[GPUTALLY_REFUSED_MODE]			= EOPNOTSUPP,
	[GPUTALLY_REFUSED_SLOTS]		= EINVAL,
	[GPUTALLY_REFUSED_BANKED]		= EBUSY,
	[GPUTALLY_REFUSED_GFXOFF]		= EBUSY,
	[GPUTALLY_REFUSED_SRIOV]		= EOPNOTSUPP,
	[GPUTALLY_REFUSED_TOPOLOGY]		= EINVAL,
	[GPUTALLY_REFUSED_NOT_COUNTING]		= EIO,
	[GPUTALLY_REFUSED_INDEX_BUSY]		= EBUSY,
	[GPUTALLY_REFUSED_INSTANCE]		= EINVAL,
	[GPUTALLY_REFUSED_RESERVED]		= EBUSY,
	[GPUTALLY_REFUSED_RING_MEMORY]		= ENOMEM,
};

int tally_refuse(struct gputally_call *call, enum gputally_refusal refusal, u32 detail)
{
	call->out_refusal = refusal;
	call->out_detail = detail;
	/* A refusal that the table lacks must not pass for success. */
	if (WARN_ON_ONCE(refusal >= ARRAY_SIZE(refusal_errno) || !refusal_errno[refusal]))
		return -EINVAL;
	return -refusal_errno[refusal];
}

static const struct command *find_command(unsigned int number, unsigned int where)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(commands); i++)
		if (commands[i].number == number && (commands[i].where & where))
			return &commands[i];
	return NULL;
}

static int copy_in(union request *request, const struct command *command, void __user *user)
{
	u32 size;
	int ret;

	if (get_user(size, (u32 __user *)user))
		return -EFAULT;
	if (size < command->oldest_size)
		return -EINVAL;
	if (size > PAGE_SIZE)
		return -E2BIG;
	ret = copy_struct_from_user(request, command->size, user, size);
	if (ret)
		return ret;

	/* Another thread may have changed the size between the two reads. */
	request->call.size = size;
	request->call.out_refusal = GPUTALLY_REFUSED_NONE;
	request->call.out_detail = 0;
	return 0;
}

static int copy_out(const union request *request, const struct command *command,
		    void __user *user, int result)
{
	if (copy_to_user(user, request, min(request->call.size, command->size)))
		return -EFAULT;
	return result;
}

/* An installed fd cannot be taken back, so it is installed last. */
static int open_file(struct tally_gpu *gpu, union request *request,
		     const struct command *command, void __user *user)
{
	int fd = get_unused_fd_flags(O_CLOEXEC);
	struct file *file;
	int ret;

	if (fd < 0)
		return copy_out(request, command, user, fd);

	if (command->number == GPUTALLY_IOCTL_HOLD)
		file = tally_hold_open(gpu, &request->call);
	else
		file = tally_stream_open(gpu, &request->open);
	ret = copy_out(request, command, user, PTR_ERR_OR_ZERO(file));
	if (ret) {
		if (!IS_ERR(file))
			fput(file);
		put_unused_fd(fd);
		return ret;
	}
	fd_install(fd, file);
	return fd;
}

/* @stream is NULL for an ioctl on the node. */
long tally_ioctl(struct tally_gpu *gpu, struct tally_stream *stream, unsigned int cmd,
		 void __user *user)
{
	const struct command *command = find_command(cmd, stream ? ON_STREAM : ON_NODE);
	union request request;
	int ret;

	if (!command)
		return -ENOTTY;
	ret = copy_in(&request, command, user);
	if (ret)
		return ret;
	if (request.call.flags & ~command->flags)
		return copy_out(&request, command, user, -EOPNOTSUPP);

	switch (cmd) {
	case GPUTALLY_IOCTL_GET_INFO:
		ret = tally_gpu_get_info(gpu, &request.info);
		break;
	case GPUTALLY_IOCTL_GET_UNITS:
		ret = tally_gpu_get_units(gpu, &request.units);
		break;
	case GPUTALLY_IOCTL_STREAM_OPEN:
	case GPUTALLY_IOCTL_HOLD:
		return open_file(gpu, &request, command, user);
	case GPUTALLY_IOCTL_START:
		ret = tally_capture_start(stream, &request.call);
		break;
	case GPUTALLY_IOCTL_STOP:
		ret = tally_stream_stop(stream, &request.call);
		break;
	case GPUTALLY_IOCTL_MARK:
		ret = tally_stream_mark(stream, &request.mark);
		break;
	case GPUTALLY_IOCTL_SET_CONFIG:
		ret = tally_stream_set_config(stream, &request.set_config);
		break;
	case GPUTALLY_IOCTL_GET_CONFIG:
		ret = tally_stream_get_config(stream, &request.get_config);
		break;
	}
	return copy_out(&request, command, user, ret);
}
