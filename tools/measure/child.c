// SPDX-License-Identifier: MIT
/* The command that is measured, and the signals that end a measurement. */
#include <errno.h>
#include <spawn.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "measure.h"

static void stopping_signals(sigset_t *signals)
{
	struct sigaction hangup;

	sigemptyset(signals);
	sigaddset(signals, SIGINT);
	sigaddset(signals, SIGTERM);
	/* A signalfd gets even ignored signals, which would defeat nohup. */
	if (!sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler != SIG_IGN)
		sigaddset(signals, SIGHUP);
}

bool child_watch_signals(struct child *child)
{
	sigset_t watched;

	stopping_signals(&watched);
	sigaddset(&watched, SIGCHLD);
	signal(SIGCHLD, SIG_DFL);	/* if it was ignored, the command's status would be lost */
	child->signals = signalfd(-1, &watched, SFD_CLOEXEC);
	if (child->signals < 0) {
		warn("signalfd");
		return false;
	}
	/* A closed pipe and a limit on file size are then errors like any other. */
	sigaddset(&watched, SIGPIPE);
	sigaddset(&watched, SIGXFSZ);
	sigprocmask(SIG_BLOCK, &watched, &child->original_mask);
	return true;
}

bool child_spawn(struct child *child)
{
	char **command = child->options->operands;
	const char *output = child->options->output;
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;

	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, &child->original_mask);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
	posix_spawn_file_actions_init(&actions);
	if (output && !strcmp(output, "-"))
		posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);

	errno = posix_spawnp(&child->pid, command[0], &actions, &attributes, command, environ);
	if (errno) {
		warn("cannot run %s", command[0]);
		child->pid = 0;
	}
	posix_spawn_file_actions_destroy(&actions);
	posix_spawnattr_destroy(&attributes);
	return child->pid;
}

/* Returns whether the command has ended. Other children are its orphans: see tracker_start(). */
static bool reap_children(struct child *child)
{
	bool has_ended = false;
	int status;

	for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
		if (pid != child->pid)
			continue;
		child->status = status;
		child->pid = 0;
		has_ended = true;
	}
	return has_ended;
}

/* Whether the signal ends the measurement. */
bool child_handle_signal(struct child *child)
{
	struct signalfd_siginfo info;

	if (read(child->signals, &info, sizeof(info)) != sizeof(info))
		return false;
	if (info.ssi_signo != SIGCHLD) {
		/* A terminal has already sent it to the command as well. */
		if (child->pid && info.ssi_code != SI_KERNEL)
			kill(child->pid, (int)info.ssi_signo);
		child->interrupted = true;
		return true;
	}
	return reap_children(child);
}

/* For a command that may have outlived its measurement. */
void child_await(struct child *child, bool is_last)
{
	bool out_of_time = child->options->duration_ns && !child->interrupted;
	sigset_t signals;

	if (!child->pid)
		return;
	if (out_of_time)
		kill(child->pid, SIGTERM);
	else if (!child->interrupted)
		warnx("waiting for %s to finish", child->options->operands[0]);

	if (is_last) {
		/* The results are out, so another Ctrl-C may end the wait. */
		fflush(stdout);
		stopping_signals(&signals);
		sigprocmask(SIG_UNBLOCK, &signals, NULL);
		waitpid(child->pid, &child->status, 0);
	} else {
		while (!child_handle_signal(child))
			;
	}
	/* How it takes our own signal is not a result. */
	if (out_of_time)
		child->status = 0;
}

int child_exit_status(const struct child *child)
{
	return WIFSIGNALED(child->status) ? 128 + WTERMSIG(child->status) :
					    WEXITSTATUS(child->status);
}
