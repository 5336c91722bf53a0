/* SPDX-License-Identifier: MIT */
/* A register-level model of the performance counters of AMD GPUs from gfx8 to gfx12. */
#ifndef MODEL_H
#define MODEL_H

#include "chip.h"

#define GRBM_GFX_INDEX		0xc200
#define   BROADCAST		(BY_SE | BY_SH | BY_INSTANCE)
#define CP_PERFMON_CNTL		0xd808
#define UCONFIG_START		0xc000
#define ONE_DWORD_NOP		0xffff1000

/* Bits of SQ_PERFCOUNTER_CTRL */
enum { PIXEL_STAGE = 0, COMPUTE_STAGE = 6 };

/* The registers that are not a block's, whatever their offset is on this generation. */
enum register_id {
	INDEX, PERFMON_CONTROL, CLOCK_CONTROL,
	SQ_CONTROL, SQ_CONTROL2, SQ_CU_MASK, SQG_CONTROL, SQG_CONTROL2,
	LAST_CONTROL = SQG_CONTROL2,
	SQG_EVENTS,

	/* Each fuse is followed by its twin, which the video BIOS or the driver sets. */
	CORE_FUSE, CORE_USER, BACKEND_FUSE, BACKEND_USER, SLICE_FUSE, SLICE_USER,
	ARRAY_FUSE, ARRAY_USER,

	FUNCTION_ID, ADDRESS_CONFIG,
	STATUS, STATUS2, STATUS_SE0, STATUS_SE1, STATUS_SE2, STATUS_SE3,
	REGISTER_IDS
};

/*
 * Each kind of amdgpu's rings has a counting window. The work of the command "run" is on both.
 * KFD_WINDOW is that of the one queue of KFD's that is running.
 */
enum window {
	COMPUTE_WINDOW = BIT(0), GRAPHICS_WINDOW = BIT(1), BOTH_WINDOWS = 3, KFD_WINDOW = BIT(2)
};

enum perfmon_state { RESET, COUNTING, STOPPED };

/*
 * Who accesses a register: a profiler, through the CPU or a packet; or else a test or amdgpu,
 * which may do anything and leave no trace in the counts.
 */
enum agent { CPU, PACKET, TRUSTED };

struct place {
	unsigned int se, sh, instance;
};

struct counter {
	uint32_t select;
	uint64_t live, latched;
};

/* An instance of a block, present or fused off. */
struct unit {
	struct place place;
	struct counter counter[MAX_SLOTS];
};

/* All instances of a block. */
struct bank {
	const struct block *block;
	uint32_t dimensions;
	unsigned int slots, count;
	struct unit *units;
};

/* Some of a block's work: each instance does @amount, and @step times the number of its place. */
struct work {
	struct bank *bank;
	unsigned int event;
	uint64_t amount, step;
	bool on_one_unit;	/* only the first instance does it */
};

/* One graphics die. The first also stands for the package: the PCI function and the memory. */
struct gpu {
	struct device device;
	const struct chip *chip;
	struct gpu *package;			/* the first die */
	struct gpu *next_die;			/* or NULL; dies that are fused off are left out */
	unsigned int die;			/* its place in the package */
	struct soc *soc;
	uint32_t regs[REGISTER_IDS][MAX_ENGINES][MAX_ARRAYS];
	struct bank banks[MAX_BLOCKS + 1];	/* until one has no block */
	unsigned int instance_limit;		/* of the index, over all blocks */

	enum perfmon_state state;
	unsigned int early_latches;		/* still to come since the start */
	unsigned int open_windows;		/* of enum window */
	enum window present_window;		/* that of the work which is running */
	uint64_t clocks;
	bool free_running;
	uint64_t host_ns;			/* when the clock last followed the host's */

	struct memory_word {
		uint64_t address;
		uint32_t value;
	} *memory;
	size_t memory_words;
	unsigned int user_vmid;			/* while a buffer that amdgpu submitted runs */
	uint64_t compute_shader, pixel_shader;	/* their addresses */

	uint64_t driver_accesses, driver_index_writes;
	bool driver_has_index, cpu_has_index;	/* has turned it away from broadcast */

	uint64_t index_writes, harvested_reads, latches;
	uint64_t closed_dispatches;		/* on KFD's queues, with the window closed */
	uint64_t borrowed_at, longest_borrow;	/* of the index, in accesses */

	/* What no source settles */
	bool cpu_start, force_works, window_lasts, l2_needs_window;

	/* Faults */
	bool gfxoff, stable_pstate;
	uint64_t firmware_moves;
	bool index_is_firmwares;
};

