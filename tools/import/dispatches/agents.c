// SPDX-License-Identifier: MIT
/*
 * Which GPU the counters are of. rocprofv3 lists its agents, in agent_info.csv or inside its
 * JSON and databases. Omniperf and rocprof-compute describe one GPU in sysinfo.csv.
 */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "amd_generation_table.h"
#include "readers.h"

#define MAX_COUNT	4096
#define MAX_FACT	100000
#define MAX_AGENTS	65536
#define AGENT_TYPE_GPU	"2"	/* in JSON */
#define BYTES_PER_CHANNEL_CYCLE	32

#define UNLIKE_GPUS \
	"the dispatches ran on unlike GPUs, a %s of %.0f compute units (%s) and a %s of %.0f (%s): choose one with -d NUMBER, or name fewer files"

enum { CHIP = GPU_FACTS, TYPE };

/* The present name of each column, then its name in the first layout. */
static const struct column_role sysinfo_columns[] = {
	{ "gpu_arch", CHIP }, { "gpu_soc", CHIP },
	{ "se_per_gpu", ENGINES }, { "numSE", ENGINES },
	{ "cu_per_gpu", CUS }, { "numCU", CUS },
	{ "simd_per_cu", SIMDS_PER_CU }, { "numSIMD", SIMDS_PER_CU },
	{ "total_l2_chan", L2_SLICES }, { "L2Banks", L2_SLICES },
	{ "max_sclk", CLOCK_MHZ }, { "sclk", CLOCK_MHZ },
	{ "wave_size", WAVE_SIZE },
	{ "num_xcd", DIES },
	{ "lds_banks_per_cu", LDS_BANKS },
	{ "sa_per_se", ARRAYS_PER_SE },
	{ "hbm_bw", MEMORY_GB_PER_S },
	{ "max_mclk", MEMORY_MHZ },
	{ "num_hbm_channels", MEMORY_CHANNELS },
	{ "gpu_chip_id", PCI_DEVICE },
	{}
};

static const struct column_role agent_keys[] = {
	{ "Name", CHIP }, { "Agent_Type", TYPE }, { "type", TYPE },
	{ "Node_Id", NODE }, { "Logical_Node_Id", LOGICAL_NODE },
	{ "Num_Shader_Banks", ENGINES }, { "Simd_Arrays_Per_Engine", ARRAYS_PER_SE },
	{ "Cu_Count", CUS }, { "Simd_Per_Cu", SIMDS_PER_CU }, { "Wave_Front_Size", WAVE_SIZE },
	{ "Num_Xcc", DIES }, { "Max_Engine_Clk_Fcompute", CLOCK_MHZ }, { "Device_Id", PCI_DEVICE },
	{}
};

static const struct column_role agent_header[] = { { "Agent_Type" }, { "Cu_Count" }, {} };
static const struct column_role sysinfo_header[] = { { "gpu_arch" }, { "gpu_soc" }, {} };

/* AMD's published peaks, for files that do not give one. An MI200's is for one of its two dies. */
static const struct {
	const char *chip;
	unsigned int pci_device, dies;	/* 0 for any device; fewer dies are a partition */
	double gb_per_s;
} memory_peaks[] = {
	{ "gfx908", 0, 1, 1228.8 },	/* MI100 */
	{ "gfx90a", 0, 1, 1638.4 },	/* MI210, MI250 and MI250X */
	{ "gfx942", 0x74a0, 6, 5324.8 },	/* MI300A */
	{ "gfx942", 0x74a1, 8, 5324.8 },	/* MI300X */
	{ "gfx942", 0x74a5, 8, 6000 },	/* MI325X */
	{ "gfx950", 0x75a0, 8, 8000 },	/* MI350X */
	{ "gfx950", 0x75a3, 8, 8000 },	/* MI355X */
};

struct gpu_file {
	struct agents *agents;
	struct agent agent;
};

static double fact_of(const char *text)
{
	struct number number = parse_number(text);

	return number.value > 0 && number.value <= MAX_FACT && !number.is_ambiguous ?
		       (double)number.value : 0;
}

/* A target may be followed by its features, as in gfx90a:sramecc+:xnack-. */
static void set_chip(struct agent *agent, const char *text)
{
	snprintf(agent->chip, sizeof(agent->chip), "%.*s", (int)strcspn(text, ":"), text);
}

static void check_chip(const struct place *place, char *chip)
{
	size_t length = strlen(chip);

	if (length < strlen("gfx900") || length > strlen("gfx1100") ||
	    strncasecmp(chip, "gfx", 3) != 0 ||
	    chip[3 + strspn(chip + 3, "0123456789abcdefABCDEF")])
		fail_in(place, "\"%s\" is not a chip such as gfx90a", chip);
	for (; *chip; chip++)
		*chip = (char)tolower((unsigned char)*chip);
}

