// SPDX-License-Identifier: MIT
/* Makes the model that a PCI id stands for, and reports what it refuses. */
#include <err.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "device.h"

#define MAX_PRINTED_VIOLATIONS	20

static const struct vendor *const vendors[] = { &amd, &intel };

static const struct vendor *find_vendor(unsigned long id)
{
	for (size_t i = 0; i < ARRAY_SIZE(vendors); i++)
		if (vendors[i]->id == id)
			return vendors[i];
	errx(2, "there is no model for vendor %04lx", id);
}

/* @id is [VENDOR:]DEVICE, in hexadecimal. */
struct device *device_create(const char *id)
{
	const char *colon = strchr(id, ':');
	const struct vendor *vendor = colon ? find_vendor(strtoul(id, NULL, 16)) : &intel;
	uint16_t device_id = strtoul(colon ? colon + 1 : id, NULL, 16);
	struct device *device = calloc(1, vendor->gpu_size);

	if (!device)
		err(1, "GPU %s", id);
	device->vendor = vendor;
	pci_init(device, device_id);
	vendor->init(device, device_id);
	return device;
}

void device_violation(struct device *device, const char *format, ...)
{
	va_list args;

	if (++device->violations > MAX_PRINTED_VIOLATIONS)
		return;
	fprintf(stderr, "# model: GPU %d: VIOLATION: ", device->index);
	va_start(args, format);
	vfprintf(stderr, format, args);
	va_end(args);
	fputc('\n', stderr);
}
