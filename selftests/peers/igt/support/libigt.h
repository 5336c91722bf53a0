/* SPDX-License-Identifier: MIT */
/* A recording as IGT's own libi915_perf sees it. */
#ifndef LIBIGT_H
#define LIBIGT_H

#include "vendor.h"

struct igt_file;

/* Whether the one release whose structures are known here is installed. */
bool igt_is_installed(void);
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