void agent_set(struct agent *agent, const char *key, const char *text)
{
	int fact = role_of(agent_keys, key);

	agent->is_numbered = true;
	if (fact == CHIP)
		set_chip(agent, text);
	else if (fact == TYPE)
		agent->is_gpu = !strcasecmp(text, "GPU") || !strcmp(text, AGENT_TYPE_GPU);
	else if (fact >= 0)
		agent->facts[fact] = (unsigned int)fact_of(text);
}

void agents_add(struct agents *agents, const struct place *place, struct agent agent)
{
	const struct agent *last = agents->count ? &agents->list[agents->count - 1] : NULL;

	if (!agent.is_gpu)
		return;
	if (agents->count == MAX_AGENTS)
		fail_in(place, "the files describe more than %d GPUs", MAX_AGENTS);
	check_chip(place, agent.chip);
	agent.path = place->path;
	if (last && last->path == agent.path && last->facts[NODE] < agent.facts[NODE])
		agent.ordinal = last->ordinal + 1;
	agents->list = with_room(agents->list, agents->count, sizeof(agent));
	agents->list[agents->count++] = agent;
}

static void ignore_header(const struct sheet *sheet, void *context)
{
}

static void read_agent_row(const struct sheet *sheet, void *context)
{
	struct gpu_file *file = context;
	struct agent agent = {};

	for (size_t i = 0; i < sheet->width; i++)
		agent_set(&agent, sheet->header[i], sheet->cells[i]);
	agents_add(file->agents, &sheet->place, agent);
}

static void read_sysinfo_chip(const struct sheet *sheet, const char *cell, struct agent *gpu)
{
	struct agent named;

	set_chip(&named, cell);
	check_chip(&sheet->place, named.chip);
	if (gpu->is_gpu && strcmp(gpu->chip, named.chip) != 0)
		fail_in(&sheet->place, "it names both %s and %s: keep the row of one GPU",
			gpu->chip, named.chip);
	set_chip(gpu, named.chip);
	gpu->is_gpu = true;
}

static void read_sysinfo_count(const struct sheet *sheet, size_t column, double *count)
{
	const char *name = sheet->header[column], *cell = sheet->cells[column];
	double value = fact_of(cell);

	if (parse_number(cell).kind == NUMBER_GAP)
		return;
	if (value < 1 || value > MAX_COUNT || value != (unsigned int)value)
		fail_in(&sheet->place, "%s is \"%.30s\", not a whole number from 1 to %d", name,
			cell, MAX_COUNT);
	if (*count && *count != value)
		fail_in(&sheet->place, "%s is both %.0f and %s: keep the row of one GPU", name,
			*count, cell);
	*count = value;
}

/* Clocks are often 0 or empty, because the profiler could not ask the driver. */
static void read_sysinfo_row(const struct sheet *sheet, void *context)
{
	struct agent *gpu = &((struct gpu_file *)context)->agent;

	for (size_t i = 0; i < sheet->width; i++) {
		int fact = role_of(sysinfo_columns, sheet->header[i]);

		if (fact == CHIP)
			read_sysinfo_chip(sheet, sheet->cells[i], gpu);
		else if (fact >= SHAPE_FACTS)
			gpu->facts[fact] = fact_of(sheet->cells[i]);
		else if (fact >= 0)
			read_sysinfo_count(sheet, i, &gpu->facts[fact]);
	}
}

bool describes_gpus(const struct input *input)
{
	return has_header(input, agent_header) || has_header(input, sysinfo_header);
}

void read_gpu_file(struct agents *agents, struct input *input)
{
	static const struct sheet_format agent_info = {
		"a list of agents", agent_header, 1, ignore_header, read_agent_row
	};
	static const struct sheet_format sysinfo = {
		"a sysinfo file", sysinfo_columns, 1, ignore_header, read_sysinfo_row
	};
	struct gpu_file file = { agents };
	size_t known = agents->count;

	read_sheet(input, has_header(input, agent_header) ? &agent_info : &sysinfo, &file);
	agents_add(agents, &(struct place){ input->path }, file.agent);
	if (agents->count == known)
		errx(1, "%s names no chip: it needs a row with gpu_arch, or an agent of type GPU",
		     input->path);
}

/*
 * By default, rocprofv3 labels a GPU "Agent N" with its logical node. It can also write "GPU N",
 * which counts only GPUs. Its first versions wrote the node's number alone.
 */
static bool has_label(const struct agent *agent, const char *label)
{
	const char *digits = gpu_number(label);
	double own = !strncasecmp(label, "GPU", 3) ? (double)agent->ordinal :
		     agent->facts[digits == label ? NODE : LOGICAL_NODE];

	return !agent->is_numbered || (*digits && own == strtod(digits, NULL));
}

static bool are_alike(const struct agent *a, const struct agent *b)
{
	for (enum gpu_fact fact = 0; fact < SHAPE_FACTS; fact++)
		if (a->facts[fact] && b->facts[fact] && a->facts[fact] != b->facts[fact])
			return false;
	return !strcmp(a->chip, b->chip);
}

