// SPDX-License-Identifier: GPL-2.0
/*
 * Copying a configuration from user space. Only the copy is checked and used, so the caller
 * cannot change an entry after it has passed the check.
 */
#include <linux/slab.h>
#include <linux/string.h>

#include "core.h"

/*
 * STREAM_OPEN and SET_CONFIG have their configuration at the same offset, so a refusal can
 * name a field without knowing which of the two was called.
 */
#define CONFIG_AT	sizeof(struct gputally_call)
static_assert(offsetof(struct gputally_stream_open, config) == CONFIG_AT);
static_assert(offsetof(struct gputally_set_config, config) == CONFIG_AT);

#define refuse_field(call, field)                  \
	tally_refuse(call, GPUTALLY_REFUSED_FIELD, \
		     CONFIG_AT + offsetof(struct gputally_config, field))

/* Refuses a unit that is not from @first to @last. */
int tally_config_check_unit(const struct gputally_config *config, unsigned int first,
			    unsigned int last, struct gputally_call *call)
{
	return config->unit < first || config->unit > last ? refuse_field(call, unit) : 0;
}

/*
 * The caller has checked the unit. @config must start as zeros.
 * Call tally_config_free() afterwards, even after a failure.
 */
int tally_config_import(struct tally_config *config, const struct tally_gpu *gpu,
			const struct gputally_config *from, struct gputally_call *call)
{
	void *entries;

	if (from->type != gpu->backend->config_type)
		return refuse_field(call, type);
	if (from->count > TALLY_MAX_ENTRIES)
		return refuse_field(call, count);
	if (!memchr(from->label, 0, sizeof(from->label)))
		return refuse_field(call, label);
	if (memchr_inv(from->reserved, 0, sizeof(from->reserved)))
		return refuse_field(call, reserved);

	entries = vmemdup_user(u64_to_user_ptr(from->entries),
			       from->count * gpu->backend->entry_size);
	if (IS_ERR(entries))
		return PTR_ERR(entries);

	config->entries = entries;
	config->count = from->count;
	config->unit = from->unit;
	config->period_ns = from->period_ns;
	strscpy_pad(config->label, from->label, sizeof(config->label));
	return gpu->backend->check(gpu->units[config->unit].chip, config, call);
}

void tally_config_free(struct tally_config *config)
{
	kvfree(config->entries);
}
