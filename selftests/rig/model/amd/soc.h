/* SPDX-License-Identifier: MIT */
/* The state and the parts of the platform: the system on the chip around the counters. */
#ifndef SOC_H
#define SOC_H

#include <string.h>

#include "model.h"

#define VRAM_SIZE	(32U << 20)
#define VRAM_ADDRESS	0xf400000000	/* in the address space of VMID 0, which is the driver's */
#define ROM_SIZE	16384
#define SOC_REGISTERS	0x20000
/* Die 0 has the usual offsets. Each other die has a window of its own, past all other blocks. */
#define DIE_WINDOW	0x10000
#define DIE_BASE(die)	((die) ? SOC_REGISTERS + ((die) - 1) * DIE_WINDOW : 0)
#define MAX_QUEUES	64
/* For the queues that firmware schedules. One is enough, as no two of them run at once. */
#define PROCESS_VMID	15
#define SPARE_DWORDS	16
#define MAX_FAR_REGISTERS 1024

/* The video BIOS writes this value to GRBM_SOFT_RESET as it starts the chip. amdgpu never does. */
#define GRBM_SOFT_RESET	0x2008
#define   RESET_EVERYTHING UINT32_MAX

enum queue_kind { NO_QUEUE, GRAPHICS_QUEUE, COMPUTE_QUEUE, SDMA_QUEUE, MES_QUEUE };

/* A ring of commands, which runs when its doorbell is written. */
struct queue {
	enum queue_kind kind;
	uint32_t doorbell;
	uint32_t id;			/* as interrupts name it; for SDMA, the engine */
	uint64_t base, report;		/* the addresses of the ring and of its read pointer */
	uint32_t dwords, read_pointer;
	struct gpu *die;		/* that runs it */
	bool has_run;			/* since it was mapped */
	unsigned int vmid;		/* of those addresses */
	uint64_t page_table;		/* of that VMID, if MES has mapped the queue */
};

/* A queue of a ROCm program. Its read index is in memory, at ring.report. */
struct aql_queue {
	struct queue ring;
	uint64_t mqd, write_index;
	uint32_t pasid;			/* KFD's name for the process */
	bool waits;			/* for a change in memory */
};

struct soc {
	uint32_t registers[SOC_REGISTERS];
	struct far_register {		/* beyond the BAR, and so reached through an index */
		uint32_t offset, value;
	} far_registers[MAX_FAR_REGISTERS];
	uint8_t vram[VRAM_SIZE], rom[ROM_SIZE];
	uint32_t rom_position;
	struct queue queues[MAX_QUEUES];
	struct aql_queue aql_queues[MAX_QUEUES];
	size_t aql_queue_count;
	bool smu_features_run;
	uint32_t smu_table[2];		/* the address to which the SMU copies tables */
};

/* What was last written to a register of the platform. */
#define STORED(gpu, offset)	((gpu)->soc->registers[offset])

/* For the tables that firmware hands to amdgpu, whose fields need not be aligned. */
static inline void put16(uint8_t *at, uint16_t value)
{
	memcpy(at, &value, sizeof(value));
}

static inline void put32(uint8_t *at, uint32_t value)
{
	memcpy(at, &value, sizeof(value));
}

/* soc.c */
void soc_init(struct gpu *gpu);
uint32_t soc_read(struct gpu *gpu, uint32_t offset);
void soc_write(struct gpu *gpu, uint32_t offset, uint32_t value);
void soc_lose_power(struct gpu *gpu);

/*
 * Each part's *_read() returns whether it answers for the register, and if so sets @value.
 * Each *_written() is told of every write, after the value was stored.
 */

/* vbios.c */
void vbios_init(struct gpu *gpu);
bool vbios_read(struct gpu *gpu, uint32_t offset, uint32_t *value);
void vbios_written(struct gpu *gpu, uint32_t offset, uint32_t value);
uint32_t vbios_posted_register(const struct gpu *gpu);

/* discovery.c */
void discovery_init(struct gpu *gpu);

/* gmc.c */
bool gmc_read(struct gpu *gpu, uint32_t offset, uint32_t *value);
void gmc_set_page_table(struct gpu *gpu, unsigned int vmid, uint64_t table);
bool gmc_is_mapped(struct gpu *gpu, unsigned int vmid, uint64_t address);
void gmc_load(struct gpu *gpu, unsigned int vmid, uint64_t address, void *data, size_t size);
void gmc_store(struct gpu *gpu, unsigned int vmid, uint64_t address, const void *data, size_t size);
void gmc_decrement(struct gpu *gpu, unsigned int vmid, uint64_t address);
uint32_t *gmc_load_commands(struct gpu *gpu, unsigned int vmid, uint64_t address, size_t dwords);

/* ih.c */
#define CLIENT_CP		0x14
#define SOURCE_END_OF_PIPE	181

void ih_raise(struct gpu *die, unsigned int client, unsigned int source, unsigned int ring,
	      uint32_t context);
void ih_signal_event(struct gpu *die, uint32_t pasid, uint32_t event);

/* queues.c */
void queues_add(struct gpu *gpu, const struct queue *queue);
void queues_ring_doorbell(struct gpu *gpu, uint32_t doorbell, uint32_t write_pointer);

/* cp.c */
bool cp_read(struct gpu *gpu, uint32_t offset, uint32_t *value);
void cp_written(struct gpu *gpu, uint32_t offset, uint32_t value);
uint32_t cp_queue_id(unsigned int engine, unsigned int pipe, unsigned int queue);
struct queue cp_queue_of_mqd(struct gpu *gpu, uint64_t mqd);
void cp_execute(struct gpu *gpu, const struct queue *queue, const uint32_t *dwords, size_t count);

/* sdma.c */
bool sdma_read(struct gpu *gpu, uint32_t offset, uint32_t *value);
void sdma_written(struct gpu *gpu, uint32_t offset, uint32_t value);
struct queue sdma_queue_of_mqd(struct gpu *gpu, uint64_t mqd);
void sdma_execute(struct gpu *gpu, const struct queue *queue, const uint32_t *dwords, size_t count);

/* mes.c */
void mes_execute(struct gpu *gpu, const struct queue *queue, const uint32_t *dwords, size_t count);

/* hws.c */
void hws_run_list(struct gpu *gpu, uint64_t address, size_t count);
void hws_unmap_all(struct gpu *gpu);
void hws_ring_doorbell(struct gpu *gpu, uint32_t doorbell, uint64_t index);
bool hws_poll(struct gpu *gpu);

/* aql.c */
void aql_run(struct gpu *gpu, struct aql_queue *queue);

/* smu.c */
void smu_written(struct gpu *gpu, uint32_t offset, uint32_t value);
void smu_lose_power(struct gpu *gpu);

#endif
