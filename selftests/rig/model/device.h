/* SPDX-License-Identifier: MIT */
/*
 * What the models of all vendors have in common: a PCI function behind QEMU's
 * proxy, a control channel, and a count of violations. No model shares a header
 * with the module, so that one wrong definition cannot pass on both sides.
 */
#ifndef DEVICE_H
#define DEVICE_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof((array)[0]))
#define BIT(n)			(1U << (n))

#define BARS		6
#define FIRST_SLOT	2
#define NO_ADDRESS	UINT64_MAX

struct guest_memory {
	struct {
		uint64_t address, size;
		uint8_t *host;
	} region[8];
};

/* The first member of each vendor's struct gpu. */
struct device {
	const struct vendor *vendor;
	int index, socket, qtest;
	struct guest_memory memory;
	uint8_t config[256];
	uint32_t bar_size[BARS];
	uint64_t violations, accesses, remapped_dma, direct_dma;
	bool dead;	/* reads as all ones */
};

/* The words of a command. Running out of them, or a bad number, sets @bad. */
struct words {
	char *rest;
	bool bad;
};

struct vendor {
	uint16_t id;
	unsigned int register_bar;
	size_t gpu_size;
	void (*init)(struct device *device, uint16_t device_id);
	/* A read if @value is NULL. */
	uint64_t (*access)(struct device *device, unsigned int bar, uint32_t offset,
			   unsigned int size, const uint64_t *value);
	void (*command)(struct device *device, const char *command, struct words *words, FILE *out);
	/* Optional. Goes on with work that waits for memory, and says whether any is left. */
	bool (*poll_memory)(struct device *device);
};

extern const struct vendor amd, intel;

/* device.c */
struct device *device_create(const char *id);
__attribute__((format(printf, 2, 3)))
void device_violation(struct device *device, const char *format, ...);
#define violation(gpu, ...)	device_violation(&(gpu)->device, __VA_ARGS__)

/* proxy.c */
bool proxy_serve(struct device *device);
void *proxy_ram(struct device *device, uint64_t address, size_t size);
void *proxy_guest_memory(struct device *device, uint64_t address, size_t size);
void proxy_send_msi(struct device *device, uint32_t address, uint32_t data);

/* iommu.c */
uint64_t iommu_translate(struct device *device, uint64_t address);
void iommu_command(struct device *device, FILE *out);

/* pci.c */
void pci_init(struct device *device, uint16_t device_id);
uint32_t pci_config_read(struct device *device, uint32_t offset, int size);
void pci_config_write(struct device *device, uint32_t offset, uint32_t value, int size);
uint64_t pci_bar_access(struct device *device, uint64_t address, unsigned int size,
			const uint64_t *value);
bool pci_is_master(const struct device *device);
unsigned int pci_power_state(const struct device *device);
void pci_interrupt(struct device *device);

/* control.c */
char *next_word(struct words *words);
uint64_t to_number_in_base(struct words *words, const char *text, int base);
uint64_t to_number(struct words *words, const char *text);
uint64_t next_number(struct words *words);
void control_execute(struct device **devices, int count, char *line, FILE *out);

#endif
