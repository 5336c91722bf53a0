/* SPDX-License-Identifier: MIT */
#ifndef TAKEOVERS_H
#define TAKEOVERS_H

#include <gputally.h>

/* The built-in set for @gpu. */
const struct gputally_set *basic_set(const struct gputally_device *gpu);

/*
 * Takes test_gpu away from a background stream @count times, while the driver is rebound and the
 * system suspends now and then. Exits if an open fails that no such event overlapped. Returns
 * how often the background reader was told that it had yielded.
 */
unsigned int race_takeovers(unsigned int count);

#endif
