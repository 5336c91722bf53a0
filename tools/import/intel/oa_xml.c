// SPDX-License-Identifier: MIT
/* Intel's oa-*.xml files, as shipped by IGT, Mesa and gputop. */
#include <ctype.h>
#include <errno.h>
#include <expat.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>

#include "import/import.h"

#define MAX_DEPTH	16
#define MAX_COUNTERS	4096
#define MAX_EQUATION_MIB 1	/* in all; Intel's largest file has a sixth of that */

struct importer {
	const char *path;
	const char *only_set;	/* the name of the sets to translate; NULL for all */
	bool skips;		/* the current set is another */
	XML_Parser xml;
	const char **attributes;	/* of the current element */
	const char *parents[MAX_DEPTH + 1];	/* "" for an element that means nothing to us */
	int depth;
	FILE *out;
	struct symbols symbols;
	size_t set_count, equation_bytes;
	unsigned long skipped_lines;	/* before the text that expat was given */
};

static unsigned long current_line(const struct importer *importer)
{
#if XML_MAJOR_VERSION * 100 + XML_MINOR_VERSION >= 209
	return importer->skipped_lines + XML_GetCurrentLineNumber64(importer->xml);
#else
	return importer->skipped_lines + XML_GetCurrentLineNumber(importer->xml);
#endif
}

