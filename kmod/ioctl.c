// SPDX-License-Identifier: GPL-2.0
/* What all ioctls share: copying an argument of any version, checking flags, and new fds. */
#include <linux/file.h>
#include <linux/uaccess.h>

#include "core.h"

static int copy_in(union tally_argument *argument, const struct tally_command *command,
		   void __user *user)
{
	u32 size;
	int ret;

	if (get_user(size, (u32 __user *)user))
		return -EFAULT;
	if (size < command->oldest_size)
		return -EINVAL;
	if (size > PAGE_SIZE)
		return -E2BIG;
	ret = copy_struct_from_user(argument, command->size, user, size);
	if (ret)
		return ret;

	/* Another thread may have changed the size in user memory since it was checked. */
	argument->call.size = size;
	argument->call.out_refusal = GPUTALLY_REFUSED_NONE;
	argument->call.out_detail = 0;
	return 0;
}

/* Returns @result, unless the copy fails. */
static int copy_out(const union tally_argument *argument, const struct tally_command *command,
		    void __user *user, int result)
{
	if (copy_to_user(user, argument, min(argument->call.size, command->size)))
		return -EFAULT;
	return result;
}

/* An installed fd cannot be taken back, so it is installed once nothing else can fail. */
static int open_file(const struct tally_command *command, struct tally_ioctl *ioctl,
		     void __user *user)
{
	int fd = get_unused_fd_flags(O_CLOEXEC);
	struct file *file;
	int ret;

	if (fd < 0)
		return copy_out(&ioctl->argument, command, user, fd);

	file = command->open(ioctl);
	ret = copy_out(&ioctl->argument, command, user, PTR_ERR_OR_ZERO(file));
	if (ret) {
		if (!IS_ERR(file))
			fput(file);
		put_unused_fd(fd);
		return ret;
	}
	fd_install(fd, file);
	return fd;
}

static int run_command(const struct tally_command *command, struct tally_ioctl *ioctl,
		       void __user *user)
{
	int ret = copy_in(&ioctl->argument, command, user);

	if (ret)
		return ret;
	if (ioctl->argument.call.flags & ~command->flags)
		return copy_out(&ioctl->argument, command, user, -EOPNOTSUPP);
	if (command->open)
		return open_file(command, ioctl, user);
	return copy_out(&ioctl->argument, command, user, command->run(ioctl));
}

/* The caller sets @ioctl's gpu and stream. Returns what the ioctl() system call should. */
long tally_ioctl_dispatch(const struct tally_command *table, struct tally_ioctl *ioctl,
			  unsigned int number, void __user *user)
{
	const struct tally_command *command = table;
	int ret;

	while (command->name && command->number != number)
		command++;

	ret = command->name ? run_command(command, ioctl, user) : -ENOTTY;
	if (ret < 0)
		tally_dbg(ioctl->gpu->pdev, "%s by %s[%d] failed with %pe\n",
			  command->name ?: "an unknown ioctl", current->comm, task_tgid_nr(current),
			  ERR_PTR(ret));
	return ret;
}
