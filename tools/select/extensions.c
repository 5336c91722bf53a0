// SPDX-License-Identifier: MIT
/* Metrics that the user adds to a set: the formulas of -m, and the sets that extend another. */
#include <string.h>

#include "select.h"

static const char *name_of(const struct gputally_set *set)
{
	return gputally_set_get(set, "name");
}

static bool extends(const struct gputally_set *extension, const struct gputally_set *base)
{
	return base && !strcasecmp(gputally_set_get(extension, "extends") ?: "", name_of(base));
}

/* Returns NULL if @extension is not for this GPU, or after a warning. */
static const struct gputally_set *try_extension(struct gputally_catalog *catalog,
						const struct gputally_set *base,
						const struct gputally_set *extension,
						const struct gputally_target *target)
{
	const struct gputally_set *set;
	struct gputally_error error;
	int ret = gputally_catalog_extend(catalog, base, extension, target, &set, &error);

	/* A saved catalog with a mistake must not stop every command. */
	if (ret && ret != -ENOTSUP)
		warnx("set %s is left out: %s", name_of(extension), error.message);
	return set;
}

/*
 * Makes each set with "extends" usable on the GPU @target. The set of a recording, @recorded,
 * takes the place of any other of its name as what is extended. It may be NULL.
 */
void complete_extensions(struct gputally_catalog *catalog, const struct gputally_target *target,
			 const struct gputally_set *recorded)
{
	const struct gputally_set *extension;

	for (size_t i = 0; target && (extension = gputally_catalog_set(catalog, i)); i++) {
		const char *base = gputally_set_get(extension, "extends");

		if (base && !strcasecmp(base, name_of(extension)))
			warnx("set %s is left out: it has the name of the set it extends", base);
		else if (base && !gputally_catalog_find(catalog, target, name_of(extension)))
			try_extension(catalog, extends(extension, recorded) ? recorded :
					       gputally_catalog_find(catalog, target, base),
				      extension, target);
	}
}

bool is_extended(const struct gputally_catalog *catalog, const struct gputally_set *set)
{
	const struct gputally_set *extension;

	for (size_t i = 0; (extension = gputally_catalog_set(catalog, i)); i++)
		if (extends(extension, set))
			return true;
	return false;
}

/* Returns @set with the metrics of every set of @catalog that extends it. */
const struct gputally_set *with_extensions(struct gputally_catalog *catalog,
					   const struct gputally_target *target,
					   const struct gputally_set *set)
{
	const struct gputally_set *extension, *longer = set;

	for (size_t i = 0; (extension = gputally_catalog_set(catalog, i)); i++)
		if (extends(extension, set))
			longer = try_extension(catalog, longer, extension, target) ?: longer;
	return longer;
}

/* The new set keeps the name of @base, under which other readers of a capture know it. */
int add_formulas(struct gputally_catalog *catalog, const struct gputally_target *target,
		 const struct gputally_set *base, const char *formulas,
		 const struct gputally_set **set, struct gputally_error *error)
{
	struct gputally_catalog *own = must(gputally_catalog_new());
	char *text;
	int ret;

	*set = NULL;
	if (asprintf(&text, "gputally-catalog 1\nset %s\nextends %s\n%s", name_of(base),
		     name_of(base), formulas) < 0)
		must(NULL);
	ret = gputally_catalog_add(own, "the formulas", text, strlen(text), error) ?:
	      gputally_catalog_extend(catalog, base, gputally_catalog_set(own, 0), target, set,
				      error);
	gputally_catalog_free(own);
	free(text);
	return ret;
}

/* Returns @set with the formulas of -m, if there are any. */
const struct gputally_set *with_formulas(struct gputally_catalog *catalog,
					 const struct gputally_target *target,
					 const struct gputally_set *set,
					 const struct options *options)
{
	struct gputally_error error;

	/* If it does not fit, the library will say why. */
	if (!options->formulas || !gputally_set_fits(set, target))
		return set;
	if (add_formulas(catalog, target, set, options->formulas, &set, &error))
		errx(1, "-m: %s", error.message);
	return set;
}

/* Returns the first set that has all that -m names, directly or in formulas, with the formulas. */
const struct gputally_set *set_for_formulas(struct gputally_catalog *catalog,
					    const struct gputally_target *target,
					    const struct options *options)
{
	const struct gputally_set *base, *set, *first = NULL;
	char missing[NAME_SIZE];
	size_t count = 0;

	while (gputally_catalog_set(catalog, count))
		count++;
	for (size_t i = 0; i < count; i++) {
		struct gputally_error error;

		base = gputally_catalog_set(catalog, i);
		if (!gputally_set_fits(base, target))
			continue;
		if (!add_formulas(catalog, target, base, options->formulas, &set, &error) &&
		    has_metrics(set, options->metrics, missing))
			return set;
		first = first ?: base;
	}
	return with_formulas(catalog, target, first ?: set_by_name(catalog, target, DEFAULT_SET),
			     options);
}
