// SPDX-License-Identifier: MIT
/* Whether a GPU of either vendor is in good order. */
#include <string.h>
#include <unistd.h>

#include "guest.h"

#define SLEEP_CHECKS	3000	/* only a leaked reference takes that many */

bool is_counting(void)
{
	if (gpu_is_amd())
		return model_get("0xd808") & 15;
	return model_get("0xdaf4") || (model_get("forcewake") & 2);
}

void do_some_work(void)
{
	if (gpu_is_amd())
		model("run 1000 GRBM:2=250");
	else
		run_periods(3, "");
}

/* For a ring that has not been read, and is far from full. */
static uint64_t last_amd_value(const struct reader *reader)
{
	const uint32_t size = reader->request.out_ring_size;
	const struct gputally_record *record;
	uint64_t value = 0;

	for (uint32_t at = reader->consumer->tail; at != reader->producer->head;
	     at += record->size) {
		record = (const void *)(reader->data + at % size);
		if (record->type == GPUTALLY_RECORD_SAMPLES)
			memcpy(&value, reader->data + (at + record->size - 8) % size, 8);
	}
	return value;
}

bool saw_the_work(struct reader *reader)
{
	if (gpu_is_amd())
		return last_amd_value(reader) == 250;
	return strstr(reader_story(reader), "restart samples3");
}

bool capture_works(const struct gputally_stream_open *request)
{
	struct reader reader;
	bool works;

	reader_start(&reader, request);
	do_some_work();
	works = !reader_call(&reader, GPUTALLY_IOCTL_STOP, 0) && saw_the_work(&reader);
	reader_close(&reader);
	return works;
}

bool falls_asleep(void)
{
	write_file(gpu_file("power/control"), "auto");
	write_file(gpu_file("power/autosuspend_delay_ms"), "0");
	for (int i = 0; i < SLEEP_CHECKS; i++, usleep(20000))
		if (!strcmp(read_line(gpu_file("power/runtime_status")), "suspended"))
			return true;
	return false;
}
