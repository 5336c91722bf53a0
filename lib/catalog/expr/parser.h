/* SPDX-License-Identifier: MIT */
/* What the two halves of the expression parser share. */
#ifndef TALLY_PARSER_H
#define TALLY_PARSER_H

#include <string.h>

#include "program.h"

#define DIGITS	"0123456789"

struct parser {
	struct program *program;
	const char *at;
	bool constants_only;
};

#define fail(parser, ...)	tally_fail((parser)->program->error, EINVAL, __VA_ARGS__)

static inline int fail_expected(struct parser *parser, const char *what)
{
	if (!*parser->at)
		return fail(parser, "expected %s at the end of the expression", what);
	return fail(parser, "expected %s at \"%.30s\"", what, parser->at);
}

static inline bool accept(struct parser *parser, char character)
{
	parser->at += strspn(parser->at, BLANKS);
	if (*parser->at != character)
		return false;
	parser->at++;
	return true;
}

static inline int expect(struct parser *parser, char character, int node)
{
	const char quoted[] = { '"', character, '"', '\0' };

	return node < 0 || accept(parser, character) ? node : fail_expected(parser, quoted);
}

/* compile.c */
int tally_parse_expression(struct parser *parser, int min_precedence);

/* names.c */
int tally_parse_name(struct parser *parser);

#endif
