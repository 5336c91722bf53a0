// SPDX-License-Identifier: MIT
/* What a cell holds, whichever program and locale last saved it. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "readers.h"

#define DIGITS		"0123456789"
#define MAX_LENGTH	63

static bool is_gap(const char *text)
{
	static const char *const words[] = {
		"", "None", "null", "NA", "N/A", "#N/A", "nan", "-nan", "inf", "-inf", "-",
	};

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		if (!strcasecmp(text, words[i]))
			return true;
	return false;
}

struct number parse_number(const char *text)
{
	const char *digits = text + (*text == '-' || *text == '+');
	size_t whole = strspn(digits, DIGITS), fraction = 0;
	struct number number = { NUMBER_VALID };
	const char *rest = digits + whole;
	char copy[MAX_LENGTH + 1], *end;

	/* Most cells are plain integers, for which strtold() is slow. */
	if (whole && whole < 19 && !*rest)
		return (struct number){ NUMBER_VALID, strtoll(text, NULL, 10) };
	if (!whole && is_gap(text))
		return (struct number){ NUMBER_GAP, NAN };
	if (*rest == '.' || *rest == ',') {
		number.mark = *rest++;
		fraction = strspn(rest, DIGITS);
		rest += fraction;
	}
	if (!(whole + fraction) || strlen(text) > MAX_LENGTH)
		return (struct number){ NUMBER_TEXT, NAN };
	/* The last bytes are those of the two no-break spaces. */
	if (*rest && !rest[strspn(rest, DIGITS ".,' \xc2\xa0\xe2\x80\xaf")])
		return (struct number){ NUMBER_GROUPED, NAN };

	memcpy(copy, text, strlen(text) + 1);
	if (number.mark)
		copy[digits + whole - text] = '.';
	number.value = strtold(copy, &end);
	if (*end || (*rest && *rest != 'e' && *rest != 'E') || !isfinite((double)number.value))
		return (struct number){ NUMBER_TEXT, NAN };
	number.is_rounded = *rest && strtol(rest + 1, NULL, 10) > (long)fraction;
	number.is_ambiguous = !*rest && fraction == 3 && whole && whole <= 3 && *digits != '0';
	return number;
}

/* Tools that average the times of several passes write fractions of a nanosecond. */
static bool parse_time(const char *text, uint64_t *ns)
{
	struct number number = parse_number(text);

	if (!(number.value >= 0 && number.value < INT64_MAX) || number.is_rounded ||
	    number.is_ambiguous)
		return false;
	*ns = (uint64_t)number.value;
	return true;
}

/* Sets both times of @origin, to 0 unless they are exact and the end is after the start. */
void parse_times(const char *start, const char *end, struct origin *origin)
{
	if (parse_time(start, &origin->start_ns) && parse_time(end, &origin->end_ns) &&
	    origin->end_ns > origin->start_ns)
		return;
	origin->start_ns = 0;
	origin->end_ns = 0;
}
