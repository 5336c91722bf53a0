/* SPDX-License-Identifier: MIT */
/* Exporters translate a recording into another program's format. */
#ifndef EXPORT_H
#define EXPORT_H

#include "cli.h"

/* Returns a negative errno and a message. After -ENODATA, @out is whole up to the cut. */
int export_i915_perf(struct gputally_recording *recording, FILE *out, struct gputally_error *error);

#endif
