/* SPDX-License-Identifier: MIT */
/*
 * The GuC, the microcontroller through which xe, and i915 from Alder Lake P on, submit work. The
 * model runs no firmware: it answers the drivers' requests as the firmware's interface says.
 */
#ifndef GUC_H
#define GUC_H

#include "engine.h"

/* The first word of a message */
#define GUC_ACTION(word)	((word) & 0xffff)
#define GUC_FROM_GUC		BIT(31)
#define GUC_TYPE		(7U << 28)
#define   GUC_REQUEST		(0U << 28)	/* the only type that is answered */
#define   GUC_EVENT		(1U << 28)
#define   GUC_SUCCESS		(7U << 28)

#define GUC_MAX_WORDS		256

/* guc_rings.c */
void guc_rings_receive(struct gpu *gpu, struct guc *guc);
void guc_rings_send(struct gpu *gpu, struct guc *guc, uint32_t fence, const uint32_t *words,
		    uint32_t count);

/* guc_actions.c */
uint32_t guc_act(struct gpu *gpu, struct guc *guc, const uint32_t *request);

/* guc_scheduler.c; each is an action */
uint32_t guc_register_context(struct gpu *gpu, struct guc *guc, const uint32_t *request);
uint32_t guc_deregister_context(struct gpu *gpu, struct guc *guc, const uint32_t *request);
uint32_t guc_enable_context(struct gpu *gpu, struct guc *guc, const uint32_t *request);
uint32_t guc_schedule_context(struct gpu *gpu, struct guc *guc, const uint32_t *request);

#endif
