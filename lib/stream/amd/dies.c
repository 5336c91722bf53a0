// SPDX-License-Identifier: MIT
/*
 * GPUs with several graphics dies, each of which has a whole set of counters.
 *
 * Packets reach only the die of their ring, and a client of amdgpu cannot choose its ring. But
 * amdgpu's file amdgpu_regs2, in debugfs, reaches every register of every die, and sets that die's
 * GRBM_GFX_INDEX under amdgpu's own lock. The jobs of packets.c only write and copy registers, so
 * here the CPU carries out each job through that file, for one die after the other.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "amd_topology.h"
#include "counters.h"

#define DEBUGFS		"/sys/kernel/debug/dri"
#define GC_INSTANCES	"ip_discovery/die/0/GC"

/* The core's registers lie in two segments. Our offsets are those of a GPU with a single die. */
static const uint32_t usual_segments[] = { 0x2000, 0xa000 };

/* The state of an open amdgpu_regs2. The kernel has it in amdgpu_umr.h, which is not installed. */
struct regs2_state {
	uint32_t use_srbm, use_grbm, pg_lock;
	uint32_t engine, array, instance;	/* each may be ALL */
	uint32_t srbm[4];
	uint32_t die;				/* counted without the harvested dies */
};

#define ALL			UINT32_MAX
#define REGS2_SET_STATE_V2	_IOWR(0x20, 1, struct regs2_state)

struct amd_dies {
	int fd;
	uint32_t segments[AMD_MAX_DIES][ARRAY_SIZE(usual_segments)];
	uint32_t saved[AMD_MAX_DIES][AMD_MAX_SETTINGS];	/* as in struct amd_setting */
	bool revived[AMD_MAX_DIES];			/* as in struct amd_counters */
	struct amd_counters one;	/* as if the die at hand were the whole GPU */
};

static int set_state(const struct amd_dies *dies, struct regs2_state *state)
{
	return ioctl(dies->fd, REGS2_SET_STATE_V2, state) ? -errno : 0;
}

/* From now on, amdgpu sets the die's index to @index for the length of each access. */
static int choose(const struct amd_dies *dies, uint32_t die, uint32_t index)
{
	struct regs2_state state = {
		.use_grbm = true,
		.engine = index & SE_BROADCAST_WRITES ? ALL : amd_engine_of(index) & 0xff,
		.array = index & SH_BROADCAST_WRITES ? ALL : amd_array_of(index),
		.instance = index & INSTANCE_BROADCAST_WRITES ? ALL : amd_number_of(index),
		.die = die,
	};

	return set_state(dies, &state);
}

static int transfer(const struct amd_dies *dies, uint32_t die, uint32_t offset, uint32_t *value,
		    bool writes)
{
	size_t segment = offset >= usual_segments[1];
	off_t position = (off_t)sizeof(*value) *
			 (offset - usual_segments[segment] + dies->segments[die][segment]);
	ssize_t size = writes ? pwrite(dies->fd, value, sizeof(*value), position) :
				pread(dies->fd, value, sizeof(*value), position);

	return size == sizeof(*value) ? 0 : size < 0 ? -errno : -EIO;
}

/* The GPU's clock is left out, so the time of a sample is known only from the CPU's. */
static int carry_out(const struct amd_dies *dies, uint32_t die, const struct commands *commands)
{
	uint32_t *packet = commands->dwords, *end = packet + commands->count;
	char *readings = dies->one.client.memory;
	struct regs2_state without_index = { .die = die };
	int ret = set_state(dies, &without_index);

	for (; !ret && packet < end; packet += PACKET3_LENGTH(*packet) + 1) {
		uint32_t offset = packet[1] + PACKET3_SET_UCONFIG_REG_START;
		bool is_copy = PACKET3_OPCODE(*packet) == PACKET3_COPY_DATA;

		if (is_copy && (packet[1] & COPY_SOURCE) != FROM_GPU_CLOCK)
			ret = transfer(dies, die, packet[2],
				       (void *)(readings + (packet[4] - CLIENT_ADDRESS)), false);
		else if (!is_copy && offset == GRBM_GFX_INDEX)
			ret = choose(dies, die, packet[2]);
		else if (!is_copy)
			ret = transfer(dies, die, offset, &packet[2], true);
	}
	return ret;
}

static int run_step(struct amd_dies *dies, uint32_t die, enum amd_step step)
{
	struct commands commands = tally_amd_packets(&dies->one, step);

	return commands.count > commands.capacity ? -E2BIG : carry_out(dies, die, &commands);
}

