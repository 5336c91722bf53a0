/* SPDX-License-Identifier: MIT */
/* The recording format, as described in Documentation/reference/recording.rst. */
#ifndef TALLY_RECORDING_FILE_H
#define TALLY_RECORDING_FILE_H

#include "base/support.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "recordings are little-endian");

#define RECORDING_MAGIC		"GPUTALLY"
#define RECORDING_VERSION	1
#define MAX_RECORD_SIZE		(GPUTALLY_CATALOG_MAX_SIZE + 4096)

struct recording_header {
	char magic[8];
	uint32_t version;
	uint32_t reserved;
};

/* Zero-terminated text. These come first, in this order. */
enum {
	RECORD_TARGET = 0x8001,
	RECORD_SET,
	RECORD_METRICS,
};

#endif