#undef violation
#define violation(gpu, ...)	device_violation(&(gpu)->package->device, __VA_ARGS__)

#define for_each_die(pos, gpu) \
	for (__auto_type pos = (gpu)->package; pos; (pos) = (pos)->next_die)

/* An unbanked register */
#define REG(gpu, id)	((gpu)->regs[id][0][0])

#define for_each_bank(pos, gpu) \
	for (__auto_type pos = (gpu)->banks; (pos)->block; (pos)++)
#define for_each_unit(pos, bank) \
	for (__auto_type pos = (bank)->units; (pos) < (bank)->units + (bank)->count; (pos)++)

static inline bool is_gfx(const struct gpu *gpu, unsigned int generations)
{
	return gpu->chip->generation & generations;
}

static inline bool is_broadcast(uint32_t index)
{
	return (index & BROADCAST) == BROADCAST;
}

static inline bool is_counter_space(uint32_t offset)
{
	return offset >= 0xd000 && offset < 0xe000;
}

static inline uint64_t pair(const uint32_t *dwords)
{
	return dwords[0] | (uint64_t)dwords[1] << 32;
}

/* topology.c */
void topology_init(struct gpu *gpu);
uint32_t topology_dimensions(const struct gpu *gpu, enum scope scope);
uint32_t topology_cores(const struct gpu *gpu, struct place place);
bool topology_has(const struct gpu *gpu, enum scope scope, struct place place);

/* index.c */
void index_write(struct gpu *gpu, enum agent agent, uint32_t value);
void index_write_for_driver(struct gpu *gpu, uint32_t value);
bool index_reaches(const struct gpu *gpu, uint32_t dimensions, struct place place);
struct place index_place(const struct gpu *gpu, uint32_t dimensions);
bool index_check_read(struct gpu *gpu, enum agent agent, uint32_t offset, uint32_t dimensions);
struct unit *index_find_unit(struct gpu *gpu, enum agent agent, struct bank *bank);
void index_let_firmware_in(struct gpu *gpu, struct bank *bank);

/* registers.c */
void registers_init(struct gpu *gpu);
bool registers_have(struct gpu *gpu, uint32_t offset);
uint32_t registers_read(struct gpu *gpu, enum agent agent, uint32_t offset);
void registers_write(struct gpu *gpu, enum agent agent, uint32_t offset, uint32_t value);
void registers_write_for_driver(struct gpu *gpu, uint32_t offset, uint32_t value);
void registers_reset(struct gpu *gpu);
void registers_print(struct gpu *gpu, FILE *out);

/* slots.c */
bool slots_read(struct gpu *gpu, enum agent agent, uint32_t offset, uint32_t *value);
bool slots_write(struct gpu *gpu, enum agent agent, uint32_t offset, uint32_t value);
bool slots_have(struct gpu *gpu, uint32_t offset);
bool slots_have_select(struct gpu *gpu, uint32_t offset);
void slots_print(struct gpu *gpu, FILE *out);

/* perfmon.c */
uint32_t perfmon_mandatory_bits(const struct gpu *gpu, const struct block *block);
void perfmon_control(struct gpu *gpu, enum agent agent, uint32_t value);
void perfmon_add(struct gpu *gpu, const struct work *work, unsigned int stage);
void perfmon_add_clocks(struct gpu *gpu, uint64_t clocks);
void perfmon_follow_host(struct gpu *gpu);
void perfmon_preset(struct gpu *gpu, uint64_t value);
void perfmon_reset(struct gpu *gpu);

/* packets.c */
void packets_execute(struct gpu *gpu, bool graphics, const uint32_t *dwords, size_t count);
void packets_execute_in_present_window(struct gpu *gpu, bool graphics, const uint32_t *dwords,
				       size_t count);

/* memory.c */
uint32_t memory_read(struct gpu *gpu, uint64_t address);
void memory_write(struct gpu *gpu, uint64_t address, uint32_t value);

/* work.c */
struct bank *work_find_bank(struct gpu *gpu, struct words *words, const char *name);
void work_run(struct gpu *gpu, struct words *words, uint64_t times, uint64_t stage);
bool work_run_shader(struct gpu *gpu, uint64_t address, uint64_t times, unsigned int stage);

/* shader.c */
bool shader_is_code(struct gpu *gpu, uint64_t address);
bool shader_run_code(struct gpu *gpu, uint64_t address, uint64_t waves);

/* control.c */
void amd_command(struct device *device, const char *command, struct words *words, FILE *out);

#endif
