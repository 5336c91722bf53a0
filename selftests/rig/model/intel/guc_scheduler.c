// SPDX-License-Identifier: MIT
/* The GuC's contexts. Each runs as soon as it is scheduled, up to the tail of its ring. */
#include "guc.h"

/* Events */
#define CONTEXT_ENABLED		0x1002
#define CONTEXT_DEREGISTERED	0x4600

/* Words of a request to register a context */
#define ID			2
#define CLASS			3
#define INSTANCES		4
#define DESCRIPTOR		10

/*
 * Reports name a context by the GuC's id, in bits 22:7. The other bits are not documented, so
 * the model sets one, which a reader must mask.
 */
#define REPORTED_ID(id)		((id) << 7 | BIT(0))

/* The GuC numbers the classes as the hardware does, up to the copy engines. */
#define GUC_COMPUTE_CLASS	4

static struct guc_context *find_context(struct gpu *gpu, struct guc *guc, uint32_t id)
{
	struct guc_context *context = &guc->contexts[id % GUC_CONTEXTS];

	if (context->address)
		return context;
	violation(gpu, "the GuC has no context %u", id);
	return NULL;
}

static void run_context(struct gpu *gpu, struct guc *guc, uint32_t id)
{
	struct guc_context *registered = &guc->contexts[id];
	struct context context;

	if (!registered->is_enabled || !registered->has_work || gpu->holds_jobs)
		return;
	registered->has_work = false;
	context = context_load(gpu, registered->engine, registered->address, REPORTED_ID(id));
	context_run(&context);
	context_announce(gpu, registered->engine, 0);
}

/* Of the engines that the context may use, it always gets the first. */
uint32_t guc_register_context(struct gpu *gpu, struct guc *guc, const uint32_t *request)
{
	uint32_t class = request[CLASS] == GUC_COMPUTE_CLASS ? CLASS_COMPUTE : request[CLASS];
	int engine = engine_find(class, __builtin_ffs((int)request[INSTANCES]) - 1);

	if (engine < 0)
		violation(gpu, "the GuC has no engines %#x of class %u", request[INSTANCES],
			  request[CLASS]);
	else
		guc->contexts[request[ID] % GUC_CONTEXTS] =
			(struct guc_context){ request[DESCRIPTOR] & ~0xfffU, engine };
	return 0;
}

uint32_t guc_deregister_context(struct gpu *gpu, struct guc *guc, const uint32_t *request)
{
	const uint32_t event[] = { GUC_FROM_GUC | GUC_EVENT | CONTEXT_DEREGISTERED, request[1] };

	guc->contexts[request[1] % GUC_CONTEXTS] = (struct guc_context){};
	guc_rings_send(gpu, guc, 0, event, ARRAY_SIZE(event));
	return 0;
}

uint32_t guc_schedule_context(struct gpu *gpu, struct guc *guc, const uint32_t *request)
{
	struct guc_context *context = find_context(gpu, guc, request[1]);

	if (context) {
		context->has_work = true;
		run_context(gpu, guc, context - guc->contexts);
	}
	return 0;
}

/* Or disables it. Enabling a context also schedules it. */
uint32_t guc_enable_context(struct gpu *gpu, struct guc *guc, const uint32_t *request)
{
	const uint32_t event[] = {
		GUC_FROM_GUC | GUC_EVENT | CONTEXT_ENABLED, request[1], request[2],
	};

	guc->contexts[request[1] % GUC_CONTEXTS].is_enabled = request[2];
	guc_rings_send(gpu, guc, 0, event, ARRAY_SIZE(event));
	return request[2] ? guc_schedule_context(gpu, guc, request) : 0;
}

/* While jobs are held, no context runs, as if the engines were busy. */
void guc_hold_jobs(struct gpu *gpu, bool hold)
{
	gpu->holds_jobs = hold;
	execlists_run_held(gpu);
	for (int gt = 0; gt < GTS; gt++)
		for (uint32_t id = 0; id < GUC_CONTEXTS; id++)
			run_context(gpu, &gpu->guc[gt], id);
	interrupts_raise(gpu);
}
