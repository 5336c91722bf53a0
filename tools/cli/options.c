// SPDX-License-Identifier: MIT
/* What each option is called, and what it does to struct options. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "files.h"
#include "options.h"
#include "measure/sequence.h"
#include "select/select.h"

const struct known_option known_options[OPT_COUNT] = {
	[OPT_DEVICE] = { "device", 'd', "DEV",
		"an index, a PCI address, a DRM node or all (default: the first)" },
	[OPT_SET] = { "set", 's', "SET",
		"the metric set (default: Basic, or those that -m needs)" },
	[OPT_METRICS] = { "metrics", 'm', "A,B",
		"only these metrics, or formulas such as 'Rate=100*A/B'" },
	[OPT_PERIOD] = { "period", 'p', "TIME",
		"sampling period, such as 100us (default: 1ms, rounded down)" },
	[OPT_TIME] = { "time", 't', "TIME",
		"stop after this long, such as 2s, and end COMMAND" },
	[OPT_OUTPUT] = { "output", 'o', "FILE",
		"where to write; - is standard output" },
	[OPT_ALL] = { "all", 0, NULL,
		"list: also what the GPU lacks; diff: every row; else: in passes" },
	[OPT_SUMMARY] = { "summary", 0, NULL,
		"totals, instead of a row for each interval" },
	[OPT_BY] = { "by", 0, "WHAT",
		"totals for each marker, process, context or kernel" },
	[OPT_DETAILS] = { "details", 0, NULL,
		"each interval's context, reason and clocks; all about a metric" },
	[OPT_TO] = { "to", 0, "FORMAT",
		"perfetto, i915-perf or xe-perf" },
	[OPT_CATALOG] = { "catalog", 0, "FILE",
		"more sets: a catalog, or Intel's or AMD's file; repeatable" },
	[OPT_FORMAT] = { "format", 0, "FORMAT",
		NULL /* the names of the formats that the command can print */ },
	[OPT_RING_SIZE] = { "ring-size", 0, "SIZE",
		"such as 16M (default: a second of samples)" },
	[OPT_OWNER] = { "owner", 0, NULL,
		"claim a GPU that has no driver bound" },
	[OPT_POLLED] = { "polled", 0, NULL,
		"on DG2, read the counters' registers, as on Meteor Lake" },
	[OPT_SOURCE] = { "source", 0, "SOURCE",
		"module, or drm: through the driver (default: whichever can)" },
	[OPT_PER_INSTANCE] = { "per-instance", 0, NULL,
		"on AMD, also each shader engine, CU or L2 slice" },
	[OPT_STAGES] = { "stages", 0, "A,B",
		"on AMD, count only these in SQ: ps, vs, gs, es, hs, ls, cs" },
	[OPT_CU_MASK] = { "cu-mask", 0, "MASK",
		"on AMD, count only these CUs of each engine in SQ" },
	[OPT_FORCE] = { "force", 0, NULL,
		"on AMD, take counters that were left running" },
	[OPT_SYSINFO] = { "sysinfo", 0, "FILE",
		"rocprofiler's sysinfo or agent_info file, if it is not found" },
	[OPT_INPUT] = { "input", 'i', "FILE",
		"rocprofiler's input file: each pmc line is a pass" },
	[OPT_ROTATE] = { "rotate", 0, "TIME",
		"passes take turns of this length, and COMMAND runs once" },
	[OPT_CHIP] = { "chip", 0, "CHIP",
		"such as gfx90a or tglgt2, in place of a GPU" },
	[OPT_FAIL_ABOVE] = { "fail-above", 0, "M=5%",
		"exit with 1 if M rose by over 5% of its old value; repeatable" },
	[OPT_FAIL_BELOW] = { "fail-below", 0, "M=5%",
		"likewise if M fell. With a unit, as in M=2ms, both limit M itself" },
	[OPT_LISTEN] = { "listen", 0, "PORT",
		"serve HTTP there, on loopback; or on ADDRESS:PORT" },
	[OPT_INTERVAL] = { "interval", 'I', "TIME",
		"give new figures this often (monitor's default: 10s)" },
	[OPT_DUTY] = { "duty", 0, "SHARE",
		"count for only this much of each interval, such as 50%" },
	[OPT_CLIENTS] = { "clients", 0, "WHAT",
		"engine time and memory for each process name, or each cgroup" },
	[OPT_TRAFFIC] = { "traffic", 0, NULL,
		"also count the bytes that the GPU reads and writes" },
	[OPT_HELP] = { "help", 'h', NULL,
		"show this" },
	[OPT_KERNEL] = { "kernel", 0, "PATTERN",
		"of rocprofiler's results, only the kernels whose name has this" },
	[OPT_REPEAT] = { "repeat", 'r', "N",
		"run COMMAND N times, for the mean and the spread" },
	[OPT_RUN] = { "run", 0, "N",
		"of a file that holds several runs, only this one" },
	[OPT_WORK] = { "work", 0, "METRIC",
		"what counts units of work (default: shader threads or waves)" },
	[OPT_FROM] = { "from", 0, "TIME",
		"leave out the recording before this time, such as 1.5s" },
	[OPT_UNTIL] = { "until", 0, "TIME",
		"leave out the recording after this time" },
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

