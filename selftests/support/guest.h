/* SPDX-License-Identifier: MIT */
/*
 * For C tests in the guest: the model, i915-perf, and a reader that uses raw
 * ioctls, so that the module is tested without the library. A helper that
 * cannot do its job, or sees a broken ring, fails the test by exiting.
 */
#ifndef GUEST_H
#define GUEST_H

#include <linux/gputally.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PERIOD		16384ULL	/* ticks: what 1 ms is rounded down to */
#define PERIOD_NS	853333
#define OA_REPORTS	65536		/* in the hardware's buffer */
#define GPU0		"0000:00:02.0"
#define GPU0_SYSFS	"/sys/bus/pci/devices/" GPU0

/*
 * Time limits in seconds, long enough for the debug kernel on a busy host. TEST_TIMEOUT_DEFAULT
 * replaces the limit of kselftest_harness.h, which a test must include before this file.
 */
#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT	240
#define SLOW_TIMEOUT		900

/* The index of the GPU that the helpers act on; at first 0. */
extern int test_gpu;

__attribute__((format(printf, 1, 2))) const char *model(const char *format, ...);
uint64_t model_get(const char *name);
/* Lets whole periods pass, so that each gives one sample. */
void run_periods(uint64_t count, const char *work);
/* Withdraws every fault. Returns the number of violations since the last call. */
uint64_t model_tidy(void);
void write_file(const char *path, const char *text);

/* The number by which gputally_device_open_drm() knows that GPU. */
int drm_index(int gpu);
int open_render_node(int gpu);

/* These two results last until the thread's next call. @name is in the GPU's sysfs folder. */
const char *gpu_file(const char *name);
const char *read_line(const char *path);
bool gpu_is_amd(void);
/* Keeps the GPU awake, and in the stable power state if amdgpu has one for it. */
void hold_amd_power(int gpu);
/* @action is "bind" or "unbind". */
void tell_driver(const char *action);

/* These return an fd or a negative errno. */
int open_gputally(void);
int open_i915_perf(int gpu, bool enabled);
int call(int fd, unsigned long command, void *argument);

struct reader {
	int fd;
	struct gputally_stream_open request;
	struct gputally_call result;	/* of the last START or STOP */
	struct gputally_producer *producer;
	struct gputally_consumer *consumer;
	const uint8_t *data;

	uint64_t samples, lost;
	uint16_t causes;
	uint64_t due_time;		/* of the next periodic sample; 0 if not known */
	bool may_pause;			/* even right after a loss */
	uint64_t period;		/* ticks */
	uint32_t report[64];		/* the newest */
	struct gputally_clock clock;	/* the newest */
	struct gputally_record_config config;
	char story[512];
	char last_kind;
	uint64_t run_length;
	size_t run_start;
};

/* A valid request, with no lease: NOA on and 1 ms, or on AMD, GRBM:2 and 0.1 s. */
struct gputally_stream_open basic_request(void);
int open_stream(struct gputally_stream_open *request);
/* With a lease, if the module asks for one. Safe while i915 comes and goes. */
int open_leased_stream(struct gputally_stream_open *request);
/* Opens and maps a stream. NULL is basic_request(). */
void reader_open(struct reader *reader, const struct gputally_stream_open *request);
void reader_start(struct reader *reader, const struct gputally_stream_open *request);
int reader_call(struct reader *reader, unsigned long command, uint32_t flags);
int reader_mark(struct reader *reader, uint64_t cookie);
void reader_flush(struct reader *reader);
void reader_close(struct reader *reader);
/*
 * Reads the ring empty, and tells what came, leaving out CLOCK records and
 * joining neighbours of a kind: "config1 restart samples10 lost3 mark7 end2".
 */
const char *reader_story(struct reader *reader);
/* Waits for the stream to end, and returns why. */
uint32_t reader_wait_for_end(struct reader *reader);
/* A process with a started stream and its mappings, which waits to be killed. */
int fork_reader(void);

/* health.c */
bool is_counting(void);
void do_some_work(void);
/* Of one do_some_work(), by a reader of basic_request(). */
bool saw_the_work(struct reader *reader);
bool capture_works(const struct gputally_stream_open *request);
/* It cannot while a runtime PM reference is left over. */
bool falls_asleep(void);

/* random_calls.c; once in a process. A result that the ABI does not allow fails the test. */
void random_calls_begin(unsigned int seed);
void random_calls_await(unsigned long count);
/* Not before each ioctl has succeeded once. Returns the number of calls. */
unsigned long random_calls_end(void);

#endif
