// SPDX-License-Identifier: MIT
/* Why can I not measure? Each obstacle in the order in which it would be met. */
#include <errno.h>
#include <i915_drm.h>
#include <linux/capability.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <xf86drm.h>

#include "commands.h"
#include "commands/checks/amd_checks.h"

#define MODULE	"/sys/module/gputally"

static bool has_perfmon(void)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct data[_LINUX_CAPABILITY_U32S_3] = {};

	syscall(SYS_capget, &header, data);
	return (data[CAP_TO_INDEX(CAP_PERFMON)].effective & CAP_TO_MASK(CAP_PERFMON)) ||
	       (data[CAP_TO_INDEX(CAP_SYS_ADMIN)].effective & CAP_TO_MASK(CAP_SYS_ADMIN));
}

static bool require(struct findings *findings, bool condition, const char *check, const char *good,
		    const char *bad, const char *fix)
{
	if (!find(findings, condition ? PASSED : FAILED, check, "%s", condition ? good : bad))
		advise(findings, fix);
	return condition;
}

static void count_intel_gpu(const char *address, const char *pci_id, void *count)
{
	*(int *)count += !strncmp(pci_id, "8086:", strlen("8086:"));
}

/* Whether the machine's only GPUs are AMD's beside amdgpu, which can do without the module. */
static bool has_only_amdgpu(void)
{
	int count = 0, others = 0;

	for (int index = -1; (index = drm_source.next(index)) >= 0; count++) {
		struct gputally_device *device;

		others += drm_source.open(index, &device, NULL) ||
			  !is_amd(gputally_device_target(device));
		gputally_device_close(device);
	}
	visit_unsupported_gpus(&drm_source, count_intel_gpu, &others);
	return count && !others;
}

/* Returns whether this process can use the module. */
static bool check_system(struct findings *findings, bool needs_module)
{
	char line[NAME_SIZE];
	bool is_open = !*read_line("/sys/kernel/security", "lockdown", line) ||
		       strstr(line, "[none]");
	bool is_loaded = !access(MODULE, F_OK);

	if (!needs_module && !(is_open && is_loaded && has_perfmon())) {
		find(findings, NOTED, "module",
		     "%s; AMD's GPUs are measured through amdgpu instead",
		     !is_loaded ? "not loaded" : !is_open ? "locked down" : "no CAP_PERFMON");
		return false;
	}
	require(findings, is_open, "lockdown", "off", "it forbids direct access to the GPU",
		"sudo mokutil --disable-validation, and reboot; or use --source drm");
	require(findings, is_loaded, "module", "loaded", "not loaded",
		"sudo modprobe gputally, or sudo insmod build/gputally.ko");
	require(findings, has_perfmon(), "privilege", "CAP_PERFMON", "no CAP_PERFMON",
		"run it with sudo");
	return !findings->counts[FAILED];
}

/* The families from Xe2 on are named "xe...", and i915 drives none of them. */
static const char *usual_driver(const struct gputally_target *target)
{
	if (is_amd(target))
		return "amdgpu";
	return strncmp(gputally_target_get(target, "family"), "xe", 2) != 0 ? "i915" : "xe";
}

/* Neither driver says so in sysfs. But i915 then fails this ioctl, and xe fails every one. */
static bool is_wedged(const char *address, const char *driver)
{
	int fd = open_render_node(address);
	struct drm_version version = {};
	bool wedged;

	if (fd < 0)
		return false;
	if (!strcmp(driver, "xe"))
		wedged = drmIoctl(fd, DRM_IOCTL_VERSION, &version) && errno == ECANCELED;
	else
		wedged = drmIoctl(fd, DRM_IOCTL_I915_GEM_THROTTLE, NULL) && errno == EIO;
	close(fd);
	return wedged;
}

static bool check_intel_driver(struct findings *findings, const char *driver)
{
	char fix[3 * NAME_SIZE];

	if (is_wedged(findings->subject, driver)) {
		find(findings, FAILED, "driver",
		     "%s has given the GPU up as wedged; \"sudo dmesg\" says why, such as missing firmware",
		     driver);
		snprintf(fix, sizeof(fix),
			 "for step in unbind bind; do echo %s | sudo tee /sys/bus/pci/drivers/%s/$step; done",
			 findings->subject, driver);
		advise(findings, fix);
		return false;
	}
	find(findings, PASSED, "driver", "%s", driver);
	if (!strcmp(driver, "xe"))
		find(findings, NOTED, "drm-source", XE_HAZARD);
	return true;
}

static bool check_driver(struct findings *findings, const struct gputally_target *target)
{
	const char *driver = gputally_target_get(target, "driver");
	char fix[2 * NAME_SIZE];

	if (driver && is_amd(target) && !strcmp(driver, "amdgpu"))
		return find(findings, PASSED, "driver", "%s", driver);
	if (driver && !is_amd(target) && (!strcmp(driver, "i915") || !strcmp(driver, "xe")))
		return check_intel_driver(findings, driver);
	find(findings, FAILED, "driver", "%s is bound", driver ?: "no driver");
	if (driver)
		snprintf(fix, sizeof(fix), "echo %s | sudo tee /sys/bus/pci/drivers/%s/unbind",
			 findings->subject, driver);
	else
		snprintf(fix, sizeof(fix),
			 "sudo modprobe %s; echo %s | sudo tee /sys/bus/pci/drivers_probe",
			 usual_driver(target), findings->subject);
	advise(findings, fix);
	return false;
}

