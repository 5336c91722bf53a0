// SPDX-License-Identifier: MIT
/* Options: one table for parsing and for help. */
#include <getopt.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "cli.h"

#define MAX_NAME	16

/*
 * A capital letter stands for an option that has no short form. An abbreviation means
 * the first that it fits, so one that is added at the end takes none from the others.
 */
static const struct {
	char letter;
	char name[MAX_NAME + 1];
	const char *argument, *help;
} known[] = {
	{ 'd', "device", "DEV", "an index, a PCI address or a DRM node (default: the first)" },
	{ 's', "set", "SET", "the metric set (default: Basic, or those that -m needs)" },
	{ 'm', "metrics", "A,B", "only these metrics" },
	{ 'p', "period", "TIME", "sampling period, such as 100us (default: 1ms, rounded down)" },
	{ 't', "time", "TIME", "stop after this long, such as 2s, and end COMMAND" },
	{ 'o', "output", "FILE", "where to write; - is standard output" },
	{ 'A', "all", NULL, "list: also what the GPU lacks; stat: the whole set, in passes" },
	{ 'S', "summary", NULL, "totals, instead of a row for each interval" },
	{ 'B', "by", "WHAT", "totals for each marker or context, and for the rest" },
	{ 'E', "details", NULL, "each interval's context, reason and clocks; all about a metric" },
	{ 'T', "to", "FORMAT", "perfetto or i915-perf" },
	{ 'C', "catalog", "FILE", "more sets: a catalog, or Intel's or AMD's file; repeatable" },
	{ 'F', "format", "FORMAT", "table, csv or json; for stat, also prometheus" },
	{ 'R', "ring-size", "SIZE", "such as 16M (default: a second of samples)" },
	{ 'O', "owner", NULL, "claim a GPU that has no driver bound" },
	{ 'P', "polled", NULL, "on DG2, read the counters' registers, as on Meteor Lake" },
	{ 'D', "source", "SOURCE", "module (default), or drm: the driver's own OA stream" },
	{ 'I', "per-instance", NULL, "on AMD, also each shader engine, CU or L2 slice" },
	{ 'G', "stages", "A,B", "on AMD, count only these in SQ: ps, vs, gs, es, hs, ls, cs" },
	{ 'U', "cu-mask", "MASK", "on AMD, count only these CUs of each engine in SQ" },
	{ 'X', "force", NULL, "on AMD, take counters that were left running" },
	{ 'Y', "sysinfo", "FILE", "the GPU of a CSV file of rocprofiler's counters" },
	{ 'i', "input", "FILE", "rocprofiler's input file: each pmc line is a pass" },
	{ 'W', "rotate", "TIME", "passes take turns of this length, and COMMAND runs once" },
	{ 'K', "chip", "CHIP", "such as gfx90a or tglgt2, in place of a GPU" },
	{ 'H', "fail-above", "M=5%", "exit with 1 if that metric rose by more; repeatable" },
	{ 'L', "fail-below", "M=5%", "likewise, if it fell by more" },
	{ 'h', "help", NULL, "show this" },
};

struct unit {
	const char *suffix;
	double scale;
};

static const struct unit time_units[] = {
	{ "ns", 1 }, { "us", 1e3 }, { "\xc2\xb5s", 1e3 }, { "ms", 1e6 }, { "s", 1e9 },
	{ "m", 60e9 }, { "min", 60e9 }, { "h", 3600e9 }, {}
};

static const struct unit size_units[] = {
	{ "", 1 }, { "K", 1 << 10 }, { "KiB", 1 << 10 }, { "M", 1 << 20 }, { "MiB", 1 << 20 }, {}
};

void bad_usage(const struct command *command, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vwarnx(format, args);
	va_end(args);
	fprintf(stderr, "usage: gputally %s %s\n", command->name, command->synopsis);
	exit(EXIT_USAGE);
}

static bool takes(const struct command *command, char letter)
{
	return letter == 'h' || strchr(command->options, letter);
}

static void print_help(const struct command *command)
{
	printf("usage: gputally %s %s\n%s\n\n", command->name, command->synopsis, command->purpose);
	for (size_t i = 0; i < ARRAY_SIZE(known); i++) {
		if (!takes(command, known[i].letter))
			continue;
		if (known[i].letter >= 'a')
			printf("  -%c,", known[i].letter);
		else
			fputs("     ", stdout);
		printf(" --%s %-*s%s\n", known[i].name, 17 - (int)strlen(known[i].name),
		       known[i].argument ?: "", known[i].help);
	}
	putchar('\n');
	for (const char *line = command->examples; *line; line += *line == '\n') {
		printf("example: gputally %.*s\n", (int)strcspn(line, "\n"), line);
		line += strcspn(line, "\n");
	}
}

/* 0 unless @text is a number with one of @units, from 1 to @max. */
static uint64_t parse_quantity(const char *text, const struct unit *units, double max)
{
	char *suffix;
	double value = strtod(text, &suffix);

	for (suffix += strspn(suffix, " "); units->suffix; units++)
		if (!strcasecmp(suffix, units->suffix) && value * units->scale >= 1 &&
		    value * units->scale <= max)
			return (uint64_t)(value * units->scale + 0.25);
	return 0;
}

