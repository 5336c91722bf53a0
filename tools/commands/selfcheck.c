// SPDX-License-Identifier: MIT
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>

#include "cli/files.h"
#include "commands.h"
#include "commands/checks/checks.h"

#define DEFAULT_FOLDER	"gputally-selfcheck"

static FILE *begin_report(const char *folder)
{
	char path[PATH_MAX];

	if (mkdir(folder, 0777) && errno != EEXIST)
		err(1, "%s", folder);
	snprintf(path, sizeof(path), "%s/report.txt", folder);
	return create_file(path);
}

static void check_device(struct specimen *specimen, struct gputally_device *device)
{
	const struct gputally_target *target = gputally_device_target(device);

	specimen->device = device;
	specimen->findings->subject = gputally_target_get(target, "pci_address");
	find(specimen->findings, NOTED, "gpu", "%s, %s, bound to %s",
	     gputally_target_get(target, "chip"), gputally_target_get(target, "pci_id"),
	     gputally_target_get(target, "driver") ?: "no driver");
	check_silicon(specimen);
	gputally_device_close(device);
}

/* Intel's checks are of the module. AMD's are of both sources, and so can do without it. */
static struct gputally_device *open_device_to_check(const struct options *options)
{
	struct gputally_device *device = open_device(options);
	struct options of_module = *options;

	if (!is_from_driver(device) || is_amd(gputally_device_target(device)))
		return device;
	gputally_device_close(device);
	of_module.source = &module_source;
	return open_device(&of_module);
}

/* For a GPU that the module has no node for. */
static void check_through_driver(const char *address, const char *pci_id, void *context)
{
	struct specimen *specimen = context;
	int index = device_at(&drm_source, address);
	struct gputally_device *device;

	if (index < 0 || !strcmp(address, specimen->first_address) ||
	    drm_source.open(index, &device, NULL))
		return;
	if (is_amd(gputally_device_target(device)))
		check_device(specimen, device);
	else
		gputally_device_close(device);
}

static int run_selfcheck(const struct options *options)
{
	struct gputally_catalog *catalog = with_known_sets(load_catalogs(options));
	struct gputally_device *device = open_device_to_check(options);
	const char *folder = options->output ?: DEFAULT_FOLDER;
	struct findings findings = { "system", begin_report(folder) };
	struct specimen specimen = { &findings, catalog, NULL, options, folder };
	struct utsname system;

	uname(&system);
	find(&findings, NOTED, "versions", "gputally " VERSION " on Linux %s", system.release);
	snprintf(specimen.first_address, sizeof(specimen.first_address), "%s",
		 gputally_target_get(gputally_device_target(device), "pci_address"));
	check_device(&specimen, device);
	for (int index = gputally_device_next(-1);
	     !options->device && (index = gputally_device_next(index)) >= 0;)
		if (!gputally_device_open(index, &device, NULL))
			check_device(&specimen, device);
	if (!options->device)
		visit_unsupported_gpus(&module_source, check_through_driver, &specimen);

	if (fclose(findings.copy))
		err(1, "%s", folder);
	warnx("%u passed, %u failed, %u skipped; the folder %s is what to attach to a bug report",
	      findings.counts[PASSED], findings.counts[FAILED], findings.counts[SKIPPED], folder);
	gputally_catalog_free(catalog);
	return findings.counts[FAILED] ? EXIT_FAILURE : EXIT_SUCCESS;
}

const struct command selfcheck_command = {
	.name = "selfcheck",
	.synopsis = "[-d DEV] [--catalog oa-CHIP.xml] [-o FOLDER]",
	.purpose = "Test on this GPU what no model can confirm, and save the evidence",
	.examples = "selfcheck --catalog oa-tglgt2.xml",
	.options = OPTIONS(OPT_DEVICE, OPT_OUTPUT, OPT_CATALOG, OPT_OWNER, OPT_POLLED),
	.gpus = ONE_OR_ALL_GPUS,
	.run = run_selfcheck,
};