/* A label that fits no agent may stand for any, which does no harm if they are all alike. */
static const struct agent *choose_agent(const struct agents *agents, const struct store *store)
{
	const struct agent *chosen = NULL;

	for (char *const *label = store->gpus.names; *label; label++) {
		bool is_known = false;

		for (size_t i = 0; i < agents->count; i++)
			is_known |= has_label(&agents->list[i], *label);
		for (size_t i = 0; i < agents->count; i++) {
			const struct agent *agent = &agents->list[i];

			if (is_known && !has_label(agent, *label))
				continue;
			if (!chosen)
				chosen = agent;
			else if (!are_alike(chosen, agent))
				errx(1, UNLIKE_GPUS, chosen->chip, chosen->facts[CUS], chosen->path,
				     agent->chip, agent->facts[CUS], agent->path);
		}
	}
	return chosen;
}

static double memory_peak_gb_per_s(const struct agent *gpu)
{
	const double *facts = gpu->facts;

	if (facts[MEMORY_GB_PER_S])
		return facts[MEMORY_GB_PER_S];
	for (size_t i = 0; i < ARRAY_SIZE(memory_peaks); i++)
		if (!strcmp(memory_peaks[i].chip, gpu->chip) &&
		    memory_peaks[i].dies == facts[DIES] &&
		    (!memory_peaks[i].pci_device ||
		     memory_peaks[i].pci_device == facts[PCI_DEVICE]))
			return memory_peaks[i].gb_per_s;
	return facts[MEMORY_MHZ] * facts[MEMORY_CHANNELS] * BYTES_PER_CHANNEL_CYCLE / 1000;
}

/* Adds what the chip's name settles. The rest stays unknown, and makes its metrics n/a. */
static void fill_in(struct agent *gpu)
{
	const struct amd_generation *generation = amd_generation_of(gpu->chip);
	bool has_dies = generation && generation->has_dies;

	/* Without the number, a sum over the dies would pass for one die's count. */
	if (has_dies && !gpu->facts[DIES])
		errx(1, "%s: a %s needs the column %s", gpu->path, gpu->chip,
		     gpu->is_numbered ? "Num_Xcc" : "num_xcd");
	gpu->facts[DIES] = gpu->facts[DIES] ?: 1;
	if (generation && !gpu->facts[ARRAYS_PER_SE])
		gpu->facts[ARRAYS_PER_SE] = generation->arrays_per_engine;
}

static void write_constant(FILE *out, const char *name, double value)
{
	if (value >= 1)
		fprintf(out, "$%s %.0f\n", name, value);
}

static void write_target(FILE *out, struct agent gpu)
{
	const struct amd_generation *generation = amd_generation_of(gpu.chip);
	const double *facts = gpu.facts;

	fill_in(&gpu);
	fprintf(out, "chip %s\n", gpu.chip);
	/* A name ends with one digit each for the minor version and the stepping. */
	if (generation)
		fprintf(out, "family %s\n", generation->family);
	else
		fprintf(out, "family %.*s\n", (int)strlen(gpu.chip) - 2, gpu.chip);
	write_constant(out, "SE_NUM", facts[ENGINES]);
	write_constant(out, "ARRAY_NUM", facts[ENGINES] * facts[ARRAYS_PER_SE]);
	write_constant(out, "CU_NUM", facts[CUS]);
	write_constant(out, "SIMD_NUM", facts[CUS] * facts[SIMDS_PER_CU]);
	write_constant(out, "MAX_WAVE_SIZE", facts[WAVE_SIZE]);
	write_constant(out, "XCC_NUM", facts[DIES]);
	write_constant(out, "L2_NUM", facts[L2_SLICES]);
	write_constant(out, "LDS_BANKS", facts[LDS_BANKS]);
	write_constant(out, "MAX_CLOCK_MHZ", facts[CLOCK_MHZ]);
	write_constant(out, "MEMORY_MB_PER_S", 1000 * memory_peak_gb_per_s(&gpu));
}

struct gputally_target *target_of_dispatches(const struct agents *agents, const struct store *store)
{
	const struct agent *gpu = agents->count ? choose_agent(agents, store) : NULL;
	struct gputally_target *target;
	struct gputally_error error;
	char *text = NULL;
	size_t size;
	FILE *out = must(open_memstream(&text, &size));

	fputs("source rocprofiler\n$QueryMode 1\n", out);
	if (gpu)
		write_target(out, *gpu);
	else
		fputs("chip " UNKNOWN_CHIP "\nfamily " UNKNOWN_CHIP "\n", out);
	if (fclose(out))
		must(NULL);
	if (gputally_target_new(text, &target, &error))
		errx(1, "%s", error.message);
	free(text);
	return target;
}