/* No other profiler is known to start these counters from the CPU, so check that it works. */
static int check_clock(struct amd_dies *dies, uint32_t die)
{
	const struct amd_readings *readings = dies->one.client.memory;
	ssize_t position = tally_amd_clock_position(&dies->one.gpu);
	uint64_t before;
	int ret;

	if (position < 0)
		return 0;
	before = readings->values[position];
	ret = run_step(dies, die, AMD_SAMPLE);
	return ret ?: readings->values[position] == before ? -EIO : 0;
}

static bool is_counting(const struct amd_readings *readings)
{
	return (readings->control & PERFMON_STATE) == PERFMON_STATE_COUNT;
}

static bool is_streaming(const struct amd_readings *readings)
{
	return (readings->control & SPM_PERFMON_STATE) == SPM_PERFMON_STATE_COUNT;
}

/*
 * The state of one die stands for all. A survey must hear of any die that is in use, and the
 * other steps of any that has stopped counting our events.
 */
static void merge_state(const struct amd_counters *counters, uint32_t die, enum amd_step step)
{
	const struct amd_readings *own = counters->dies->one.client.memory;
	struct amd_readings *all = counters->client.memory;
	bool is_news = step == AMD_SURVEY ? is_counting(own) || is_streaming(own) :
		       !is_counting(own) || !tally_counters_have_witness(&counters->dies->one);

	if (!die || is_news) {
		all->control = own->control;
		all->witness = own->witness;
	}
}

/* In a report, each event has its values of the first die, then those of the second, and so on. */
static void merge_values(const struct amd_counters *counters, uint32_t die)
{
	const struct amd_readings *own = counters->dies->one.client.memory;
	struct amd_readings *all = counters->client.memory;
	const struct amd_gpu *gpu = &counters->gpu;
	const uint64_t *from = own->values;
	uint64_t *to = all->values;

	for (size_t i = 0; i < gpu->events.count; i++) {
		for (uint32_t other = 0; other <= gpu->other_die_count; other++) {
			size_t count = tally_amd_values_on_die(gpu, &gpu->events.list[i], other);

			if (other == die) {
				memcpy(to, from, count * sizeof(*to));
				from += count;
			}
			to += count;
		}
	}
}

/* Makes dies->one describe this die. Settings are read back from a unit that the die has. */
static void turn_to(const struct amd_counters *counters, uint32_t die)
{
	struct amd_counters *one = &counters->dies->one;

	one->gpu = counters->gpu;
	one->gpu.topology = *tally_amd_die(&counters->gpu, die);
	one->gpu.other_die_count = 0;
	tally_amd_list_settings(one);
}

/* Does @step on every die, and leaves the readings where the packets of a single die would. */
int tally_dies_run(struct amd_counters *counters, enum amd_step step)
{
	struct amd_dies *dies = counters->dies;
	const struct amd_readings *own = dies->one.client.memory;
	int ret = 0;

	for (uint32_t die = 0; !ret && die <= counters->gpu.other_die_count; die++) {
		turn_to(counters, die);
		ret = run_step(dies, die, step);
		merge_state(counters, die, step);
		dies->revived[die] = step == AMD_SAMPLE && !is_counting(own);
		if (step == AMD_START) {
			memcpy(dies->saved[die], own->settings, sizeof(own->settings));
			ret = ret ?: check_clock(dies, die);
		}
		merge_values(counters, die);
	}
	return ret;
}

/* A die that was reset, or that another profiler has taken, is left alone. The others are not. */
void tally_dies_stop(struct amd_counters *counters)
{
	struct amd_dies *dies = counters->dies;

	for (uint32_t die = 0; die <= counters->gpu.other_die_count; die++) {
		turn_to(counters, die);
		for (size_t i = 0; i < dies->one.setting_count; i++)
			dies->one.settings[i].saved = dies->saved[die][i];
		if (run_step(dies, die, AMD_VERIFY))
			continue;
		if (tally_counters_have_witness(&dies->one))
			run_step(dies, die, AMD_STOP);
		else if (dies->revived[die])
			run_step(dies, die, AMD_HALT);
	}
}

static int read_fuse(const struct amd_dies *dies, uint32_t die, uint32_t index,
		     const struct amd_fuse *fuse, uint32_t *off)
{
	uint32_t factory = 0, user = 0;
	int ret = choose(dies, die, index) ?: transfer(dies, die, fuse->factory, &factory, false) ?:
		  transfer(dies, die, fuse->user, &user, false);

	*off = amd_units_off(fuse, factory | user);
	return ret;
}

/* amdgpu tells of the first die only, and each die has lost other compute units. */
static int read_units(const struct amd_counters *counters, uint32_t die,
		      struct gputally_amd_topology *topology)
{
	const struct amd_fuses *fuses = &counters->gpu.generation->fuses;
	uint32_t off;
	int ret = read_fuse(counters->dies, die, INDEX_BROADCAST, &fuses->l2_slices, &off);

