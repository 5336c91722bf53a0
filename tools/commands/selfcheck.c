// SPDX-License-Identifier: MIT
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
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

static int run_selfcheck(const struct options *options)
{
	struct gputally_catalog *catalog = with_known_sets(load_catalogs(options));
	struct gputally_device *device = open_device(options);
	const char *folder = options->output ?: DEFAULT_FOLDER;
	struct findings findings = { "system", begin_report(folder) };
	struct specimen specimen = { &findings, catalog, NULL, options, folder };
	struct utsname system;

	uname(&system);
	find(&findings, NOTED, "versions", "gputally " VERSION " on Linux %s", system.release);
	check_device(&specimen, device);
	for (int index = gputally_device_next(-1);
	     !options->device && (index = gputally_device_next(index)) >= 0;)
		if (!gputally_device_open(index, &device, NULL))
			check_device(&specimen, device);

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
	.run = run_selfcheck,
};
