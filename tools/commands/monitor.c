// SPDX-License-Identifier: MIT
/* The monitor's main loop. tools/monitor/ has the rest. */
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/signalfd.h>

#include "cli/files.h"
#include "commands.h"
#include "monitor/monitor.h"
#include "select/select.h"

#define DEFAULT_INTERVAL_NS	(10 * NSEC_PER_SEC)

static uint64_t earlier(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

/* Returns an fd that becomes readable when the monitor is told to exit. */
static int catch_signals(void)
{
	sigset_t signals;
	int fd;

	/* A closed pipe and a limit on the size of files are write errors like any other. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	sigemptyset(&signals);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGTERM);
	sigaddset(&signals, SIGHUP);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	fd = signalfd(-1, &signals, SFD_CLOEXEC);
	if (fd < 0)
		err(1, "signalfd");
	return fd;
}

/* Waits for @deadline_ns, or for a stream that needs attention. Returns false after a signal. */
static bool wait_for_events(const struct monitor *monitor, int signals, uint64_t deadline_ns)
{
	struct pollfd *fds = must(calloc(monitor->gpu_count + 1, sizeof(*fds)));
	uint64_t now_ns = read_clock(CLOCK_BOOTTIME), wait_ns;
	struct timespec timeout;
	size_t count = 0;
	bool goes_on;

	fds[count++] = (struct pollfd){ signals, POLLIN };
	for_each_gpu(gpu, monitor) {
		const struct gputally_stream *stream = gpu->counting.stream;

		if (stream)
			fds[count++] = (struct pollfd){ gputally_stream_fd(stream), POLLIN };
		else
			deadline_ns = earlier(deadline_ns, gpu->retry_ns);
	}
	wait_ns = deadline_ns > now_ns ? deadline_ns - now_ns : 0;
	timeout.tv_sec = (time_t)(wait_ns / NSEC_PER_SEC);
	timeout.tv_nsec = (long)(wait_ns % NSEC_PER_SEC);
	ppoll(fds, count, &timeout, NULL);
	goes_on = !fds[0].revents;
	free(fds);
	return goes_on;
}

/* Returns whether the file, if there is one, was written. A lasting failure is told once. */
static bool publish(const struct monitor *monitor, const char *path, bool is_running)
{
	char *text = print_all_series(monitor, is_running);
	static int last_error;
	int error;

	if (monitor->options->listen)
		http_publish(text);
	error = path ? -rewrite_whole_file(path, text) : 0;
	free(text);

	if (error == EPIPE)
		errx(1, "the output's reader has gone");
	if (error && error != last_error)
		print_message(error, "%s is left as it was", path);
	if (!error && last_error)
		warnx("%s is up to date again", path);
	last_error = error;
	return !error;
}

/* Runs until a signal comes, or until @end_ns. */
static void run_rounds(struct monitor *monitor, const char *path, int signals, uint64_t end_ns)
{
	double duty = monitor->options->duty ?: 1;
	uint64_t next_ns = monitor->now_ns, gap_ns = NEVER, deadline_ns;

	do {
		monitor->now_ns = read_clock(CLOCK_BOOTTIME);
		if (monitor->now_ns >= end_ns)
			return;
		/* A gap of --duty that is overdue is still taken, and delays the next interval. */
		if (duty < 1 && monitor->is_on_duty && monitor->now_ns >= next_ns)
			next_ns = monitor->now_ns + 1 +
				  (uint64_t)((1 - duty) * (double)monitor->interval_ns);
		monitor->begins_interval = monitor->now_ns >= next_ns;
		if (monitor->begins_interval) {
			/* Intervals that were missed, as during a suspend, are not made up for. */
			next_ns += ((monitor->now_ns - next_ns) / monitor->interval_ns + 1) *
				   monitor->interval_ns;
			if (duty < 1)
				gap_ns = monitor->now_ns + 1 +
					 (uint64_t)(duty * (double)(next_ns - monitor->now_ns));
			monitor->intervals++;
			find_gpus(monitor);
		}
		monitor->is_on_duty = monitor->now_ns < gap_ns;

		for_each_gpu(gpu, monitor)
			take_turn(monitor, gpu);
		if (monitor->begins_interval && monitor->options->clients_by)
			read_clients(monitor);
		if (monitor->begins_interval)
			publish(monitor, path, true);
		deadline_ns = earlier(next_ns, monitor->is_on_duty ? gap_ns : NEVER);
	} while (wait_for_events(monitor, signals, earlier(deadline_ns, end_ns)));
}

/* Returns the PCI address of the GPU that -d names. */
static char *chosen_address(const struct options *options)
{
	struct gputally_device *device = open_device(options);
	const struct gputally_target *target = gputally_device_target(device);
	char *address = must(strdup(gputally_target_get(target, "pci_address")));

	gputally_device_close(device);
	return address;
}

static int run_monitor(const struct options *options)
{
	const char *path = options->output ?: options->listen ? NULL : "-";
	int signals = catch_signals();
	static struct monitor monitor;
	bool written;

	monitor.options = options;
	monitor.interval_ns = options->interval_ns ?: DEFAULT_INTERVAL_NS;
	monitor.only_address = options->device ? chosen_address(options) : NULL;
	monitor.catalog = load_catalogs(options);
	add_builtin_sets(monitor.catalog);
	if (options->with_traffic)
		add_saved_sets(monitor.catalog);
	if (path)
		check_rewritable_file(path);
	if (options->listen)
		http_listen(options->listen);

	monitor.now_ns = read_clock(CLOCK_BOOTTIME);
	find_gpus(&monitor);
	if (!monitor.gpu_count)
		warnx("there is no GPU yet: waiting for one");
	run_rounds(&monitor, path, signals,
		   options->duration_ns ? monitor.now_ns + options->duration_ns : NEVER);

	for_each_gpu(gpu, &monitor)
		end_turns(gpu);
	written = publish(&monitor, path, false);
	http_stop();
	return written ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct command monitor_command = {
	.name = "monitor",
	.synopsis = "[-o FILE] [--listen [ADDRESS:]PORT] [--interval 10s] [--clients WHAT]",
	.purpose = "Keep Prometheus up to date on every GPU, and give way to other programs",
	.examples = "monitor -o /var/lib/prometheus/node-exporter/gputally.prom\n"
		    "monitor --listen 9435 --clients cgroup",
	.options = OPTIONS(OPT_DEVICE, OPT_TIME, OPT_OUTPUT, OPT_CATALOG, OPT_LISTEN, OPT_INTERVAL,
			   OPT_DUTY, OPT_CLIENTS, OPT_TRAFFIC),
	.gpus = ONE_OR_ALL_GPUS,
	.run = run_monitor,
};
