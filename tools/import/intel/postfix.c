// SPDX-License-Identifier: MIT
/* Intel's postfix equations, rewritten with the conversions that IGT's generated C makes. */
#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "import/import.h"

#define MAX_LENGTH	4096
#define MAX_STACK	32
#define PRIMARY		10	/* binds more tightly than any operator */

struct term {
	char *text;
	int precedence;
	bool is_float;
	bool is_bank;	/* a bare word, which only READ can use */
};

enum conversion {
	RESULT_TO_INT,		/* done in double if either operand is one, then truncated */
	RESULT_TO_FLOAT,	/* done in integers if both are, then converted */
	OPERANDS_TO_INT,
	GIVES_INT,
	GIVES_FLOAT,
};

/* The precedences are the catalog's; PRIMARY marks a function. */
static const struct operator {
	const char *name, *text;
	int precedence;
	enum conversion conversion;
} operators[] = {
	{ "UADD", "+", 8, RESULT_TO_INT },	{ "FADD", "+", 8, RESULT_TO_FLOAT },
	{ "USUB", "-", 8, RESULT_TO_INT },	{ "FSUB", "-", 8, RESULT_TO_FLOAT },
	{ "UMUL", "*", 9, RESULT_TO_INT },	{ "FMUL", "*", 9, RESULT_TO_FLOAT },
	{ "UDIV", "//", 9, GIVES_INT },		{ "FDIV", "/", 9, GIVES_FLOAT },
	{ "UMIN", "min", PRIMARY, RESULT_TO_INT }, { "FMAX", "max", PRIMARY, RESULT_TO_FLOAT },
	{ "<<", "<<", 7, OPERANDS_TO_INT },	{ ">>", ">>", 7, OPERANDS_TO_INT },
	{ "UGT", ">", 6, GIVES_INT },		{ "UGTE", ">=", 6, GIVES_INT },
	{ "ULT", "<", 6, GIVES_INT },		{ "ULTE", "<=", 6, GIVES_INT },
	{ "AND", "&", 4, OPERANDS_TO_INT },	{ "&&", "&&", 2, GIVES_INT },
};

bool is_identifier(const char *text)
{
	if (isdigit((unsigned char)*text) || !*text)
		return false;
	while (isalnum((unsigned char)*text) || *text == '_')
		text++;
	return !*text;
}

/* Replaces the text of @term. The format's arguments may include the old text. */
__attribute__((format(printf, 3, 4)))
static void rewrite(struct term *term, int precedence, const char *format, ...)
{
	char *old = term->text;
	va_list args;

	va_start(args, format);
	if (vasprintf(&term->text, format, args) < 0)
		must(NULL);
	va_end(args);
	term->precedence = precedence;
	free(old);
}

static void convert(struct term *term, bool to_float)
{
	if (term->is_float != to_float)
		rewrite(term, PRIMARY, "%s(%s)", to_float ? "float" : "int", term->text);
	term->is_float = to_float;
}

static void bracket_below(struct term *term, int precedence)
{
	if (term->precedence < precedence)
		rewrite(term, PRIMARY, "(%s)", term->text);
}

/* The result replaces @left. */
static void combine(const struct operator *op, struct term *left, struct term *right)
{
	if (op->conversion == OPERANDS_TO_INT) {
		convert(left, false);
		convert(right, false);
	}
	if (op->precedence == PRIMARY) {
		rewrite(left, PRIMARY, "%s(%s, %s)", op->text, left->text, right->text);
	} else {
		bracket_below(left, op->precedence);
		bracket_below(right, op->precedence + 1);
		rewrite(left, op->precedence, "%s %s %s", left->text, op->text, right->text);
	}

	left->is_float |= right->is_float;
	if (op->conversion == RESULT_TO_INT || op->conversion == RESULT_TO_FLOAT)
		convert(left, op->conversion == RESULT_TO_FLOAT);
	else
		left->is_float = op->conversion == GIVES_FLOAT;
}

