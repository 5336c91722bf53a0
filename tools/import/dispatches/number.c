// SPDX-License-Identifier: MIT
/* What a cell holds, whichever program and locale last saved it. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "dispatches.h"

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

	if (is_gap(text))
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
