// SPDX-License-Identifier: MIT
/* The description of a GPU: text, so that recordings can carry facts that are added later. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "amd.h"
#include "intel.h"
#include "target.h"

#define MAX_TARGET_SIZE	16384

static int parse(struct gputally_target *target, const char *text, struct gputally_error *error)
{
	size_t size = strlen(text), bad_offset;
	char *rest, *line;
	int ret;

	if (size > MAX_TARGET_SIZE)
		return tally_fail(error, EINVAL, "the GPU's description is longer than %d bytes",
				  MAX_TARGET_SIZE);
	ret = tally_copy_text(text, size, &target->text, &bad_offset);
	if (ret == -EILSEQ)
		return tally_fail(error, EINVAL, "the GPU's description is not text at byte %zu",
				  bad_offset);
	target->strings = strdup(text);
	if (ret || !target->strings)
		return tally_no_memory(error);

	for (rest = target->strings; (line = tally_next_line(&rest));) {
		char *key = strsep(&line, BLANKS);
		struct target_entry *entry;

		if (!line)
			continue;
		entry = tally_append(&target->entries, &target->count, sizeof(*entry));
		if (!entry)
			return tally_no_memory(error);
		entry->key = key;
		entry->value = line + strspn(line, BLANKS);
	}
	if (!gputally_target_get(target, "chip"))
		return tally_fail(error, EINVAL, "the GPU's description names no chip");
	return 0;
}

int gputally_target_new(const char *text, struct gputally_target **target,
			struct gputally_error *error)
{
	int ret;

	*target = calloc(1, sizeof(**target));
	ret = *target ? parse(*target, text, error) : tally_no_memory(error);
	if (ret) {
		gputally_target_free(*target);
		*target = NULL;
	}
	return ret;
}

void gputally_target_free(struct gputally_target *target)
{
	if (!target)
		return;
	free(target->entries);
	free(target->strings);
	free(target->text);
	free(target);
}

/* Takes over @target. A target at *@place changes in place, because callers have its pointer. */
void tally_target_replace(struct gputally_target **place, struct gputally_target *target)
{
	struct gputally_target old;

	if (!*place) {
		*place = target;
		return;
	}
	old = **place;
	**place = *target;
	*target = old;
	gputally_target_free(target);
}

/* Strings that were taken from @target are no longer valid afterwards. */
int tally_target_add(struct gputally_target *target, const char *key, const char *value,
		     struct gputally_error *error)
{
	struct gputally_target *longer;
	char *text;
	int ret;

	if (asprintf(&text, "%s%s %s\n", target->text, key, value) < 0)
		return tally_no_memory(error);
	ret = gputally_target_new(text, &longer, error);
	if (!ret)
		tally_target_replace(&target, longer);
	free(text);
	return ret;
}

const char *gputally_target_get(const struct gputally_target *target, const char *key)
{
	for (size_t i = 0; target && i < target->count; i++)
		if (!strcmp(target->entries[i].key, key))
			return target->entries[i].value;
	return NULL;
}

bool tally_target_number(const struct gputally_target *target, const char *key, int64_t *number)
{
	const char *text = gputally_target_get(target, key);
	char *end;

	if (!text)
		return false;
	errno = 0;
	*number = (int64_t)strtoull(text, &end, text[0] == '0' && text[1] == 'x' ? 16 : 10);
	return !errno && !*end;
}

/*
 * @source says where the samples come from; NULL means the module. @format is the format of
 * the reports; 0 means the chip's usual one.
 * @counted has the events of an AMD GPU's stream, and any further dies; or is NULL.
 * On Intel, @info's out_unit may be EVERY_UNIT.
 */
int tally_target_from_info(const struct gputally_info *info, uint32_t format, const char *source,
			   const struct amd_gpu *counted, struct gputally_target **target,
			   struct gputally_error *error)
{
	const struct intel_chip *chip = tally_intel_chip_of(info);
	char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);
	int ret;

	if (!out)
		return tally_no_memory(error);
	fprintf(out, "chip %s\nfamily %s\npci_id %04x:%04x\npci_address %s\ndriver %s\nsource %s\n",
		chip ? chip->name : info->out_chip, info->out_family, info->out_vendor_id,
		info->out_device_id, info->out_pci_address, info->out_driver, source ?: "module");
	if (info->out_vendor_id == AMD_VENDOR_ID) {
		tally_amd_print_target(out, info, counted);
	} else {
		if (format || chip)
			fprintf(out, "format %u\n", format ?: chip->generation->format);
		if (chip && strcmp(chip->base, chip->name) != 0)
			fprintf(out, "base_chip %s\n", chip->base);
		tally_intel_print_units(out, chip, info->out_unit);
		tally_intel_print_constants(out, chip, info);
	}
	ret = fclose(out) ? tally_no_memory(error) : gputally_target_new(text, target, error);
	free(text);
	return ret;
}

int gputally_target_of_chip(const char *chip, struct gputally_target **target,
			    struct gputally_error *error)
{
	struct gputally_info info = { .out_unit = EVERY_UNIT };
	const struct intel_chip *intel;
	const char *family;

	for (size_t i = 0; chip[i] && i + 1 < sizeof(info.out_chip); i++)
		info.out_chip[i] = (char)tolower((unsigned char)chip[i]);
	intel = tally_intel_chip_named(info.out_chip);
	family = intel ? intel->generation->family : tally_amd_family(info.out_chip);
	*target = NULL;
	if (!family)
		return tally_fail(error, ENOENT,
				  "\"%.30s\" is not a chip such as tglgt2, lnl or gfx90a", chip);
	snprintf(info.out_family, sizeof(info.out_family), "%s", family);
	info.out_vendor_id = intel ? INTEL_VENDOR_ID : AMD_VENDOR_ID;
	return tally_target_from_info(&info, 0, "name", NULL, target, error);
}
