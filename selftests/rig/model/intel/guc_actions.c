// SPDX-License-Identifier: MIT
/*
 * What the drivers ask of the GuC, by mailbox or by ring. Each action gets the words of the
 * request, and returns the number that its answer carries.
 */
#include "guc.h"

#define TLB_INVALIDATED		0x7001
#define TLB_OF_THE_GGTT		3

/* The frequency controller, SLPC: its events, its parameters, and its page of shared memory */
#define SLPC_RESET		0
#define SLPC_QUERY		5
#define SLPC_SET		6
#define SLPC_MIN_MHZ		6
#define SLPC_MAX_MHZ		7
#define SLPC_STATE		0x04
#define   SLPC_RUNNING		3
#define SLPC_LIMITS		0x84
#define RATIO_300_MHZ		18

static uint32_t configure_ring(struct gpu *gpu, struct guc *guc, const uint32_t *request)
{
	const struct {
		uint32_t key, *value;
	} settings[] = {
		{ 0x902, &guc->from_driver.start }, { 0x905, &guc->to_driver.start },
		{ 0x903, &guc->from_driver.descriptor }, { 0x906, &guc->to_driver.descriptor },
		{ 0x904, &guc->from_driver.bytes }, { 0x907, &guc->to_driver.bytes },
	};

	for (size_t i = 0; i < ARRAY_SIZE(settings); i++)
		if (settings[i].key == request[1] >> 16)
			*settings[i].value = request[2];
	return 1;	/* keys taken */
}

static uint32_t switch_rings(struct gpu *gpu, struct guc *guc, const uint32_t *request)
{
	guc->rings_are_on = request[1] && guc->from_driver.bytes && guc->to_driver.bytes;
	return 0;
}

static uint32_t prepare_to_suspend(struct gpu *gpu, struct guc *guc, const uint32_t *request)
{
	guc->rings_are_on = false;
	return 0;
}

/* The driver asks twice: first with no room, for the size. */
static uint32_t describe_hardware(struct gpu *gpu, struct guc *guc, const uint32_t *request)
{
	/* Key, length and value: the most slices, subslices, and EUs in a subslice */
	static const uint32_t table[] = { 1, 1, 8, 70, 1, 32, 71, 1, 16 };

	for (size_t i = 0; i < ARRAY_SIZE(table) && 4 * i < request[3]; i++)
		*ggtt_dword(gpu, request[1] + 4 * i) = table[i];
	return sizeof(table);
}

static uint32_t invalidate_tlb(struct gpu *gpu, struct guc *guc, const uint32_t *request)
{
	const uint32_t event[] = { GUC_FROM_GUC | GUC_EVENT | TLB_INVALIDATED, request[1] };

	if (guc == &gpu->guc[MAIN_GT] && (request[2] & 0xff) == TLB_OF_THE_GGTT)
		gpu->ggtt.flushes++;
	guc_rings_send(gpu, guc, 0, event, ARRAY_SIZE(event));
	return 0;
}

/* The limits are only kept for the driver to read back. They do not move the model's clock. */
static uint32_t control_frequency(struct gpu *gpu, struct guc *guc, const uint32_t *request)
{
	uint32_t event = request[1] >> 8 & 0xff, ratio = (request[3] * 3 + 25) / 50;

	if (event == SLPC_RESET) {
		guc->min_ratio = RATIO_300_MHZ;
		guc->max_ratio = UINT8_MAX;	/* the driver lowers it to the fused limit */
		*ggtt_dword(gpu, request[2] + SLPC_STATE) = SLPC_RUNNING;
	} else if (event == SLPC_QUERY) {
		*ggtt_dword(gpu, request[2] + SLPC_LIMITS) = guc->min_ratio << 8 | guc->max_ratio;
	} else if (event == SLPC_SET && request[2] == SLPC_MIN_MHZ) {
		guc->min_ratio = ratio;
	} else if (event == SLPC_SET && request[2] == SLPC_MAX_MHZ) {
		guc->max_ratio = ratio;
	}
	return 0;
}

static uint32_t take_one_policy(struct gpu *gpu, struct guc *guc, const uint32_t *request)
{
	return 1;
}

static const struct {
	uint32_t number;
	uint32_t (*act)(struct gpu *gpu, struct guc *guc, const uint32_t *request);
} actions[] = {
	{ 0x0508, configure_ring },
	{ 0x0509, take_one_policy },
	{ 0x1000, guc_schedule_context },
	{ 0x1001, guc_enable_context },
	{ 0x3003, control_frequency },
	{ 0x4100, describe_hardware },
	{ 0x4502, guc_register_context },
	{ 0x4503, guc_deregister_context },
	{ 0x4509, switch_rings },
	{ 0x5507, prepare_to_suspend },
	{ 0x7000, invalidate_tlb },
	/* These change nothing in the model. */
	{ 0x0506 },	/* the scheduling policies have changed */
	{ 0x100b },	/* a context's priority and time slice */
	{ 0x3004 },	/* who decides when the GT sleeps */
	{ 0x550a },	/* where to account the engines' busy time */
	{ 0x550c },	/* likewise, for xe */
	{ 0x550e },	/* optional features */
};

/* A newer kernel may ask for more, and usually needs no more than a yes. */
uint32_t guc_act(struct gpu *gpu, struct guc *guc, const uint32_t *request)
{
	for (size_t i = 0; i < ARRAY_SIZE(actions); i++)
		if (actions[i].number == GUC_ACTION(request[0]))
			return actions[i].act ? actions[i].act(gpu, guc, request) : 0;
	fprintf(stderr, "# model: GPU %d: the GuC acknowledges action %#x without knowing it\n",
		gpu->device.index, GUC_ACTION(request[0]));
	return 0;
}
