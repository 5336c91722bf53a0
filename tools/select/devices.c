// SPDX-License-Identifier: MIT
/* From the names that users have for a GPU to a device. libdrm reads sysfs only, and wakes none. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xf86drm.h>

#include "select.h"

#define MAX_DRM_DEVICES	64
#define ADDRESS_SIZE	32

static void format_address(const drmDevice *drm, char address[ADDRESS_SIZE])
{
	const drmPciBusInfo *bus = drm->businfo.pci;

	*address = '\0';
	if (drm->bustype == DRM_BUS_PCI)
		snprintf(address, ADDRESS_SIZE, "%04x:%02x:%02x.%x", bus->domain, bus->bus,
			 bus->dev, bus->func);
}

static int get_drm_devices(drmDevicePtr *devices)
{
	int count = drmGetDevices2(0, devices, MAX_DRM_DEVICES);

	return count < 0 ? 0 : count > MAX_DRM_DEVICES ? MAX_DRM_DEVICES : count;
}

/* The index of the node for a PCI address, which may lack its domain; or -1. */
int device_at(const struct source *source, const char *address)
{
	for (int index = -1; (index = source->next(index)) >= 0;) {
		struct gputally_device *device;
		const char *own;
		bool same;

		if (source->open(index, &device, NULL))
			continue;
		own = gputally_target_get(gputally_device_target(device), "pci_address") ?: "";
		same = !strcasecmp(own, address) ||
		       (!strncmp(own, "0000:", 5) && !strcasecmp(own + 5, address));
		gputally_device_close(device);
		if (same)
			return index;
	}
	return -1;
}

static void address_of_node(const char *spec, char address[ADDRESS_SIZE])
{
	char path[PATH_MAX];
	struct stat status;
	drmDevicePtr drm;

	snprintf(path, sizeof(path), "%s%s", strchr(spec, '/') ? "" : DRM_DIR_NAME "/", spec);
	if (stat(path, &status) || !S_ISCHR(status.st_mode) ||
	    drmGetDeviceFromDevId(status.st_rdev, 0, &drm))
		errx(1,
		     "\"%s\" is not an index, a PCI address or a DRM node: \"gputally list\" shows them",
		     spec);
	format_address(drm, address);
	drmFreeDevice(&drm);
}

/* Returns the index of the GPU @spec. Without --source, it may be one that only its driver has. */
static int resolve(const struct source **source, const char *spec)
{
	bool is_our_node = *source != &drm_source && !strncmp(spec, "/dev/gputally", 13);
	const char *number = spec + (is_our_node ? 13 : 0);
	size_t digits = strspn(number, "0123456789");
	char address[ADDRESS_SIZE];
	int index;

	if (is_our_node)
		*source = &module_source;
	if (digits && digits < 9 && !number[digits])
		return (int)strtol(number, NULL, 10);
	if (strchr(spec, ':') && !strchr(spec, '/'))
		snprintf(address, sizeof(address), "%s", spec);
	else
		address_of_node(spec, address);

	index = device_at(*source, address);
	if (index < 0 && *source == &any_source && device_at(&drm_source, address) >= 0) {
		*source = &drm_source;
		return device_at(&drm_source, address);
	}
	/* With no node at all, opening the first one says why. */
	if (index < 0 && (*source)->next(-1) >= 0)
		errx(1, "%s supports no GPU at %s: \"gputally list\" shows the GPUs",
		     *source == &drm_source ? "--source drm" : "the module", spec);
	return index;
}

struct gputally_device *open_device(const struct options *options)
{
	const struct source *source = source_of(options);
	int index = options->device ? resolve(&source, options->device) : source->next(-1);
	struct gputally_device *device;
	struct gputally_error error;

	if (source->open(index < 0 ? 0 : index, &device, &error))
		errx(1, "%s", error.message);
	return device;
}

void subject_open(struct subject *subject, const struct options *options)
{
	struct gputally_error error;

	*subject = (struct subject){};
	if (options->chip && gputally_target_of_chip(options->chip, &subject->chip, &error))
		errx(EXIT_USAGE, "%s", error.message);
	if (!options->chip && !options->device && options->source->next(-1) < 0)
		errx(1, "there is no GPU to ask: load the module, or name one with --chip");
	if (!options->chip)
		subject->device = open_device(options);
	subject->target = subject->chip ?: gputally_device_target(subject->device);
}

void subject_close(struct subject *subject)
{
	gputally_target_free(subject->chip);
	gputally_device_close(subject->device);
}

/* The GPUs that DRM knows and @source does not. */
void visit_unsupported_gpus(const struct source *source, gpu_visitor visit, void *context)
{
	drmDevicePtr devices[MAX_DRM_DEVICES];
	int count = get_drm_devices(devices);
	char address[ADDRESS_SIZE], id[16];

	for (int i = 0; i < count; i++) {
		format_address(devices[i], address);
		if (!*address || device_at(source, address) >= 0)
			continue;
		snprintf(id, sizeof(id), "%04x:%04x", devices[i]->deviceinfo.pci->vendor_id,
			 devices[i]->deviceinfo.pci->device_id);
		visit(address, id, context);
	}
	drmFreeDevices(devices, count);
}

/* Such as "card0 renderD128". */
void drm_nodes_of(const char *address, char *names, size_t size)
{
	drmDevicePtr devices[MAX_DRM_DEVICES];
	int count = get_drm_devices(devices);
	char own[ADDRESS_SIZE];

	*names = '\0';
	for (int i = 0; i < count; i++) {
		format_address(devices[i], own);
		for (int node = 0; node < DRM_NODE_MAX && !strcmp(own, address); node++) {
			size_t used = strlen(names);

			if (devices[i]->available_nodes & 1 << node)
				snprintf(names + used, size - used, "%s%s", used ? " " : "",
					 basename(devices[i]->nodes[node]));
		}
	}
	drmFreeDevices(devices, count);
}

/* Opens the render node of the GPU at @address, as open() does. */
int open_render_node(const char *address)
{
	char nodes[NAME_SIZE], path[2 * NAME_SIZE];

	drm_nodes_of(address, nodes, sizeof(nodes));
	errno = ENOENT;
	if (!strstr(nodes, "render"))
		return -1;
	snprintf(path, sizeof(path), DRM_DIR_NAME "/%s", strstr(nodes, "render"));
	return open(path, O_RDWR | O_CLOEXEC);
}
