// SPDX-License-Identifier: MIT
/* A line for each finding, printed at once: the next check may be the one that hangs. */
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "checks.h"

static void print_finding(const struct findings *findings, const char *verdict,
			  const char *subject, const char *check, const char *text)
{
	FILE *files[] = { stdout, findings->copy };

	for (size_t i = 0; i < ARRAY_SIZE(files) && files[i]; i++) {
		print_line(files[i], "%-4s %-12s %-12s %s", verdict, subject, check, text);
		fflush(files[i]);
	}
	if (findings->copy)
		fsync(fileno(findings->copy));
}

/* Prints and counts a finding. Returns whether @verdict is PASSED. */
bool find(struct findings *findings, enum verdict verdict, const char *check, const char *format,
	  ...)
{
	static const char *const words[] = {
		[PASSED] = "ok", [NOTED] = "note", [SKIPPED] = "skip", [FAILED] = "FAIL",
	};
	va_list args;
	char *text;

	va_start(args, format);
	text = vsentence(format, args);
	va_end(args);
	print_finding(findings, words[verdict], findings->subject, check, text);
	free(text);
	findings->counts[verdict]++;
	return verdict == PASSED;
}

void advise(struct findings *findings, const char *fix)
{
	print_finding(findings, "", "", "fix:", fix);
}

/* Returns @line, set to the first line of a file in sysfs, or empty if there is no such file. */
const char *read_line(const char *folder, const char *name, char line[NAME_SIZE])
{
	char path[2 * NAME_SIZE];
	FILE *file;

	snprintf(path, sizeof(path), "%s/%s", folder, name);
	file = fopen(path, "re");
	if (!file || !fgets(line, NAME_SIZE, file))
		*line = '\0';
	if (file)
		fclose(file);
	line[strcspn(line, "\n")] = '\0';
	return line;
}
