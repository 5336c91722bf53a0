/* SPDX-License-Identifier: GPL-2.0 */
/* Telling the caller of an ioctl, and the debug log, why a request is refused. */
#ifndef GPUTALLY_REFUSAL_H
#define GPUTALLY_REFUSAL_H

#include <linux/gputally.h>
#include <linux/pci.h>

/* A message about one GPU, for dynamic debug. */
#define tally_dbg(pdev, format, ...)	pci_dbg(pdev, "gputally: " format, ##__VA_ARGS__)

/* Every ioctl's argument starts with the fields of struct gputally_call. */
#define tally_call(request)	((struct gputally_call *)(request))

int tally_refuse_at(struct gputally_call *call, enum gputally_refusal refusal, u32 detail,
		    const char *function, unsigned int line);

/*
 * Stores @refusal and @detail in @call, and returns the negative errno that goes with
 * @refusal. Several checks can give one refusal, so the debug log names the place.
 */
#define tally_refuse(call, refusal, detail) \
	tally_refuse_at(call, refusal, detail, __func__, __LINE__)

/* Refuses the ioctl argument @request because of the value of its member @field. */
#define tally_refuse_field(request, field)					\
	tally_refuse(tally_call(request), GPUTALLY_REFUSED_FIELD,		\
		     offsetof(typeof(*(request)), field))

#endif