#define fail(importer, format, ...) \
	errx(1, "%s:%lu: " format, (importer)->path, current_line(importer), ##__VA_ARGS__)

static const char *optional(const struct importer *importer, const char *name)
{
	for (const char **pair = importer->attributes; *pair; pair += 2)
		if (!strcmp(pair[0], name))
			return pair[1];
	return NULL;
}

static const char *required(const struct importer *importer, const char *name)
{
	const char *value = optional(importer, name);

	if (!value)
		fail(importer, "the attribute %s is missing", name);
	return value;
}

static const char *identifier(const struct importer *importer, const char *name)
{
	const char *value = required(importer, name);

	if (!is_identifier(value))
		fail(importer, "%s \"%.60s\" must be letters, digits and _", name, value);
	return value;
}

/* Copies the attribute @name to a line of the catalog. A line break in it becomes a blank. */
static void copy_text(struct importer *importer, const char *key, const char *name)
{
	const char *text = optional(importer, name);

	if (!text || !*text)
		return;
	fprintf(importer->out, "\t%s: ", key);
	for (; *text; text++)
		putc(iscntrl((unsigned char)*text) ? ' ' : *text, importer->out);
	putc('\n', importer->out);
}

static void copy_equation(struct importer *importer, const char *key, const char *name)
{
	const char *equation = optional(importer, name);
	struct gputally_error error;
	char *expression;

	if (!equation)
		return;
	importer->equation_bytes += strlen(equation);
	if (importer->equation_bytes > MAX_EQUATION_MIB << 20)
		fail(importer, "a file has at most %d MiB of equations", MAX_EQUATION_MIB);
	expression = postfix_to_infix(equation, &importer->symbols, &error);
	if (!expression)
		fail(importer, "in the %s: %s", name, error.message);
	fprintf(importer->out, "\t%s: %s\n", key, expression);
	free(expression);
}

static void forget_symbols(struct symbols *symbols)
{
	while (symbols->count)
		free(symbols->list[--symbols->count].name);
}

static void import_set(struct importer *importer)
{
	const char *format = optional(importer, "oa_format");
	const char *name = identifier(importer, "symbol_name");

	forget_symbols(&importer->symbols);
	importer->set_count++;
	/* The first is always kept, as a catalog must have a set. */
	importer->skips = importer->only_set && importer->set_count > 1 &&
			  strcasecmp(name, importer->only_set) != 0;
	if (importer->skips)
		return;
	fprintf(importer->out, "\nset %s\n", name);
	copy_text(importer, "title", "name");
	fputs("\tchips: ", importer->out);
	for (const char *chip = identifier(importer, "chipset"); *chip; chip++)
		putc(tolower(*chip), importer->out);
	putc('\n', importer->out);
	copy_text(importer, "guid", "hw_config_guid");
	/* That name stands for whichever 256-byte format the chip has. */
	if (format && strcmp(format, "256B_GENERIC_NOA16") != 0)
		copy_text(importer, "format", "oa_format");
}

/* gputop's equations read a register as "NAME READ_REG". Returns whether that is one we lack. */
static bool reads_unknown_register(const char *equation)
{
	char *copy = must(strdup(equation)), *rest = copy;
	const char *word, *before = "";
	bool is_unknown;

	while ((word = strtok_r(rest, " \t\r\n", &rest)) &&
	       (strcmp(word, "READ_REG") != 0 || counter_of_register(before)))
		before = word;
	is_unknown = word;
	free(copy);
	return is_unknown;
}

static void import_counter(struct importer *importer)
{
	const char *name = identifier(importer, "symbol_name");
	const char *type = required(importer, "data_type");
	bool is_float = !strcasecmp(type, "float") || !strcasecmp(type, "double");
	struct symbols *symbols = &importer->symbols;

	if (!is_float && strncasecmp(type, "uint", 4) != 0 && strncasecmp(type, "bool", 4) != 0)
		fail(importer, "unknown data_type \"%.30s\"", type);
	if (symbols->count == MAX_COUNTERS)
		fail(importer, "a set has at most %d counters", MAX_COUNTERS);
	for (size_t i = 0; i < symbols->count; i++)
		if (!strcmp(symbols->list[i].name, name))
			fail(importer, "the set already has a counter %s", name);
	if (reads_unknown_register(required(importer, "equation"))) {
		warnx("%s:%lu: %s is left out, as it reads a register that no report holds",
		      importer->path, current_line(importer), name);
		return;
	}

	fprintf(importer->out, "metric %s\n", name);
	copy_text(importer, "title", "name");
	copy_text(importer, "description", "description");
	copy_text(importer, "group", "mdapi_group");
	copy_text(importer, "unit", "units");
	copy_text(importer, "kind", "semantic_type");
	copy_text(importer, "usage", "mdapi_usage_flags");
	copy_text(importer, "block", "mdapi_hw_unit_type");
	fprintf(importer->out, "\ttype: %s\n", is_float ? "float" : "int");
	copy_equation(importer, "value", "equation");
	copy_equation(importer, "when", "availability");
	/* Only a query reads registers. IGT's files say so, but gputop's do not. */
	if (!optional(importer, "availability") &&
	    strstr(required(importer, "equation"), "READ_REG"))
		fputs("\twhen: $QueryMode\n", importer->out);
	copy_equation(importer, "max", "max_equation");
	symbols->list[symbols->count++] = (struct symbol){ must(strdup(name)), is_float };
}

static void import_register_config(struct importer *importer)
{
	const char *type = required(importer, "type");
	const char *list = !strcasecmp(type, "NOA") ? "mux" : !strcasecmp(type, "OA") ? "boolean" :
			   !strcasecmp(type, "FLEX") ? "flex" : NULL;

	if (!list)
		fail(importer, "a register_config is NOA, OA or FLEX, not \"%.30s\"", type);
	fprintf(importer->out, "registers %s\n", list);
	copy_equation(importer, "when", "availability");
}

static unsigned long register_word(const struct importer *importer, const char *name)
{
	const char *text = required(importer, name);
	char *end;
	unsigned long long value = strtoull(text, &end, 16);

	if (end == text || end[strspn(end, " ")] || value > UINT32_MAX)
		fail(importer, "%s \"%.30s\" is not a 32-bit hexadecimal number", name, text);
	return value;
}

static void import_register(struct importer *importer)
{
	unsigned long address = register_word(importer, "address");

	fprintf(importer->out, "\t0x%lx = 0x%08lx\n", address, register_word(importer, "value"));
}

static void start_element(void *data, const char *name, const char **attributes)
{
	static const struct {
		const char *name, *parent;
		void (*import)(struct importer *importer);
	} elements[] = {
		{ "metrics", "document" },
		{ "set", "metrics", import_set },
		{ "counter", "set", import_counter },
		{ "register_config", "set", import_register_config },
		{ "register", "register_config", import_register },
	};
	struct importer *importer = data;
	const char *parent = importer->parents[importer->depth];

	if (!importer->depth && strcmp(name, "metrics") != 0)
		fail(importer,
		     "not one of Intel's metric files: it starts with <%.30s>, not <metrics>; if it is rocprofiler's, save it as UTF-8",
		     name);
	if (importer->depth == MAX_DEPTH)
		fail(importer, "elements nest more than %d deep", MAX_DEPTH);
	importer->parents[++importer->depth] = "";
	importer->attributes = attributes;

	for (size_t i = 0; i < ARRAY_SIZE(elements); i++) {
		if (strcasecmp(name, elements[i].name) != 0)
			continue;
		if (strcmp(parent, elements[i].parent) != 0)
			fail(importer, "<%s> belongs directly inside <%s>", name,
			     elements[i].parent);
		importer->parents[importer->depth] = elements[i].name;
		if (elements[i].import && (!importer->skips || elements[i].import == import_set))
			elements[i].import(importer);
	}
}

static void end_element(void *data, const char *name)
{
	struct importer *importer = data;

	importer->depth--;
}

/* The entities and default attributes that a DOCTYPE declares could multiply a file's size. */
static void start_doctype(void *data, const char *name, const char *system_id,
			  const char *public_id, int has_declarations)
{
	if (has_declarations)
		fail((struct importer *)data, "a DOCTYPE may not declare anything");
}

/* expat knows UTF-8, UTF-16 and Latin-1. For another encoding, it wants each byte's character. */
static int describe_encoding(void *data, const char *name, XML_Encoding *encoding)
{
	iconv_t converter = iconv_open("WCHAR_T", name);
	int status = XML_STATUS_OK;

	if ((intptr_t)converter == -1)
		return XML_STATUS_ERROR;
	for (size_t value = 0; value < ARRAY_SIZE(encoding->map); value++) {
		wchar_t character = -1;	/* stays so for a byte that the encoding does not use */
		char byte = (char)value, *in = &byte, *out = (char *)&character;
		size_t in_size = 1, out_size = sizeof(character);

		/* EINVAL means that the byte only begins a character. */
		if (iconv(converter, &in, &in_size, &out, &out_size) && errno == EINVAL)
			status = XML_STATUS_ERROR;
		iconv(converter, NULL, NULL, &out, &out_size);
		encoding->map[value] = character;
	}
	iconv_close(converter);
	return status;
}

/* XML allows nothing before its declaration, but a copy from a web page often has blank lines. */
static const char *skip_blank_lines(struct importer *importer, const char *xml)
{
	const char *at = xml + byte_order_mark_size(xml), *end = at + strspn(at, " \t\r\n");

	for (; at < end; at++)
		importer->skipped_lines += ends_line(at);
	return end;
}

char *import_intel_xml(const char *path, const char *xml, size_t *size, const char *only_set)
{
	const char *end = xml + *size;
	char *text = NULL;
	struct importer importer = {
		.path = path,
		.only_set = only_set,
		.xml = must(XML_ParserCreate(NULL)),
		.parents = { "document" },
		.out = must(open_memstream(&text, size)),
		.symbols.list = must(calloc(MAX_COUNTERS, sizeof(struct symbol))),
	};

	fputs("gputally-catalog 1\n", importer.out);
	XML_SetUserData(importer.xml, &importer);
	XML_SetStartDoctypeDeclHandler(importer.xml, start_doctype);
	XML_SetElementHandler(importer.xml, start_element, end_element);
	XML_SetUnknownEncodingHandler(importer.xml, describe_encoding, NULL);
	xml = skip_blank_lines(&importer, xml);
	if (XML_Parse(importer.xml, xml, (int)(end - xml), XML_TRUE) != XML_STATUS_OK)
		fail(&importer, "bad XML: %s", XML_ErrorString(XML_GetErrorCode(importer.xml)));
	if (!importer.set_count)
		fail(&importer, "the file has no <set>");

	forget_symbols(&importer.symbols);
	free(importer.symbols.list);
	XML_ParserFree(importer.xml);
	return fclose(importer.out) ? must(NULL) : text;
}
