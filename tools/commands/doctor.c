// SPDX-License-Identifier: MIT
/* Why can I not measure? Each obstacle in the order in which it would be met. */
#include <errno.h>
#include <fcntl.h>
#include <i915_drm.h>
#include <linux/capability.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <xf86drm.h>

#include "commands.h"
#include "commands/checks/checks.h"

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

static void check_system(struct findings *findings)
{
	char line[NAME_SIZE];

	read_line("/sys/kernel/security", "lockdown", line);
	require(findings, !*line || strstr(line, "[none]"), "lockdown", "off",
		"it forbids direct access to the GPU",
		"sudo mokutil --disable-validation, and reboot; or on Intel, use --source drm");
	require(findings, !access(MODULE, F_OK), "module", "loaded", "not loaded",
		"sudo modprobe gputally, or sudo insmod build/gputally.ko");
	require(findings, has_perfmon(), "privilege", "CAP_PERFMON", "no CAP_PERFMON",
		"run it with sudo");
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
	char nodes[NAME_SIZE], path[2 * NAME_SIZE];
	struct drm_version version = {};
	bool wedged;
	int fd;

	drm_nodes_of(address, nodes, sizeof(nodes));
	snprintf(path, sizeof(path), DRM_DIR_NAME "/%s", strstr(nodes, "render") ?: "");
	fd = open(path, O_RDWR | O_CLOEXEC);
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
			const struct gputally_device *device, const struct gputally_info *info)
{
	const struct gputally_set *set = set_by_name(catalog, gputally_device_target(device),
						     DEFAULT_SET);
	struct gputally_stream *stream;
	struct gputally_error error;
	bool started = !gputally_stream_open(device, set, NULL, &stream, &error) &&
		       !gputally_stream_start(stream, &error);

	gputally_stream_close(stream);
	find(findings, started ? PASSED : FAILED, "counters", "%s",
	     started ? "they start" : error.message);
	if (info->out_modes == 1U << GPUTALLY_MODE_GLOBAL) {
		find(findings, NOTED, "blocks", "only the global ones can be read");
		advise(findings, "echo 1 | sudo tee " MODULE "/parameters/amd_banked");
	}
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
		check_start(findings, catalog, device, &info);
	gputally_device_close(device);
}

static void note_unsupported(const char *address, const char *pci_id, void *context)
{
	struct findings *findings = context;

	findings->subject = address;
	find(findings, NOTED, "chip", "%s is not one that the module supports", pci_id);
}

static int run_doctor(const struct options *options)
{
	struct gputally_catalog *catalog = with_known_sets(must(gputally_catalog_new()));
	struct findings findings = { "system" };
	struct gputally_device *device;
	struct gputally_error error;
	bool may_start;

	check_system(&findings);
	may_start = !findings.counts[FAILED];
	if (!access(MODULE, F_OK) && gputally_device_next(-1) < 0)
		find(&findings, FAILED, "gpus", "the module supports no GPU of this machine");

	if (options->device && gputally_device_next(-1) >= 0)
		check_device(&findings, catalog, open_device(options), may_start);
	for (int index = -1; !options->device && (index = gputally_device_next(index)) >= 0;) {
		findings.subject = "system";
		if (gputally_device_open(index, &device, &error))
			find(&findings, FAILED, "node", "%s", error.message);
		else
			check_device(&findings, catalog, device, may_start);
	}
	if (!options->device && !access(MODULE, F_OK))
		visit_unsupported_gpus(&module_source, note_unsupported, &findings);
	gputally_catalog_free(catalog);
	return findings.counts[FAILED] ? EXIT_FAILURE : EXIT_SUCCESS;
}

const struct command doctor_command = {
	.name = "doctor",
	.synopsis = "[-d DEV]",
	.purpose = "Find out what stands in the way of measuring, and how to fix it",
	.examples = "doctor",
	.options = OPTIONS(OPT_DEVICE),
	.run = run_doctor,
};