static bool is_number(const char *word)
{
	char *end;

	strtoull(word, &end, word[0] == '0' && word[1] == 'x' ? 16 : 10);
	return isdigit((unsigned char)*word) && !*end;
}

/* Returns what is wrong with @word, or NULL. */
static const char *make_term(struct term *term, const char *word, const struct symbols *symbols)
{
	if (!is_number(word) && !is_identifier(word + (*word == '$')))
		return "is not a number, a name or an operator";

	for (size_t i = 0; *word == '$' && i < symbols->count; i++) {
		if (!strcmp(symbols->list[i].name, word + 1)) {
			term->is_float = symbols->list[i].is_float;
			rewrite(term, PRIMARY, "%s", word + 1);
			return NULL;
		}
	}
	if (!strcmp(word, "true"))
		word = "1";
	term->is_bank = is_identifier(word);
	rewrite(term, PRIMARY, "%s", word);
	return NULL;
}

const char *counter_of_register(const char *name)
{
	return !strcmp(name, "PERFCNT1") ? "PERFCNT[0]" :
	       !strcmp(name, "PERFCNT2") ? "PERFCNT[1]" : NULL;
}

/* Applies READ_REG to the top of the stack. Returns what is wrong with that, or NULL. */
static const char *read_register(struct term *stack, size_t depth)
{
	const char *counter = depth ? counter_of_register(stack[depth - 1].text) : NULL;

	if (!counter)
		return "needs PERFCNT1 or PERFCNT2 before it";
	rewrite(&stack[depth - 1], PRIMARY, "%s", counter);
	stack[depth - 1].is_bank = false;
	return NULL;
}

/* Pushes an operand, or applies an operator. Returns what is wrong with @word, or NULL. */
static const char *take_word(struct term *stack, size_t *depth, const char *word,
			     const struct symbols *symbols)
{
	const struct operator *op = NULL;
	struct term *left, *right;

	if (!strcmp(word, "READ_REG"))
		return read_register(stack, *depth);
	for (size_t i = 0; i < ARRAY_SIZE(operators); i++)
		if (!strcmp(operators[i].name, word))
			op = &operators[i];
	if (!op && strcmp(word, "READ") != 0)
		return *depth == MAX_STACK ? "is nested too deeply" :
					     make_term(&stack[(*depth)++], word, symbols);
	if (*depth < 2)
		return "lacks an operand";

	left = &stack[*depth - 2];
	right = &stack[*depth - 1];
	if (op && (left->is_bank || right->is_bank))
		return "follows a word that is no known operator";
	if (!op && (!left->is_bank || !is_number(right->text)))
		return "needs a bank and a number before it";
	if (op)
		combine(op, left, right);
	else
		rewrite(left, PRIMARY, "%s[%s]", left->text, right->text);
	left->is_bank = false;
	free(right->text);
	*right = (struct term){};
	--*depth;
	return NULL;
}

char *postfix_to_infix(const char *equation, const struct symbols *symbols,
		       struct gputally_error *error)
{
	char *copy = must(strdup(equation)), *rest = copy, *result = NULL;
	const char *word = "", *problem = NULL;
	struct term stack[MAX_STACK] = {};
	size_t depth = 0;

	while (!problem && strlen(equation) <= MAX_LENGTH &&
	       (word = strtok_r(rest, " \t\r\n", &rest)))
		problem = take_word(stack, &depth, word, symbols);

	if (problem)
		snprintf(error->message, sizeof(error->message), "\"%.40s\" %s", word, problem);
	else if (word)
		snprintf(error->message, sizeof(error->message), "it is longer than %d characters",
			 MAX_LENGTH);
	else if (depth != 1 || stack[0].is_bank)
		snprintf(error->message, sizeof(error->message),
			 "it does not come to one value: an operator is missing or unknown");
	else
		result = must(strdup(stack[0].text));

	while (depth)
		free(stack[--depth].text);
	free(copy);
	return result;
}
