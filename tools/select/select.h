/* SPDX-License-Identifier: MIT */
/* From the options to a GPU, a metric set, and the passes that measure the metrics. */
#ifndef SELECT_H
#define SELECT_H

#include "cli/options.h"

#define DEFAULT_SET	"Basic"

/* sources.c */

/* Where samples come from: the module, or the GPU's DRM driver. */
struct source {
	int (*next)(int index);
	int (*open)(int index, struct gputally_device **device, struct gputally_error *error);
};

/* The last is for a command without --source. It has the module's GPUs, or else the drivers'. */
extern const struct source module_source, drm_source, any_source;

/* The timer of xe's stream goes on running, and reads registers that are gone. */
#define XE_HAZARD \
	"xe crashes the kernel if the system suspends, or xe is unbound, during --source drm"

struct stream_request {
	const struct gputally_set *set;	/* NULL to attach to the running capture */
	struct gputally_stream_options options;
	/* On AMD: do not make do with the global blocks, as the module would without a refusal. */
	bool wants_all_blocks;
	bool wants_media_unit;	/* for this stream, or for one that will run beside it */
};

const struct source *source_of(const struct options *options);
bool is_from_driver(const struct gputally_device *device);
struct gputally_device *open_from_driver(const struct gputally_device *device);
bool reaches_only_global_blocks(const struct gputally_device *device);
void tell_xe_hazard(const struct gputally_device *device);
void tell_source(const struct options *options, const struct gputally_device *device);
bool fall_back_to_driver(const struct options *options, struct gputally_device **device,
			 const struct stream_request *request, struct gputally_stream **stream,
			 struct gputally_error *error);
int open_stream_on_either(const struct options *options, struct gputally_device **device,
			  const struct stream_request *request, struct gputally_stream **stream,
			  struct gputally_error *error);

/* devices.c */
typedef void (*gpu_visitor)(const char *address, const char *pci_id, void *context);

/* The GPU that a command describes without measuring: that of --chip, or else a device. */
struct subject {
	const struct gputally_target *target;
	struct gputally_target *chip;
	struct gputally_device *device;
};

int device_at(const struct source *source, const char *address);
struct gputally_device *open_device(const struct options *options);
void subject_open(struct subject *subject, const struct options *options);
void subject_close(struct subject *subject);
void visit_unsupported_gpus(const struct source *source, gpu_visitor visit, void *context);
void drm_nodes_of(const char *address, char *names, size_t size);
int open_render_node(const char *address);

/* catalogs.c */
char *load_catalog(struct gputally_catalog *catalog, const char *path, size_t *size);
struct gputally_catalog *load_catalogs(const struct options *options);
struct gputally_catalog *load_catalogs_for(const struct options *options, const char *only_set);
void add_builtin_sets(struct gputally_catalog *catalog);
struct gputally_catalog *with_known_sets(struct gputally_catalog *catalog);

/* extensions.c */
void complete_extensions(struct gputally_catalog *catalog, const struct gputally_target *target,
			 const struct gputally_set *recorded);
bool is_extended(const struct gputally_catalog *catalog, const struct gputally_set *set);
const struct gputally_set *with_extensions(struct gputally_catalog *catalog,
					   const struct gputally_target *target,
					   const struct gputally_set *set);
int add_formulas(struct gputally_catalog *catalog, const struct gputally_target *target,
		 const struct gputally_set *base, const char *formulas,
		 const struct gputally_set **set, struct gputally_error *error);
const struct gputally_set *with_formulas(struct gputally_catalog *catalog,
					 const struct gputally_target *target,
					 const struct gputally_set *set,
					 const struct options *options);
const struct gputally_set *set_for_formulas(struct gputally_catalog *catalog,
					    const struct gputally_target *target,
					    const struct options *options);

/* saved.c */
char *saved_catalog_path(const char *source);
void add_saved_sets(struct gputally_catalog *catalog);

/* metric_names.c */
bool next_name(const char **list, char name[NAME_SIZE]);
bool is_raw_counter(const char *name);
const struct gputally_metric *find_metric(const struct gputally_set *set, const char *name);
const struct gputally_set *set_with(const struct gputally_catalog *catalog,
				    const struct gputally_target *target, const char *set_name,
				    const char *metric);
const struct gputally_set *set_by_name(const struct gputally_catalog *catalog,
				       const struct gputally_target *target, const char *name);
bool has_metrics(const struct gputally_set *set, const char *metrics, char name[NAME_SIZE]);
void check_metrics(const struct gputally_set *set, const char *metrics);
void check_metrics_anywhere(const struct gputally_catalog *catalog,
			    const struct gputally_target *target, const char *metrics);
void tell_left_out(const struct gputally_set *set, const struct gputally_target *target,
		   struct gputally_calc *calc, const char *remedy);
double timestamp_hz(const struct gputally_target *target);
bool is_amd(const struct gputally_target *target);
bool is_from_igt(const struct gputally_target *target);
/* @calc may be NULL, and @name is in any letter case. */
bool calc_has_metric(struct gputally_calc *calc, const char *name);
/* The first returns NULL where the second exits. */
struct gputally_calc *try_calc(const struct gputally_set *set, const struct gputally_target *target,
			       const char *metrics, uint64_t flags);
struct gputally_calc *make_calc(const char *origin, const struct gputally_set *set,
				const struct gputally_target *target, const char *metrics,
				uint64_t flags);

/* choose_passes.c */
size_t choose_passes(struct gputally_catalog *catalog, const struct gputally_target *target,
		     const struct options *options, struct gputally_pass **passes);
__attribute__((noreturn))
void refuse_passes(const struct gputally_pass *passes, size_t count,
		   const struct gputally_target *target);

#endif
