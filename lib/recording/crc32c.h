/* SPDX-License-Identifier: MIT */
/* CRC-32C (Castagnoli), the checksum of iSCSI and ext4, which x86 CPUs have an instruction for. */
#ifndef TALLY_CRC32C_H
#define TALLY_CRC32C_H

#include "base/support.h"

/* The library has no globals, so whoever calculates checksums keeps one of these. */
struct crc32c {
	bool has_instruction;
	/* Without the instruction: [n][byte] is the effect of that byte followed by n zeros. */
	uint32_t tables[8][256];
};

void tally_crc32c_init(struct crc32c *crc);
void tally_crc32c_each(const struct crc32c *crc, const void *pieces, size_t size, size_t count,
		       uint32_t *checks);
uint32_t tally_crc32c(const struct crc32c *crc, const void *bytes, size_t size);

#endif
