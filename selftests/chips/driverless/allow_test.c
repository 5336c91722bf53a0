// SPDX-License-Identifier: MIT
/* The allow-lists of each generation: all of Intel's lists pass, and what could harm does not. */
#include <fcntl.h>
#include <glob.h>
#include <kselftest_harness.h>

#include "support/guest.h"

enum { HSW, BDW, CHV, SKL, BXT, ICL, EHL, TGL, DG2, MTL, LNL, BMG };

/* The module vets a list first. Only then does it find that no driver is bound. */
#define PASSED	GPUTALLY_REFUSED_NO_DRIVER

static uint32_t verdict(int gpu, const struct gputally_oa_write *writes, uint32_t count)
{
	struct gputally_stream_open request = {
		sizeof(request), .config = { GPUTALLY_CONFIG_INTEL_OA, count, (uintptr_t)writes },
	};
	char path[32];
	int node;

	sprintf(path, "/dev/gputally%d", gpu);
	node = open(path, O_RDWR);
	call(node, GPUTALLY_IOCTL_STREAM_OPEN, &request);
	close(node);
	return request.out_refusal;
}

/* Cannon Lake, Ponte Vecchio and Panther Lake are not in this guest, and go by their kin. */
static int gpu_for(const char *path)
{
	static const struct { const char *names; int gpu; } rows[] = {
		{ "hsw", HSW }, { "bdw", BDW }, { "chv", CHV }, { "skl kbl cfl", SKL },
		{ "bxt glk", BXT }, { "icl cnl", ICL }, { "ehl", EHL }, { "tgl rkl dg1 adl", TGL },
		{ "acm pvc", DG2 }, { "mtl", MTL }, { "lnl ptl", LNL }, { "bmg", BMG },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++)
		if (memmem(rows[i].names, strlen(rows[i].names), basename(path) + 3, 3))
			return rows[i].gpu;
	return -1;
}

struct survey {
	int gpu;
	bool is_media;
	struct gputally_oa_write writes[4096];
	uint32_t list, count;
	unsigned int sets, media_sets, total_writes, wrong;
};

/* All of a set's lists at once, also those that are alternatives. */
static void judge_set(struct survey *survey, const char *path)
{
	uint32_t refusal = survey->count ? verdict(survey->gpu, survey->writes, survey->count) : 0;

	if (survey->count && refusal != (survey->is_media ? GPUTALLY_REFUSED_MEDIA_UNIT : PASSED)) {
		printf("# %s: set %u got refusal %u\n", path, survey->sets, refusal);
		survey->wrong++;
	}
	survey->sets += !!survey->count;
	survey->media_sets += survey->is_media;
	survey->total_writes += survey->count;
	survey->count = 0;
	survey->is_media = false;
}

/* Straight from the XML, which has an element or an attribute on each line. */
static void survey_file(struct survey *survey, const char *path)
{
	FILE *file = fopen(path, "r");
	static char line[8192];

	survey->gpu = gpu_for(path);
	while (fgets(line, sizeof(line), file)) {
		const char *text = line + strspn(line, " ");
		struct gputally_oa_write *write = &survey->writes[survey->count];

		if (!strncmp(text, "</set", 5)) {
			judge_set(survey, path);
		} else if (!strncmp(text, "oa_format=\"128B", 15)) {
			survey->is_media = true;
		} else if (!strncmp(text, "<register_config type=\"", 23)) {
			survey->list = text[23] == 'N' ? GPUTALLY_OA_MUX :
				       text[23] == 'O' ? GPUTALLY_OA_BOOLEAN : GPUTALLY_OA_FLEX;
		} else if (!strncmp(text, "<register ", 10)) {
			write->list = survey->list;
			write->offset = strtoul(strstr(text, "address=") + 9, NULL, 16);
			write->value = strtoul(strstr(text, "value=") + 7, NULL, 16);
			survey->count++;
		}
	}
	fclose(file);
}

TEST(every_list_of_intels_passes)
{
	static struct survey survey;
	char pattern[512];
	glob_t files;

	if (!getenv("VENDOR_DATA") || !*getenv("VENDOR_DATA"))
		SKIP(return, "VENDOR_DATA does not name a folder of vendor files");
	snprintf(pattern, sizeof(pattern), "%s/intel/*/oa-*.xml", getenv("VENDOR_DATA"));
	ASSERT_EQ(0, glob(pattern, 0, NULL, &files));
	for (size_t i = 0; i < files.gl_pathc; i++)
		survey_file(&survey, files.gl_pathv[i]);

	EXPECT_EQ(36, files.gl_pathc);
	EXPECT_EQ(874, survey.sets);
	EXPECT_EQ(12, survey.media_sets);
	EXPECT_EQ(69154, survey.total_writes);
	EXPECT_EQ(0, survey.wrong);
}

TEST(harmful_and_foreign_registers_are_refused)
{
	enum { MUX, BOOLEAN, FLEX };
	enum { ENTRY = GPUTALLY_REFUSED_ENTRY, VALUE = GPUTALLY_REFUSED_ENTRY_VALUE };
	static const struct {
		int gpu;
		struct gputally_oa_write write;
		uint32_t refusal;
	} cases[] = {
		{ HSW, { MUX, 0x25100 }, PASSED },
		{ HSW, { MUX, 0xe180 }, ENTRY },		/* workarounds */
		{ HSW, { FLEX, 0xe458 }, ENTRY },
		{ HSW, { BOOLEAN, 0x2360 }, ENTRY },		/* the unit's control */
		{ BDW, { MUX, 0x25100 }, ENTRY },		/* Haswell's mux */
		{ BDW, { MUX, 0x1823a4 }, ENTRY },		/* Cherryview's */
		{ CHV, { MUX, 0x182168 }, ENTRY },
		{ SKL, { MUX, 0xd00 }, ENTRY },			/* the timestamp's rate */
		{ SKL, { MUX, 0x20cc }, ENTRY },
		{ SKL, { MUX, 0x9840, 0x81 }, VALUE },
		{ SKL, { BOOLEAN, 0x2744, 0x80000000 }, VALUE },	/* a report trigger */
		{ SKL, { BOOLEAN, 0x2754, 0x80000000 }, VALUE },
		{ SKL, { BOOLEAN, 0xd900 }, ENTRY },
		{ ICL, { MUX, 0xd04, 0x201 }, VALUE },
		{ TGL, { BOOLEAN, 0xdd40 }, ENTRY },
		{ DG2, { BOOLEAN, 0xdd40 }, PASSED },
		{ DG2, { BOOLEAN, 0x393000 }, ENTRY },		/* it has no media unit */
		{ MTL, { BOOLEAN, 0x393000 }, GPUTALLY_REFUSED_MEDIA_UNIT },
		{ MTL, { BOOLEAN, 0xdb1c }, ENTRY },		/* the MMIO trigger */
		{ LNL, { MUX, 0x137fc }, PASSED },
		{ LNL, { FLEX, 0x13000 }, ENTRY },
		{ LNL, { MUX, 0x13800 }, ENTRY },
		{ LNL, { MUX, 0xe18c }, ENTRY },
		{ LNL, { MUX, 0x9888 }, ENTRY },
		{ LNL, { 32, 0x13000 }, ENTRY },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		EXPECT_EQ(cases[i].refusal, verdict(cases[i].gpu, &cases[i].write, 1))
			TH_LOG("case %zu", i);
	}
}

TEST_HARNESS_MAIN