static void check_power(struct findings *findings)
{
	char folder[NAME_SIZE], state[NAME_SIZE], fix[2 * NAME_SIZE];

	snprintf(folder, sizeof(folder), "/sys/bus/pci/devices/%s", findings->subject);
	read_line(folder, "power/runtime_status", state);
	snprintf(fix, sizeof(fix), "echo 1 | sudo tee %s/remove /sys/bus/pci/rescan", folder);
	require(findings, strcmp(state, "error") != 0, "power",
		!strcmp(state, "suspended") ? "asleep; a capture wakes it" : "awake",
		"its driver could not wake it", fix);
}

static bool check_not_busy(struct findings *findings, const struct gputally_info *info)
{
	char fix[2 * NAME_SIZE];

	if (!info->out_readers)
		return true;
	find(findings, NOTED, "busy", "process %u is capturing; only the same set can join it",
	     info->out_owner_pid);
	snprintf(fix, sizeof(fix), "gputally top, to watch it; or sudo kill %u",
		 info->out_owner_pid);
	advise(findings, fix);
	return false;
}

/* The library's messages have the remedies for all that only an attempt can show. */
static void check_start(struct findings *findings, const struct gputally_catalog *catalog,
			const struct gputally_device *device)
{
	const struct gputally_target *target = gputally_device_target(device);
	const struct gputally_set *set = set_by_name(catalog, target, DEFAULT_SET);
	struct gputally_stream *stream;
	struct gputally_error error;
	bool started;

	if (is_amd(target)) {
		diagnose_amd(findings, set, device);
		return;
	}
	started = !gputally_stream_open(device, set, NULL, &stream, &error) &&
		  !gputally_stream_start(stream, &error);
	gputally_stream_close(stream);
	find(findings, started ? PASSED : FAILED, "counters", "%s",
	     started ? "they start" : error.message);
}

static void check_device(struct findings *findings, const struct gputally_catalog *catalog,
			 struct gputally_device *device, bool may_start)
{
	const struct gputally_target *target = gputally_device_target(device);
	struct gputally_info info = { .size = sizeof(info) };
	struct gputally_error error;
	int ret = gputally_device_info(device, &info, &error);

	findings->subject = gputally_target_get(target, "pci_address");
	may_start &= require(findings, !ret, "node", gputally_target_get(target, "chip"),
			     error.message, ret == -EACCES ? "run it with sudo" :
			     "sudo rmmod gputally; sudo modprobe gputally");
	may_start &= check_driver(findings, target);
	check_power(findings);
	if (check_not_busy(findings, &info) && may_start)
		check_start(findings, catalog, device);
	gputally_device_close(device);
}

struct checkup {
	struct findings findings;
	struct gputally_catalog *catalog;
	bool needs_module, has_module;
};

/* Closes @device, which may be the module's or the driver's. */
static void check_gpu(struct checkup *checkup, struct gputally_device *device)
{
	const struct gputally_target *target = gputally_device_target(device);
	struct gputally_device *twin = NULL;

	if (!is_from_driver(device) && !checkup->needs_module && !checkup->has_module)
		twin = open_from_driver(device);
	if (!is_from_driver(device) && !twin) {
		check_device(&checkup->findings, checkup->catalog, device, checkup->has_module);
		return;
	}
	checkup->findings.subject = gputally_target_get(target, "pci_address");
	if (is_amd(target)) {
		find(&checkup->findings, PASSED, "driver", "amdgpu, on a %s",
		     gputally_target_get(target, "chip"));
		check_start(&checkup->findings, checkup->catalog, twin ?: device);
	}
	gputally_device_close(twin);
	gputally_device_close(device);
}

static void check_without_node(const char *address, const char *pci_id, void *context)
{
	int index = device_at(&drm_source, address);
	struct checkup *checkup = context;
	struct gputally_device *device;

	checkup->findings.subject = address;
	if (!access(MODULE, F_OK))
		find(&checkup->findings, NOTED, "chip", "%s is not one that the module supports",
		     pci_id);
	if (index >= 0 && !drm_source.open(index, &device, NULL))
		check_gpu(checkup, device);
}

static int run_doctor(const struct options *options)
{
	struct checkup checkup = {
		{ "system" }, with_known_sets(must(gputally_catalog_new())), !has_only_amdgpu(),
	};
	struct findings *findings = &checkup.findings;
	struct gputally_device *device;
	struct gputally_error error;

	checkup.has_module = check_system(findings, checkup.needs_module);
	if (checkup.needs_module && !access(MODULE, F_OK) && gputally_device_next(-1) < 0)
		find(findings, FAILED, "gpus", "the module supports no GPU of this machine");

	if (options->device && any_source.next(-1) >= 0)
		check_gpu(&checkup, open_device(options));
	for (int index = -1; !options->device && (index = gputally_device_next(index)) >= 0;) {
		findings->subject = "system";
		if (gputally_device_open(index, &device, &error))
			find(findings, FAILED, "node", "%s", error.message);
		else
			check_gpu(&checkup, device);
	}
	if (!options->device)
		visit_unsupported_gpus(&module_source, check_without_node, &checkup);
	gputally_catalog_free(checkup.catalog);
	return findings->counts[FAILED] ? EXIT_FAILURE : EXIT_SUCCESS;
}

const struct command doctor_command = {
	.name = "doctor",
	.synopsis = "[-d DEV]",
	.purpose = "Find out what stands in the way of measuring, and how to fix it",
	.examples = "doctor",
	.options = OPTIONS(OPT_DEVICE),
	.gpus = ONE_OR_ALL_GPUS,
	.run = run_doctor,
};