/* Returns 0 unless @text is a number followed by one of @units, and lies between 1 and @max. */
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

static bool is_zero_time(const char *text)
{
	const struct unit *unit = time_units;
	char *suffix;

	if (strtod(text, &suffix) != 0 || suffix == text)
		return false;
	while (unit->suffix && strcasecmp(suffix + strspn(suffix, " "), unit->suffix) != 0)
		unit++;
	return unit->suffix || !*suffix;
}

static const struct printer *parse_format(const struct command *command, const char *text)
{
	const struct printer *printer = find_printer(text, command->prints);
	char names[NAME_SIZE];

	if (!printer)
		bad_usage(command, "the formats are %s, not \"%s\"",
			  name_printers(command->prints, " and ", names), text);
	return printer;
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
	if (!strcasecmp(text, "kernel"))
		return 0;
	if (strcasecmp(text, "context") != 0 && strcasecmp(text, "process") != 0)
		bad_usage(command, "--by takes context, marker, process or kernel, not \"%s\"",
			  text);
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

static size_t parse_count(const struct command *command, const char *text, long max)
{
	char *end;
	long count = strtol(text, &end, 10);

	if (*end || count < 1 || count > max)
		bad_usage(command, "\"%s\" is not a number from 1 to %ld", text, max);
	return count;
}

/* A bare number is refused: with its "%" forgotten, a limit would let every change pass. */
static void add_limit(const struct command *command, struct options *options, char *text,
		      bool is_drop)
{
	char *number = strrchr(text, '='), *end = number;
	double amount = number ? strtod(number + 1, &end) : 0;
	const char *unit = number ? end + strspn(end, " ") : "";

	if (number == text || !*unit || end == number + 1 || !(amount >= 0) ||
	    (strcmp(unit, "%") != 0 && !isalpha((unsigned char)*unit)))
		bad_usage(command,
			  "\"%s\" is not a limit such as GpuTime=5%% for a change, or GpuTime=100ms or PsThreads=5000%s for a value",
			  text, OWN_UNIT);
	*number = '\0';
	options->limits[options->limit_count++] =
		(struct limit){ text, amount, *unit == '%' ? NULL : unit, is_drop };
}

static double parse_duty(const struct command *command, const char *text)
{
	char *end;
	double percent = strtod(text, &end);

	if (!(percent > 0 && percent <= 100) || strcmp(end + strspn(end, " "), "%") != 0)
		bad_usage(command, "\"%s\" is not a share above 0%% and up to 100%%", text);
	return percent / 100;
}

static void set_clients_by(const struct command *command, struct options *options, const char *text)
{
	if (!strcasecmp(text, "process"))
		options->clients_by = CLIENTS_BY_PROCESS;
	else if (!strcasecmp(text, "cgroup"))
		options->clients_by = CLIENTS_BY_CGROUP;
	else
		bad_usage(command, "--clients takes process or cgroup, not \"%s\"", text);
}

static void set_mode(const struct command *command, struct options *options,
		     enum gputally_mode mode)
{
	if (options->mode && options->mode != mode)
		bad_usage(command, "give --owner or --polled, not both");
	options->mode = mode;
}

static void add_device(const struct command *command, struct options *options, const char *spec)
{
	bool is_all = !strcasecmp(spec, "all");

	if (is_all && command->gpus == ONE_GPU)
		bad_usage(command, "%s is for one GPU, not for -d all", command->name);
	if (options->device && strcmp(options->device, spec) != 0 && command->gpus != ANY_GPUS)
		warnx("%s takes one -d, so \"-d %s\" is ignored", command->name, options->device);
	options->all_gpus |= is_all;
	options->device = is_all ? NULL : spec;
	if (!is_all)
		options->devices[options->device_count++] = spec;
}

void apply_option(const struct command *command, struct options *options, enum option_id id,
		  char *argument)
{
	switch (id) {
	case OPT_DEVICE:
		add_device(command, options, argument);
		break;
	case OPT_SET:
		options->set = argument;
		break;
	case OPT_METRICS:
		add_metric_list(command, options, argument);
		break;
	case OPT_PERIOD:
		options->period_ns = parse_time(command, argument);
		break;
	case OPT_TIME:
		options->duration_ns = parse_time(command, argument);
		break;
	case OPT_OUTPUT:
		options->output = argument;
		break;
	case OPT_ALL:
		options->all = true;
		break;
	case OPT_SUMMARY:
		options->summary = true;
		break;
	case OPT_CATALOG:
		options->catalogs[options->catalog_count++] = argument;
		note_input(argument);
		break;
	case OPT_FORMAT:
		options->printer = parse_format(command, argument);
		break;
	case OPT_RING_SIZE:
		options->ring_size = parse_quantity(argument, size_units, 256 << 20);
		if (!options->ring_size)
			bad_usage(command, "\"%s\" is not a size up to 256M", argument);
		break;
	case OPT_OWNER:
		set_mode(command, options, GPUTALLY_MODE_OWNER);
		break;
	case OPT_POLLED:
		set_mode(command, options, GPUTALLY_MODE_POLLED);
		break;
	case OPT_SOURCE:
		options->source = parse_source(command, argument);
		break;
	case OPT_BY:
		options->calc_flags = (options->calc_flags & ~CALC_GROUPS) |
				      parse_grouping(command, argument);
		options->by_kernel = !strcasecmp(argument, "kernel");
		options->by_process = !strcasecmp(argument, "process");
		options->summary = true;
		break;
	case OPT_DETAILS:
		options->calc_flags |= GPUTALLY_CALC_DETAILS;
		break;
	case OPT_KERNEL:
		options->kernel = argument;
		break;
	case OPT_SYSINFO:
		options->sysinfo = argument;
		break;
	case OPT_TO:
		options->export_to = argument;
		break;
	case OPT_INPUT:
		options->input = argument;
		note_input(argument);
		break;
	case OPT_ROTATE:
		options->turn_ns = parse_time(command, argument);
		break;
	case OPT_CHIP:
		options->chip = argument;
		break;
	case OPT_FAIL_ABOVE:
	case OPT_FAIL_BELOW:
		add_limit(command, options, argument, id == OPT_FAIL_BELOW);
		break;
	case OPT_PER_INSTANCE:
		options->calc_flags |= GPUTALLY_CALC_PER_INSTANCE;
		break;
	case OPT_STAGES:
		options->stages |= parse_stages(command, argument);
		break;
	case OPT_CU_MASK:
		options->cu_mask = parse_cu_mask(command, argument);
		break;
	case OPT_FORCE:
		options->stream_flags |= GPUTALLY_STREAM_FORCE;
		break;
	case OPT_REPEAT:
		options->repeats = parse_count(command, argument, MAX_REPEATS);
		break;
	case OPT_RUN:
		options->run = parse_count(command, argument, INT32_MAX);
		break;
	case OPT_WORK:
		options->work = argument;
		break;
	case OPT_LISTEN:
		options->listen = argument;
		break;
	case OPT_INTERVAL:
		options->interval_ns = parse_time(command, argument);
		break;
	case OPT_DUTY:
		options->duty = parse_duty(command, argument);
		break;
	case OPT_CLIENTS:
		set_clients_by(command, options, argument);
		break;
	case OPT_TRAFFIC:
		options->with_traffic = true;
		break;
	case OPT_FROM:
		options->from_ns = is_zero_time(argument) ? 0 : parse_time(command, argument);
		break;
	case OPT_UNTIL:
		options->until_ns = parse_time(command, argument);
		break;
	case OPT_HELP:
	case OPT_COUNT:
		break;
	}
}

void check_combination(const struct command *command, const struct options *options)
{
	if (options->source == &drm_source && (options->mode || options->ring_size))
		bad_usage(command, "--owner, --polled and --ring-size are for the module alone");
	if (!options->printer->has_groups &&
	    ((options->calc_flags & CALC_GROUPS) || options->by_kernel))
		bad_usage(command, "--by is not for the format %s", options->printer->name);
	if (options->by_kernel && command->max_operands < 0 &&
	    (!options->operands[0] || options->repeats || options->turn_ns))
		bad_usage(command,
			  "--by kernel needs a ROCm program as COMMAND, and does not go with -r or --rotate");
	if (options->repeats && (!options->operands[0] || options->turn_ns))
		bad_usage(command, "-r needs a COMMAND to repeat, and does not go with --rotate");
	if (options->repeats > 1 && (options->calc_flags & GPUTALLY_CALC_BY_CONTEXT))
		bad_usage(command, "%s have other ids in each run: use --by marker with -r",
			  options->by_process ? "processes" : "contexts");
	if (options->interval_ns && (options->summary || options->repeats || options->turn_ns ||
				     (options->calc_flags & GPUTALLY_CALC_DETAILS)))
		bad_usage(command,
			  "-I does not go with --summary, --by, --details, -r or --rotate");
	if (options->interval_ns && !options->printer->interval)
		bad_usage(command, "-I is not for the format %s", options->printer->name);
	if (options->until_ns && options->until_ns <= options->from_ns)
		bad_usage(command, "--until must be later than --from");
	if (options->repeats > 1 && !options->printer->averaged_runs)
		bad_usage(command, "-r is not for the format %s", options->printer->name);
	if (options->input && options->metrics)
		bad_usage(command, "give -m or --input, not both");
	if (options->chip && options->device)
		bad_usage(command, "give -d or --chip, not both");
	if (options->summary && (options->calc_flags & GPUTALLY_CALC_DETAILS))
		bad_usage(command, "--details is for intervals, not for totals");
}
