// SPDX-License-Identifier: MIT
/* Two sides compared, and an exit status that "git bisect run" understands. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "commands.h"
#include "compare/compare.h"
#include "import/dispatches/dispatches.h"

#define EXIT_CANNOT_TELL	125	/* git bisect skips such a commit */
#define VERSUS			"vs"

/* The files of one side. */
struct operands {
	char *const *paths;
	size_t count;
};

static void split_operands(char *const *words, struct operands sides[2])
{
	size_t count = 0, versus = 0;

	while (words[count])
		count++;
	while (versus < count && strcmp(words[versus], VERSUS) != 0)
		versus++;
	if (count == 1)
		bad_usage(&diff_command, "the second recording is missing");
	if (count > 2 && (!versus || versus >= count - 1))
		bad_usage(&diff_command,
			  "unexpected argument \"%s\": put \"%s\" between the two sides' files",
			  words[2], VERSUS);
	sides[0] = (struct operands){ words, count == 2 ? 1 : versus };
	sides[1] = count == 2 ? (struct operands){ words + 1, 1 } :
				(struct operands){ words + versus + 1, count - versus - 1 };
}

static bool has_profile(const struct operands *operands, const struct options *options)
{
	for (size_t i = 0; i < operands->count; i++)
		if (is_profile_for(&diff_command, (char *[]){ operands->paths[i], NULL }, options))
			return true;
	return false;
}

static void read_side(struct side *side, const struct operands *operands, bool are_profiles,
		      const struct options *options)
{
	*side = (struct side){ .is_compared = true };
	for (size_t i = 0; i < operands->count; i++) {
		struct replay replay;

		if (are_profiles) {
			side_read_profile(side, operands->paths[i], options);
			continue;
		}
		replay_open(&replay, operands->paths[i]);
		side_read_recording(side, &replay, options);
		replay_close(&replay);
	}
}

static void read_sides(struct side sides[2], const struct options *options)
{
	struct operands operands[2];
	bool are_profiles;

	split_operands(options->operands, operands);
	if ((options->calc_flags & GPUTALLY_CALC_BY_CONTEXT) && !options->by_process)
		bad_usage(&diff_command,
			  "contexts have other ids in each run: use --by marker or process");
	are_profiles = has_profile(&operands[0], options) || has_profile(&operands[1], options);
	if (options->device && !are_profiles)
		bad_usage(&diff_command, "-d is for rocprofiler's results");
	if (options->work && are_profiles)
		bad_usage(&diff_command, "--work is for recordings");
	for (size_t i = 0; i < 2; i++)
		read_side(&sides[i], &operands[i], are_profiles, options);
}

/* These go to standard error, so that they are seen whatever the format. */
static void tell_problems_and_verdicts(const struct comparison *comparison)
{
	fflush(stdout);
	if (comparison->by_marker && !comparison->count)
		warnx("neither side has a marker: use \"gputally mark\" while recording");
	if (comparison->by_process && !comparison->count)
		warnx("neither side knows of a process that used the GPU");
	for (size_t i = 0; i < comparison->problem_count; i++)
		warnx("%s", comparison->problems[i]);
	for (size_t i = 0; i < comparison->verdict_count; i++)
		if (comparison->verdicts[i].reason)
			warnx("%s", comparison->verdicts[i].reason);
	if (comparison->outcome == OUTCOME_FAIL && comparison->neighbour_count &&
	    !comparison->by_process)
		warnx("the counters include the work of other processes, such as %s",
		      comparison->neighbours->name);
}

static int run_diff(const struct options *options)
{
	static const int statuses[] = {
		[OUTCOME_PASS] = EXIT_SUCCESS,
		[OUTCOME_UNKNOWN] = EXIT_CANNOT_TELL,
		[OUTCOME_FAIL] = EXIT_FAILURE,
	};
	static struct comparison comparison;
	static struct side sides[2];

	read_sides(sides, options);
	comparison = (struct comparison){
		.by_marker = options->calc_flags & GPUTALLY_CALC_BY_MARKER,
		.by_process = options->by_process,
		.by_kernel = options->by_kernel,
		.shows_all = options->all || options->metrics,
		.repeats = { sides[0].runs.repeats, sides[1].runs.repeats },
	};
	gather_problems(&comparison, sides);
	find_changes(&comparison, sides, options);
	find_causes(&comparison, sides, options->work);
	judge_limits(&comparison, sides, &diff_command, options);

	options->printer->comparison(&comparison);
	tell_problems_and_verdicts(&comparison);
	if (options->limit_count)
		return statuses[comparison.outcome];
	return sides[0].is_damaged || sides[1].is_damaged ? EXIT_FAILURE : EXIT_SUCCESS;
}

const struct command diff_command = {
	.name = "diff",
	.synopsis = "A B | A... vs B... [-m A,B] [--by WHAT] [--fail-above METRIC=5%]",
	.purpose = "Say what changed from side A to side B and why, and fail if it is too much",
	.examples = "diff old.rec new.rec\n"
		    "diff old.rec new.rec --by marker --fail-above GpuCoreClocks=5%\n"
		    "diff old-*.rec vs new-*.rec --fail-above GpuTime=100ms",
	.options = OPTIONS(OPT_SET, OPT_METRICS, OPT_ALL, OPT_BY, OPT_CATALOG, OPT_FORMAT,
			   OPT_PER_INSTANCE, OPT_FAIL_ABOVE, OPT_FAIL_BELOW, OPT_SYSINFO,
			   OPT_KERNEL, OPT_DEVICE, OPT_WORK, OPT_FROM, OPT_UNTIL),
	.prints = DOCUMENT_COMPARISON,
	.operand = "the first recording",
	.max_operands = INT_MAX,
	.run = run_diff,
};
