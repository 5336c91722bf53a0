// SPDX-License-Identifier: MIT
/* What JSON says of a run beside its counters: its processes, and the facts of a recording. */
#include "json.h"
#include "measure/run_facts.h"
#include "processes/processes.h"

static json_t *count_to_json(uint64_t count, bool is_known)
{
	return is_known ? json_integer((json_int_t)count) : json_null();
}

static json_t *process_to_json(const struct process *process)
{
	json_t *engines = json_object();

	for (size_t i = 0; i < process->engine_count; i++)
		json_object_set_new(engines, process->engines[i].name,
				    count_to_json(process->engines[i].ns, true));
	return must(json_pack("{s:s, s:i, s:b, s:o, s:o, s:b, s:o}", "process", process->name,
			      "pid", process->pid, "workload", process->is_workload,
			      "engine_ns", count_to_json(process->engine_ns, process->engine_count),
			      "engines", engines, "engine_ns_is_partial", process->is_partial,
			      "memory_bytes",
			      count_to_json(process->memory_bytes, process->has_memory)));
}

static json_t *share_to_json(const struct results *results, const struct process_share *share)
{
	json_t *object = share->process ? process_to_json(share->process) :
					  json_pack("{s:s, s:n}", "process", share->name, "pid");
	struct gputally_context part;

	if (share->group == NO_COUNTERS)
		return object;
	part = counted_part(results->calc, share);
	json_object_update_new(object, counted_part_to_json(results, &part, share->group));
	return object;
}

static json_t *processes_to_json(const struct results *results)
{
	struct process_share *shares;
	size_t count = process_shares(results->processes, results->calc, &shares);
	json_t *array = json_array();

	for (size_t i = 0; i < count; i++)
		json_array_append_new(array, share_to_json(results, &shares[i]));
	free(shares);
	return array;
}

static json_t *neighbours_to_json(const struct neighbours *neighbours)
{
	return must(json_pack("{s:o, s:o}", "engine_ns", count_to_json(neighbours->engine_ns, true),
			      "percent", real_to_json(neighbours_percent(neighbours))));
}

static json_t *facts_to_json(const struct run_facts *facts, const struct gputally_target *target)
{
	return must(json_pack("{s:s?, s:s?, s:o, s:s?, s:s?, s:s?, s:s?, s:o}",
			      "command", facts->command, "ended_by", run_ending_name(facts->ending),
			      "exit_status", facts->ending == ENDING_COMMAND ?
				json_integer(facts->exit_status) : json_null(),
			      "date", facts->date, "host", facts->host, "kernel", facts->kernel,
			      "version", facts->version,
			      "source", text_to_json(gputally_target_get(target, "source") ?: "")));
}

json_t *with_run_and_processes(json_t *document, const struct results *results)
{
	if (results->facts && results->facts->date)
		json_object_set_new(document, "run",
				    facts_to_json(results->facts, results->target));
	if (results->neighbours && results->neighbours->were_watched)
		json_object_set_new(document, "other_processes",
				    neighbours_to_json(results->neighbours));
	if (results->processes)
		json_object_set_new(document, "processes", processes_to_json(results));
	return document;
}