	topology->l2_mask &= ~(uint64_t)off;
	for (uint32_t engine = 0; !ret && engine < topology->engines; engine++) {
		ret = read_fuse(counters->dies, die,
				GPUTALLY_AMD_INSTANCE(engine, 0, 0) | INSTANCE_BROADCAST_WRITES,
				&fuses->cus, &off);
		topology->cu_masks[engine][0] &= ~off;
	}
	return ret ?: topology->l2_mask && amd_cu_count(topology) ? 0 : -EIO;
}

/* Reads up to @count numbers from a file about an instance of the core. Returns how many. */
static size_t read_numbers(const struct gputally_device *device, uint32_t instance,
			   const char *name, uint32_t *numbers, size_t count)
{
	char path[PATH_MAX], line[32];
	size_t found = 0;
	FILE *file;

	snprintf(path, sizeof(path), "%s/device/" GC_INSTANCES "/%u/%s", device->sysfs, instance,
		 name);
	file = fopen(path, "re");
	while (file && found < count && fgets(line, sizeof(line), file))
		numbers[found++] = strtoul(line, NULL, 16);
	if (file)
		fclose(file);
	return found;
}

/* Returns the number of dies that are not harvested. */
static uint32_t find_dies(struct amd_dies *dies, const struct gputally_device *device)
{
	uint32_t count = 0, is_harvested;

	for (uint32_t instance = 0; instance < AMD_MAX_DIES; instance++)
		count += read_numbers(device, instance, "harvest", &is_harvested, 1) &&
			 !is_harvested &&
			 read_numbers(device, instance, "base_addr", dies->segments[count],
				      ARRAY_SIZE(usual_segments)) == ARRAY_SIZE(usual_segments);
	return count;
}

static int open_registers(struct amd_dies *dies, const struct gputally_device *device,
			  const char *chip, struct gputally_error *error)
{
	char card[PATH_MAX], path[PATH_MAX];

	if (!tally_find_in_sysfs(device, "drm/card*", card))
		return tally_fail(error, ENODEV, "the GPU is no longer bound to amdgpu");
	snprintf(path, sizeof(path), DEBUGFS "/%.10s/amdgpu_regs2",
		 basename(card) + strlen("card"));
	dies->fd = open(path, O_RDWR | O_CLOEXEC);
	if (dies->fd >= 0)
		return 0;
	return tally_fail_errno(error,
				"a %s is read through %s, which needs root, a mounted debugfs, and a kernel that is not locked down",
				chip, path);
}

static int describe_dies(struct amd_counters *counters, const struct gputally_device *device,
			 struct gputally_error *error)
{
	struct gputally_amd_topology whole = counters->gpu.topology;
	uint32_t count = find_dies(counters->dies, device);
	struct drm_amdgpu_info_device info = {};
	struct amd_gpu *gpu = &counters->gpu;
	int ret = tally_amdgpu_device_info(device, &info, error);

	if (ret)
		return ret;
	if (!count || info.num_cu_per_sh > counters->chip->cus)
		return tally_fail(error, ENOTSUP,
				  "amdgpu reports %u dies with %u compute units in an engine, which a %s cannot have",
				  count, info.num_cu_per_sh, gpu->chip);
	for (uint32_t engine = 0; engine < whole.engines; engine++)
		whole.cu_masks[engine][0] = amd_low_bits(info.num_cu_per_sh);

	gpu->other_die_count = count - 1;
	for (uint32_t die = 0; die < count; die++) {
		struct gputally_amd_topology *topology = die ? &gpu->other_dies[die - 1] :
							       &gpu->topology;

		*topology = whole;
		errno = -read_units(counters, die, topology);
		if (errno)
			return tally_fail_errno(error, "reading the fuses of die %u", die);
	}
	return 0;
}

/* Finds the units of every die. counters->gpu must have the topology that amdgpu reports. */
int tally_dies_open(struct amd_counters *counters, const struct gputally_device *device,
		    struct gputally_error *error)
{
	struct amd_dies *dies = calloc(1, sizeof(*dies) + AMD_BUFFER_SIZE);

	if (!dies)
		return tally_no_memory(error);
	counters->dies = dies;
	dies->fd = -1;
	dies->one.client.memory = dies + 1;
	return open_registers(dies, device, counters->gpu.chip, error) ?:
	       describe_dies(counters, device, error);
}

void tally_dies_close(struct amd_counters *counters)
{
	if (counters->dies && counters->dies->fd >= 0)
		close(counters->dies->fd);
	free(counters->dies);
	counters->dies = NULL;
}
