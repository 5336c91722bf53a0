// SPDX-License-Identifier: MIT
/* Pools, and the life of a query: begun, ended, ready, read. */
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

#include "pool.h"

#define MAX_QUERIES	(1 << 20)

static int take_options(struct gputally_pool *pool, const struct gputally_pool_options *options,
			struct gputally_error *error)
{
	if (options->count > MAX_QUERIES)
		return tally_fail(error, EINVAL, "a pool has at most %d queries", MAX_QUERIES);
	if (options->queue > GPUTALLY_QUEUE_COMPUTE)
		return tally_fail(error, EINVAL, "there is no kind of queue %u", options->queue);
	if (options->register_count > GPUTALLY_POOL_MAX_REGISTERS)
		return tally_fail(error, EINVAL, "a query reads at most %d registers of yours",
				  GPUTALLY_POOL_MAX_REGISTERS);

	pool->queue = options->queue;
	for (; pool->register_count < options->register_count; pool->register_count++)
		pool->registers[pool->register_count] = options->registers[pool->register_count];
	pool->count = options->count ?: 1;
	pool->queries = calloc(pool->count, sizeof(*pool->queries));
	return pool->queries ? 0 : tally_no_memory(error);
}

/* @stream is NULL for a pool of pipeline statistics. */
static int create(struct gputally_stream *stream, const struct gputally_target *target,
		  const struct gputally_pool_options *options, struct gputally_pool **pool,
		  struct gputally_error *error)
{
	struct gputally_pool *new = calloc(1, sizeof(*new));
	struct gputally_pool_options known;
	int ret;

	if (!new)
		return tally_no_memory(error);
	new->stream = stream;
	new->kind = !stream ? &tally_statistics_queries :
		    tally_is_amd(target) ? &tally_amd_queries : &tally_oa_queries;
	ret = tally_copy_options(&known, sizeof(known), options, error) ?:
	      take_options(new, &known, error) ?: new->kind->init(new, target, error) ?:
	      tally_pool_metrics_init(new, stream ? stream->query_set :
						    gputally_catalog_set(new->catalog, 0),
				      target, known.metrics, error);
	if (!ret && new->slot_size > SIZE_MAX / 2 / new->count)
		ret = tally_no_memory(error);
	if (ret) {
		gputally_pool_free(new);
		return ret;
	}
	new->slot_size += -new->slot_size % SLOT_ALIGNMENT;
	*pool = new;
	return 0;
}

int gputally_pool_new(struct gputally_stream *stream, const struct gputally_pool_options *options,
		      struct gputally_pool **pool, struct gputally_error *error)
{
	struct gputally_get_config config = { .size = sizeof(config) };

	*pool = NULL;
	if (!stream->query_set)
		return tally_fail(error, EINVAL,
				  "the stream was not opened with GPUTALLY_STREAM_QUERIES");
	if (!stream->ops->hand_over)	/* a DRM driver's stream, which keeps its set */
		return create(stream, stream->target, options, pool, error);
	if (ioctl(stream->fd, GPUTALLY_IOCTL_GET_CONFIG, &config))
		return tally_fail_errno(error, "asking what the stream counts");
	if (config.out_generation != FIRST_GENERATION)
		return tally_fail(error, ESTALE,
				  "the stream has been reconfigured: queries of another set need a new one");
	return create(stream, stream->target, options, pool, error);
}

int gputally_pool_new_statistics(const struct gputally_target *target,
				 const struct gputally_pool_options *options,
				 struct gputally_pool **pool, struct gputally_error *error)
{
	*pool = NULL;
	return create(NULL, target, options, pool, error);
}

void gputally_pool_free(struct gputally_pool *pool)
{
	if (!pool)
		return;
	tally_pool_metrics_fini(pool);
	gputally_catalog_free(pool->catalog);
	free(pool->queries);
	free(pool);
}

size_t gputally_pool_size(const struct gputally_pool *pool)
{
	return pool->count * pool->slot_size;
}

int gputally_pool_bind(struct gputally_pool *pool, void *memory, uint64_t gpu_address,
		       struct gputally_error *error)
{
	if (!memory || ((uintptr_t)memory | gpu_address) % SLOT_ALIGNMENT)
		return tally_fail(error, EINVAL, "a pool's memory must be aligned to %d bytes",
				  SLOT_ALIGNMENT);
	if (pool->kind != &tally_amd_queries && pool->intel.chip->generation->has_32bit_addresses &&
	    gpu_address + gputally_pool_size(pool) > UINT32_MAX)
		return tally_fail(error, EINVAL, "Haswell's addresses have 32 bits");

