/* SPDX-License-Identifier: MIT */
/* Numbers as printf() writes them, which would take nine tenths of the time of a long report. */
#ifndef DIGITS_H
#define DIGITS_H

#include <stdint.h>

#define FLOAT_DIGITS	15
#define NUMBER_SIZE	24

/* As "%" PRId64, and as "%.15g". */
void write_int(char text[NUMBER_SIZE], int64_t value);
void write_float(char text[NUMBER_SIZE], double value);

#endif
