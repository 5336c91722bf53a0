/* SPDX-License-Identifier: MIT */
#ifndef TALLY_QUERY_SOURCE_H
#define TALLY_QUERY_SOURCE_H

#include "base/support.h"

/* Before any stream is opened, and after one for queries has been. */
int tally_source_check(const struct gputally_device *device,
		       struct gputally_stream_options *options, struct gputally_error *error);
int tally_source_init(const struct gputally_device *device, const struct gputally_set *set,
		      struct gputally_stream **stream, struct gputally_error *error);

#endif
