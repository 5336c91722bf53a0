/* SPDX-License-Identifier: MIT */
/* Numbers as printf() writes them, which would take nine tenths of the time of a long report. */
#ifndef DIGITS_H
#define DIGITS_H

#include <stdint.h>

#define FLOAT_DIGITS	15
#define NUMBER_SIZE	40	/* at most 24 are left in use, but digits are stored by the word */

/* As "%" PRId64, and as "%.15g". Each returns the place of the null byte that ends @text. */
char *write_int(char text[NUMBER_SIZE], int64_t value);
char *write_float(char text[NUMBER_SIZE], double value);

#endif