static uint64_t parse_time(const struct command *command, const char *text)
{
	uint64_t ns = parse_quantity(text, time_units, 1e18);

	if (!ns)
		bad_usage(command, "\"%s\" is not a time: give a unit, as in 500us, 1.5ms or 2s",
			  text);
	return ns;
}

static enum format parse_format(const struct command *command, const char *text)
{
	static const char *const names[] = {
		[FORMAT_TABLE] = "table", [FORMAT_CSV] = "csv", [FORMAT_JSON] = "json",
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (!strcasecmp(text, names[i]))
			return i;
	if (!strcasecmp(text, "prometheus") && command == &stat_command)
		return FORMAT_PROMETHEUS;
	bad_usage(command, "the formats are table, csv and json, not \"%s\"", text);
}

static const struct source *parse_source(const struct command *command, const char *text)
{
	if (!strcasecmp(text, "drm"))
		return &drm_source;
	if (strcasecmp(text, "module") != 0)
		bad_usage(command, "the sources are module and drm, not \"%s\"", text);
	return &module_source;
}

static uint64_t parse_grouping(const struct command *command, const char *text)
{
	if (!strcasecmp(text, "marker"))
		return GPUTALLY_CALC_BY_MARKER;
	if (strcasecmp(text, "context") != 0)
		bad_usage(command, "--by takes context or marker, not \"%s\"", text);
	return GPUTALLY_CALC_BY_CONTEXT;
}

static uint32_t parse_stages(const struct command *command, char *text)
{
	/* In the order of GPUTALLY_AMD_STAGE_*. */
	static const char *const names[] = { "ps", "vs", "gs", "es", "hs", "ls", "cs" };
	uint32_t stages = 0;

	for (char *name; (name = strtok_r(text, NAME_SEPARATORS, &text));) {
		size_t i = 0;

		while (i < ARRAY_SIZE(names) && strcasecmp(name, names[i]) != 0)
			i++;
		if (i == ARRAY_SIZE(names))
			bad_usage(command,
				  "the stages are ps, vs, gs, es, hs, ls and cs, not \"%s\"", name);
		stages |= 1U << i;
	}
	if (!stages)
		bad_usage(command, "--stages needs the name of a stage");
	return stages;
}

static uint32_t parse_cu_mask(const struct command *command, const char *text)
{
	char *end;
	unsigned long mask = strtoul(text, &end, 16);

	if (strncasecmp(text, "0x", 2) != 0 || *end || !mask || mask > UINT16_MAX)
		bad_usage(command, "\"%s\" is not a mask from 0x1 to 0xffff", text);
	return mask;
}

static void add_limit(const struct command *command, struct options *options, char *text,
		      bool is_drop)
{
	char *number = strrchr(text, '='), *end = number;
	double percent = number ? strtod(number + 1, &end) : 0;

	if (!number || number == text || end == number + 1 || !(percent >= 0) ||
	    strcmp(end + strspn(end, " "), "%") != 0)
		bad_usage(command, "\"%s\" is not a limit such as GpuTime=5%%", text);
	*number = '\0';
	options->limits[options->limit_count++] = (struct limit){ text, percent, is_drop };
}

static void set_mode(const struct command *command, struct options *options,
		     enum gputally_mode mode)
{
	if (options->mode && options->mode != mode)
		bad_usage(command, "give --owner or --polled, not both");
	options->mode = mode;
}

static void add_metrics(const struct command *command, struct options *options, const char *names)
{
	char *earlier = options->metrics;

	if (!names[strspn(names, NAME_SEPARATORS)])
		bad_usage(command, "-m needs the name of a metric");
	if (asprintf(&options->metrics, "%s%s%s", earlier ?: "", earlier ? "," : "", names) < 0)
		must(NULL);
	free(earlier);
}

static void apply(const struct command *command, struct options *options, int letter)
{
	switch (letter) {
	case 'd':
		options->device = optarg;
		break;
	case 's':
		options->set = optarg;
		break;
	case 'm':
		add_metrics(command, options, optarg);
		break;
	case 'p':
		options->period_ns = parse_time(command, optarg);
		break;
	case 't':
		options->duration_ns = parse_time(command, optarg);
		break;
	case 'o':
		options->output = optarg;
		break;
	case 'A':
		options->all = true;
		break;
	case 'S':
		options->summary = true;
		break;
	case 'C':
		options->catalogs[options->catalog_count++] = optarg;
		break;
	case 'F':
		options->format = parse_format(command, optarg);
		break;
	case 'R':
		options->ring_size = parse_quantity(optarg, size_units, 256 << 20);
		if (!options->ring_size)
			bad_usage(command, "\"%s\" is not a size up to 256M", optarg);
		break;
	case 'O':
		set_mode(command, options, GPUTALLY_MODE_OWNER);
		break;
	case 'P':
		set_mode(command, options, GPUTALLY_MODE_POLLED);
		break;
	case 'D':
		options->source = parse_source(command, optarg);
		break;
	case 'B':
		options->calc_flags = (options->calc_flags & ~CALC_GROUPS) |
				      parse_grouping(command, optarg);
		options->summary = true;
		break;
	case 'E':
		options->calc_flags |= GPUTALLY_CALC_DETAILS;
		break;
	case 'Y':
		options->sysinfo = optarg;
		break;
	case 'T':
		options->export_to = optarg;
		break;
	case 'i':
		options->input = optarg;
		break;
	case 'W':
		options->turn_ns = parse_time(command, optarg);
		break;
	case 'K':
		options->chip = optarg;
		break;
	case 'H':
	case 'L':
		add_limit(command, options, optarg, letter == 'L');
		break;
	case 'I':
		options->calc_flags |= GPUTALLY_CALC_PER_INSTANCE;
		break;
	case 'G':
		options->stages |= parse_stages(command, optarg);
		break;
	case 'U':
		options->cu_mask = parse_cu_mask(command, optarg);
		break;
	case 'X':
		options->stream_flags |= GPUTALLY_STREAM_FORCE;
		break;
	default:
		print_help(command);
		exit(EXIT_SUCCESS);
	}
}

static void check_operands(const struct command *command, const struct options *options, int count)
{
	if (command->operand && !count)
		bad_usage(command, "%s is missing", command->operand);
	if (command->max_operands >= 0 && count > command->max_operands)
		bad_usage(command, "unexpected argument \"%s\"",
			  options->operands[command->max_operands]);
	if (command->needs_output && !options->output)
		bad_usage(command, "-o FILE is missing");
}

static void check_combination(const struct command *command, const struct options *options)
{
	if (options->source == &drm_source && (options->mode || options->ring_size))
		bad_usage(command, "--owner, --polled and --ring-size are for the module alone");
	if (options->format == FORMAT_PROMETHEUS && (options->calc_flags & CALC_GROUPS))
		bad_usage(command, "--by is not for the format prometheus");
	if (options->input && options->metrics)
		bad_usage(command, "give -m or --input, not both");
	if (options->chip && options->device)
		bad_usage(command, "give -d or --chip, not both");
	if (options->summary && (options->calc_flags & GPUTALLY_CALC_DETAILS))
		bad_usage(command, "--details is for intervals, not for totals");
}

static void refuse_option(const struct command *command, const char *given)
{
	char name[NAME_SIZE];
	struct guess guess = { name };

	snprintf(name, sizeof(name), "%.*s", (int)strcspn(given + 2, "="), given + 2);
	for (size_t i = 0; i < ARRAY_SIZE(known); i++)
		if (takes(command, known[i].letter))
			offer(&guess, known[i].name);
	if (guess.best && guess.distance)
		bad_usage(command, "%s has no option %s: did you mean --%s?", command->name, given,
			  guess.best);
	bad_usage(command, "%s has no option %s", command->name, given);
}

/* Every name in full, then their prefixes: getopt_long() takes the first exact match. */
static const struct option *long_options(const struct command *command)
{
	static struct option longs[ARRAY_SIZE(known) * MAX_NAME + 1];
	static char names[ARRAY_SIZE(longs)][MAX_NAME + 1];
	size_t count = 0;

	for (size_t pass = 0; pass < 2 * ARRAY_SIZE(known); pass++) {
		size_t i = pass % ARRAY_SIZE(known), full = strlen(known[i].name);
		size_t length = pass == i ? full : 1, end = pass == i ? full + 1 : full;

		for (; takes(command, known[i].letter) && length < end; length++, count++)
			longs[count] = (struct option){ memcpy(names[count], known[i].name, length),
							!!known[i].argument, NULL,
							known[i].letter };
	}
	return longs;
}

void parse_options(const struct command *command, int argc, char **argv, struct options *options)
{
	char shorts[2 * ARRAY_SIZE(known) + 3] = "", *next_short = shorts;
	const struct option *longs = long_options(command);
	int letter;

	/* The options of a command to run are its own. */
	next_short = stpcpy(next_short, command->max_operands < 0 ? "+:" : ":");
	for (size_t i = 0; i < ARRAY_SIZE(known); i++) {
		if (!takes(command, known[i].letter) || known[i].letter < 'a')
			continue;
		*next_short++ = known[i].letter;
		if (known[i].argument)
			*next_short++ = ':';
	}

	options->source = &module_source;
	options->format = command->format;
	options->limits = must(calloc(argc, sizeof(*options->limits)));
	options->catalogs = must(calloc(argc, sizeof(*options->catalogs)));
	while ((letter = getopt_long(argc, argv, shorts, longs, NULL)) != -1) {
		if (letter == ':')
			bad_usage(command, "%s needs a value", argv[optind - 1]);
		if (letter == '?' && optopt && strncmp(argv[optind - 1], "--", 2) != 0)
			bad_usage(command, "%s has no option -%c", command->name, optopt);
		if (letter == '?')
			refuse_option(command, argv[optind - 1]);
		apply(command, options, letter);
	}
	options->operands = argv + optind;
	check_operands(command, options, argc - optind);
	check_combination(command, options);
}
