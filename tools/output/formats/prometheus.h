/* SPDX-License-Identifier: MIT */
/* The parts of Prometheus's text format that "stat" and "monitor" share. */
#ifndef PROMETHEUS_H
#define PROMETHEUS_H

#include <stdio.h>

/* Introduces the family "gputally_@name": a counter if @name ends with "_total", or a gauge. */
void prometheus_heading(FILE *out, const char *name, const char *help);
/* Prints the character @before, and then a label whose @value may be any text, or NULL. */
void prometheus_label(FILE *out, char before, const char *name, const char *value);

#endif