	pool->memory = memset(memory, 0, gputally_pool_size(pool));
	pool->open = NULL;
	for (size_t i = 0; i < pool->count; i++)
		pool->queries[i] = (struct query){ gpu_address + i * pool->slot_size };
	return 0;
}

static int check_query(const struct gputally_pool *pool, uint32_t query,
		       struct gputally_error *error)
{
	if (query >= pool->count)
		return tally_fail(error, EINVAL, "the pool's queries end at %u, not %u",
				  pool->count - 1, query);
	return 0;
}

static int check_can_begin(struct gputally_pool *pool, const struct query *query,
			   struct gputally_error *error)
{
	uint32_t end_reason = pool->stream ? gputally_stream_counts(pool->stream)->end_reason : 0;

	if (!pool->memory)
		return tally_fail(error, EINVAL, "the pool has no memory: bind some first");
	if (end_reason)
		return tally_fail(error, EPIPE, "the stream has ended: %s",
				  gputally_end_reason_text(end_reason));
	return pool->kind->check_begin ? pool->kind->check_begin(pool, query, error) : 0;
}

int gputally_query_begin(struct gputally_pool *pool, uint32_t query, uint32_t flags,
			 uint32_t *dwords, size_t capacity, struct gputally_error *error)
{
	struct commands commands = { dwords, capacity };
	int ret = check_query(pool, query, error);
	struct query next;

	if (ret)
		return ret;
	if (flags & ~GPUTALLY_QUERY_ACCUMULATE)
		return tally_fail(error, E2BIG, "a flag needs a newer libgputally");
	if (flags && pool->kind != &tally_amd_queries)
		return tally_fail(error, ENOTSUP, "only AMD's queries accumulate");
	next = (struct query){ pool->queries[query].address, pool->last_ticket + 1 ?: 1, flags };
	ret = dwords ? check_can_begin(pool, &next, error) : 0;
	if (ret)
		return ret;

	/* A command buffer that is submitted again has the same ticket, so undo its last end. */
	pool->kind->emit_store(pool, &commands, SLOT_AT(&next, struct slot, ended), 0);
	pool->kind->emit_store(pool, &commands, SLOT_AT(&next, struct slot, begun), next.ticket);
	pool->kind->emit_edge(pool, &commands, &next, BEGIN);
	ret = tally_commands_result(&commands, error);
	if (ret > 0 && dwords) {
		pool->queries[query] = next;
		pool->last_ticket = next.ticket;
		pool->open = &pool->queries[query];
	}
	return ret;
}

int gputally_query_end(struct gputally_pool *pool, uint32_t query, uint32_t *dwords,
		       size_t capacity, struct gputally_error *error)
{
	struct commands commands = { dwords, capacity };
	int ret = check_query(pool, query, error);
	const struct query *ending;

	if (ret)
		return ret;
	ending = &pool->queries[query];
	if (dwords && (!ending->ticket ||
		       (pool->kind == &tally_amd_queries && ending != pool->open)))
		return tally_fail(error, EINVAL, "query %u has not been begun", query);

	pool->kind->emit_edge(pool, &commands, ending, END);
	pool->kind->emit_store(pool, &commands, SLOT_AT(ending, struct slot, ended),
			       ending->ticket);
	ret = tally_commands_result(&commands, error);
	if (ret > 0 && dwords)
		pool->open = NULL;
	return ret;
}

static const struct slot *slot_of(const struct gputally_pool *pool, uint32_t query)
{
	return (const void *)(pool->memory + query * pool->slot_size);
}

bool gputally_query_ready(const struct gputally_pool *pool, uint32_t query)
{
	return query < pool->count && pool->queries[query].ticket &&
	       __atomic_load_n(&slot_of(pool, query)->ended, __ATOMIC_ACQUIRE) ==
	       pool->queries[query].ticket;
}

int gputally_query_result(struct gputally_pool *pool, uint32_t query,
			  const struct gputally_span **span, struct gputally_error *error)
{
	int ret = check_query(pool, query, error);

	*span = NULL;
	if (ret)
		return ret;
	if (!gputally_query_ready(pool, query))
		return tally_fail(error, EAGAIN, "query %u is not ready", query);
	if (slot_of(pool, query)->begun != pool->queries[query].ticket)
		return tally_fail(error, ENODATA, "the end of query %u ran, but not its begin",
				  query);

	pool->span = (struct gputally_span){
		.id = query, .reports = 1, .values = pool->values, .status = pool->status,
	};
	ret = pool->kind->decode(pool, &pool->queries[query], slot_of(pool, query), error) ?:
	      tally_pool_calculate(pool, !pool->queries[query].accumulates, error);
	if (!ret)
		*span = &pool->span;
	return ret;
}
