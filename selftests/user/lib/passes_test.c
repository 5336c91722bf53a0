// SPDX-License-Identifier: MIT
/* Plans for random metrics, against a search through every way to divide them. */
#include <gputally.h>
#include <kselftest_harness.h>

#define METRICS	8
#define SETS	6
#define EVENTS	7

/* Of a gfx90a, from AMD's headers. */
static const struct {
	const char *name;
	int slots;
} blocks[] = { { "TCC", 4 }, { "TA", 2 }, { "GRBM", 2 } };

struct problem {
	unsigned int events[METRICS][ARRAY_SIZE(blocks)];	/* a bit for each */
	unsigned int sets[METRICS];				/* likewise */
};

static bool fits(const struct problem *problem, unsigned int metrics)
{
	unsigned int events[ARRAY_SIZE(blocks)] = {}, sets = ~0U;

	for (size_t m = 0; m < METRICS; m++) {
		for (size_t b = 0; b < ARRAY_SIZE(blocks) && (metrics >> m & 1); b++) {
			events[b] |= problem->events[m][b];
			sets &= problem->sets[m];
			if (__builtin_popcount(events[b]) > blocks[b].slots)
				return false;
		}
	}
	return sets;
}

static int fewest_passes(const struct problem *problem)
{
	int fewest[1 << METRICS] = {};

	for (unsigned int all = 1; all < ARRAY_SIZE(fewest); all++) {
		fewest[all] = METRICS;
		for (unsigned int some = all; some; some = (some - 1) & all)
			if (fewest[all & ~some] + 1 < fewest[all] && fits(problem, some))
				fewest[all] = fewest[all & ~some] + 1;
	}
	return fewest[ARRAY_SIZE(fewest) - 1];
}

static void write_amd(FILE *out, struct problem *problem)
{
	fputs("set S0\nchips gfx90a\n", out);
	for (size_t m = 0; m < METRICS; m++) {
		problem->sets[m] = 1;
		fprintf(out, "metric M%zu\nvalue 0", m);
		for (size_t b = 0; b < ARRAY_SIZE(blocks); b++) {
			for (long n = lrand48() % (blocks[b].slots / 2 + 2); n > 0; n--) {
				long event = lrand48() % EVENTS;

				problem->events[m][b] |= 1 << event;
				fprintf(out, " + sum(%s:%ld)", blocks[b].name, event);
			}
		}
		fputc('\n', out);
	}
}

static void write_intel(FILE *out, struct problem *problem)
{
	for (size_t m = 0; m < METRICS; m++)
		problem->sets[m] = 1 << lrand48() % SETS | 1 << lrand48() % SETS;
	for (size_t set = 0; set < SETS; set++) {
		fprintf(out, "set S%zu\nchips gen12\nmetric Filler\nvalue 1\n", set);
		for (size_t m = 0; m < METRICS; m++)
			if (problem->sets[m] >> set & 1)
				fprintf(out, "metric M%zu\nvalue A[%zu]\n", m, m);
	}
}

static unsigned int metrics_of(const struct gputally_pass *pass)
{
	unsigned int metrics = 0;

	for (const char *at = pass->metrics; (at = strchr(at, 'M')); at++)
		metrics |= 1 << (at[1] - '0');
	return metrics;
}

static void check_random_plans(struct __test_metadata *_metadata, const char *chip,
			       void (*write)(FILE *out, struct problem *problem))
{
	struct gputally_target *target;

	ASSERT_EQ(0, gputally_target_of_chip(chip, &target, NULL));
	for (int seed = 0; seed < 400; seed++) {
		struct gputally_catalog *catalog = gputally_catalog_new();
		struct problem problem = {};
		struct gputally_pass *passes;
		unsigned int planned = 0;
		static char text[8192];
		FILE *out = fmemopen(text, sizeof(text), "w");
		int count;

		srand48(seed);
		fputs("gputally-catalog 1\n", out);
		write(out, &problem);
		fclose(out);
		ASSERT_EQ(0, gputally_catalog_add(catalog, "test", text, strlen(text), NULL));
		count = gputally_plan_passes(catalog, NULL, target, "M0,M1,M2,M3,M4,M5,M6,M7,M0",
					     &passes, NULL);
		ASSERT_EQ(fewest_passes(&problem), count) TH_LOG("seed %d", seed);

		for (struct gputally_pass *pass = passes; pass < passes + count; pass++) {
			unsigned int metrics = metrics_of(pass);
			int set = gputally_set_get(pass->set, "name")[1] - '0';

			ASSERT_TRUE(fits(&problem, metrics) && !(planned & metrics));
			for (size_t m = 0; m < METRICS; m++)
				ASSERT_TRUE(!(metrics >> m & 1) || (problem.sets[m] >> set & 1));
			planned |= metrics;
		}
		ASSERT_EQ((1 << METRICS) - 1, planned);
		free(passes);
		gputally_catalog_free(catalog);
	}
	gputally_target_free(target);
}

TEST(amd_passes_are_the_fewest_that_keep_to_the_slots_and_split_no_metric)
{
	check_random_plans(_metadata, "gfx90a", write_amd);
}

TEST(intel_passes_are_the_fewest_sets)
{
	check_random_plans(_metadata, "tglgt2", write_intel);
}

TEST(sets_and_metrics_describe_themselves)
{
	static const char text[] =
		"gputally-catalog 1\nset S\nchips xe2\ndescription About it\n"
		"metric M\nvalue PEC[0] / 2\nusage Tier3 Draw\nkind throughput\n"
		"group G\nunit bytes\nmetric N\nvalue 1\nusage Frontier\n";
	struct gputally_catalog *catalog = gputally_catalog_new();
	struct gputally_metric_info metric = { sizeof(metric) };
	struct gputally_set_info set = { sizeof(set) };
	const struct gputally_set *first;
	struct gputally_target *target;

	ASSERT_EQ(0, gputally_catalog_add(catalog, "test", text, strlen(text), NULL));
	ASSERT_EQ(0, gputally_target_of_chip("LNL", &target, NULL));
	first = gputally_catalog_set(catalog, 0);
	ASSERT_EQ(0, gputally_set_describe(first, target, &set, NULL));
	EXPECT_STREQ("About it", set.description);
	EXPECT_EQ(GPUTALLY_DOMAIN_GPU, set.domain);
	EXPECT_EQ(576, set.report_size);
	EXPECT_EQ(2, set.metric_count);

	ASSERT_EQ(0, gputally_metric_describe(gputally_set_metric(first, 0), &metric, NULL));
	EXPECT_EQ(3, metric.tier);
	EXPECT_EQ(GPUTALLY_KIND_THROUGHPUT, metric.kind);
	EXPECT_EQ(GPUTALLY_TYPE_FLOAT, metric.type);
	EXPECT_STREQ("G", metric.group);
	EXPECT_STREQ("", metric.description);
	ASSERT_EQ(0, gputally_metric_describe(gputally_set_metric(first, 1), &metric, NULL));
	EXPECT_EQ(1, metric.tier);
}

TEST_HARNESS_MAIN
