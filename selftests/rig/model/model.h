/* SPDX-License-Identifier: MIT */
/*
 * A register-level model of a Gen12 Intel GPU. It shares no header with the
 * module, so that one wrong definition cannot pass on both sides.
 */
#ifndef MODEL_H
#define MODEL_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof((array)[0]))
#define BIT(n)			(1U << (n))

#define BAR0_SIZE	(16U << 20)
#define GGTT_START	(8U << 20)
#define REPORT_SIZE	256
#define TIMESTAMP_MASK	0xfffffffffULL	/* the register has 36 bits */
#define ENGINES		2
#define COUNTERS	53	/* A0-35, B0-7, C0-7, then the clock */

/* What a workload does. A0-6 and A21-35 count their signal whatever is programmed. */
enum signal {
	SIGNAL_A,
	SIGNAL_EU_ACTIVE = SIGNAL_A + 36,
	SIGNAL_EU_STALLED,
	SIGNAL_EU_OCCUPANCY,
	SIGNAL_LANE,	/* clocks for which each NOA lane is high */
	SIGNAL_C = SIGNAL_LANE + 16,
	SIGNAL_CLOCKS = SIGNAL_C + 8,
	SIGNALS
};

struct guest_memory {
	struct {
		uint64_t address, size;
		uint8_t *host;
	} region[8];
};

struct engine {
	uint32_t status_index;
	uint32_t events;	/* interrupts not yet acknowledged */
};

struct oa_unit {
	unsigned int setup_step;	/* how much of head, buffer, tail has come in order */
	uint32_t forcewake_at_enable;
	uint32_t buffer_in_tlb;		/* the buffer register, while the TLB may hold its pages */
	uint32_t context;
	uint32_t mux_hash, mux_writes;
	uint32_t wired_hash;		/* the mux list that routes the workload to NOA */
	uint64_t signal[SIGNALS];
	uint64_t preset[COUNTERS];
	uint64_t reports;		/* due, whether written or not */

	/* Faults */
	uint64_t drop;
	uint32_t tail_shortfall;
	bool holding;
	uint32_t hold_after_bytes, held_count;
	struct {
		uint32_t address, bytes[REPORT_SIZE / 4];
	} held[64];
};

struct gpu {
	int index, socket, qtest;
	struct guest_memory memory;
	uint8_t config[256];
	uint32_t regs[GGTT_START / 4];
	uint64_t ggtt[(BAR0_SIZE - GGTT_START) / 8];
	bool written_by_driver[GGTT_START / 4];
	struct engine engine[ENGINES];
	struct oa_unit oa;

	uint64_t time;		/* ticks at 19.2 MHz */
	bool free_running;
	uint64_t host_time;	/* the host's clock in ticks, when time last followed it */

	uint64_t violations, accesses, perf_writes, other_writes;

	/* Faults */
	bool dead;
	uint32_t stuck_offset, stuck_value;
	uint64_t ggtt_clear_bits, ggtt_set_bits;
};

#define REG(gpu, offset)	((gpu)->regs[(offset) / 4])

/* proxy.c */
bool proxy_serve(struct gpu *gpu);
void *proxy_guest_memory(struct gpu *gpu, uint64_t address, size_t size);
void proxy_send_msi(struct gpu *gpu, uint32_t address, uint32_t data);

/* pci.c */
void pci_init(struct gpu *gpu, uint16_t device_id);
uint32_t pci_config_read(struct gpu *gpu, uint32_t offset, int size);
void pci_config_write(struct gpu *gpu, uint32_t offset, uint32_t value, int size);
uint64_t pci_bar_access(struct gpu *gpu, uint64_t address, unsigned int size,
			const uint64_t *value);
bool pci_is_master(const struct gpu *gpu);
unsigned int pci_power_state(const struct gpu *gpu);
void pci_interrupt(struct gpu *gpu);

/* gt.c */
void gt_init(struct gpu *gpu);
uint64_t gt_read(struct gpu *gpu, uint32_t offset, unsigned int size);
void gt_write(struct gpu *gpu, uint32_t offset, unsigned int size, uint64_t value);
void *gt_dma(struct gpu *gpu, uint32_t ggtt_address, size_t size);
uint32_t gt_forcewake(const struct gpu *gpu);
__attribute__((format(printf, 2, 3))) void violation(struct gpu *gpu, const char *format, ...);

/* engine.c */
void engine_write(struct gpu *gpu, uint32_t offset, uint32_t value);

/* oa.c */
bool oa_owns(uint32_t offset);
uint32_t oa_read(struct gpu *gpu, uint32_t offset);
void oa_write(struct gpu *gpu, uint32_t offset, uint32_t value, bool from_cpu);
void oa_check_forcewake(struct gpu *gpu);
void oa_check_ggtt_write(struct gpu *gpu, uint32_t ggtt_address);
void oa_run(struct gpu *gpu, uint64_t ticks, const uint64_t *work);
void oa_switch_context(struct gpu *gpu, uint32_t context);
void oa_land(struct gpu *gpu);
void oa_reset(struct gpu *gpu);
uint32_t oa_hash_mux(uint32_t hash, uint32_t offset, uint32_t value);
void oa_print_state(struct gpu *gpu, FILE *out);

/* counters.c */
void counters_read(const struct gpu *gpu, uint64_t *counter);
int counters_find_signal(const char *name);

/* control.c */
void control_execute(struct gpu *gpus, int count, char *line, FILE *out);
void control_follow_host_clock(struct gpu *gpu);

#endif
