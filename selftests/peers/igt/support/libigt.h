/* SPDX-License-Identifier: MIT */
/* A recording as IGT's own libi915_perf or libxe_oa sees it. */
#ifndef LIBIGT_H
#define LIBIGT_H

#include "vendor.h"

struct igt_file;

/* Whether the library is installed. The other calls then use the one that was last asked for. */
bool igt_is_installed(void);
bool igt_for_xe_is_installed(void);
/* Ends the program if IGT cannot read @fd, or lacks its set. */
struct igt_file *igt_open(int fd);
void igt_close(struct igt_file *file);
int igt_metric_count(const struct igt_file *file);
/* The metric's index, or -1 if IGT finds it unavailable. */
int igt_find(const struct igt_file *file, const char *name);
/* Over the interval that begins at report @row. */
struct number igt_value(const struct igt_file *file, int row, int metric);
/* All the values of @rows intervals from @first on, row by row: the loop of a user of IGT. */
void igt_calculate(const struct igt_file *file, size_t first, size_t rows, uint64_t *values);

#endif
