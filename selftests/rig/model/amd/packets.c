// SPDX-License-Identifier: MIT
/* Users' PM4 packets: those that a profiler or a scripted workload needs, and no others. */
#include "model.h"

/* Bits of a header */
#define COMPUTE_SHADER		BIT(1)
#define RESET_FILTER_CAM	BIT(2)

#define UCONFIG_END		0x10000
#define SH_START		0x2c00
#define SPI_SHADER_PGM_LO_PS	0x2c08
#define COMPUTE_PERFCOUNT_ENABLE 0x2e0b
#define COMPUTE_PGM_LO		0x2e0c
#define   SHADER_SHIFT		8

/* Each with its index, from bit 8 up. */
enum event {
	PERFCOUNTER_START = 0x017, PERFCOUNTER_STOP = 0x018, PERFCOUNTER_SAMPLE = 0x01b,
	CS_PARTIAL_FLUSH = 0x407, VS_PARTIAL_FLUSH = 0x40f, PS_PARTIAL_FLUSH = 0x410,
	CACHE_FLUSH_TS = 0x504, CACHE_FLUSH_AND_INV_TS = 0x514, BOTTOM_OF_PIPE_TS = 0x528,
	CS_DONE = 0x62f, ZPASS_DONE = 0x115,
};

/* Sources and destinations of COPY_DATA and WRITE_DATA. 5 is immediate data as a source. */
enum { REGISTER, SOURCE_MEMORY, L2, COUNTER = 4, MEMORY, IMMEDIATE = 5, GPU_CLOCK = 9 };

#define COPY_64_BITS		BIT(16)
#define COPY_KNOWN_BITS		0x06116f0f	/* also the cache policies, and write confirm */
#define WRITE_ONE_ADDRESS	BIT(16)
#define WAIT_ON_MEMORY		BIT(4)
#define WAIT_OPERATION		0xe0

#define OCCLUSION_DUMP_STRIDE	16		/* bytes for each render backend */
#define INDEXING_BEGINS		7		/* in PERF_COUNTER_WINDOW; 0 ends it */

/* What the earlier packets of a buffer have set going. amdgpu's fence after it drains the pipe. */
struct pipe {
	const uint32_t *after_zpass;	/* the end of the last ZPASS_DONE packet */
	unsigned int ends_signaled;	/* end-of-pipe events since the last wait */
	bool holds_sample;		/* PERFCOUNTER_SAMPLE may not have reached the 3D blocks */
	bool index_announced;
};

struct packet {
	struct gpu *gpu;
	struct pipe *pipe;
	bool graphics;
	uint32_t header;
	const uint32_t *body;
	size_t length;		/* of the body */
};

/* Here and below, the result is what is wrong with the packet, or NULL. */
static const char *store(struct gpu *gpu, unsigned int destination, uint64_t address,
			 uint64_t value, unsigned int dwords)
{
	bool to_memory = destination == MEMORY || destination == L2;

	if (!to_memory && destination != REGISTER && destination != COUNTER)
		return "has an unknown destination";
	if (to_memory && (!address || address % (4ULL * dwords)))
		return "has a null or misaligned address";
	for (uint64_t i = 0; i < dwords; i++, value >>= 32)
		if (to_memory)
			memory_write(gpu, address + 4 * i, value);
		else
			registers_write(gpu, PACKET, address + i, value);
	return NULL;
}

static const char *set_uconfig_reg(const struct packet *packet)
{
	struct gpu *gpu = packet->gpu;

	if (packet->body[0] + packet->length - 1 > UCONFIG_END - UCONFIG_START)
		return "is beyond its registers";
	for (size_t i = 1; i < packet->length; i++) {
		uint32_t offset = UCONFIG_START + packet->body[0] + i - 1;

		/* The filter would drop a value that was last sent to another instance. */
		if (packet->graphics && is_gfx(gpu, GFX10) && slots_have_select(gpu, offset) &&
		    !(packet->header & RESET_FILTER_CAM))
			return "writes a select without resetting the filter";
		if (offset == GRBM_GFX_INDEX && !is_broadcast(packet->body[i]) &&
		    gpu->chip->features & WATCHES_INDEX && !packet->pipe->index_announced)
			return "narrows the index without telling the firmware";
		registers_write(gpu, PACKET, offset, packet->body[i]);
	}
	return NULL;
}

static void set_window(struct gpu *gpu, bool open)
{
	gpu->open_windows &= ~gpu->present_window;
	gpu->open_windows |= open ? gpu->present_window : 0;
}

/* The first and last register of each run that describes a dispatch. The model needs none. */
static bool is_dispatch_state(uint32_t offset, size_t count)
{
	static const uint32_t runs[][2] = {
		{ 0x2e04, 0x2e09 },	/* COMPUTE_START_X to COMPUTE_NUM_THREAD_Z */
		{ 0x2e12, 0x2e13 },	/* COMPUTE_PGM_RSRC1 and 2 */
		{ 0x2e15, 0x2e15 },	/* COMPUTE_RESOURCE_LIMITS */
		{ 0x2e18, 0x2e18 },	/* COMPUTE_TMPRING_SIZE */
		{ 0x2e28, 0x2e28 },	/* COMPUTE_PGM_RSRC3, from gfx10 */
		{ 0x2e2d, 0x2e2d },	/* COMPUTE_PGM_RSRC3 of gfx90a */
		{ 0x2e40, 0x2e4f },	/* COMPUTE_USER_DATA_0 to 15 */
	};

	for (size_t i = 0; i < ARRAY_SIZE(runs); i++)
		if (offset >= runs[i][0] && offset + count - 1 <= runs[i][1])
			return true;
	return false;
}

static const char *set_sh_reg(const struct packet *packet)
{
	uint32_t offset = SH_START + packet->body[0];
	struct gpu *gpu = packet->gpu;

	if (offset == COMPUTE_PERFCOUNT_ENABLE && packet->length == 2 && packet->body[1] <= 1)
		set_window(gpu, packet->body[1]);
	else if (offset == COMPUTE_PGM_LO && packet->length == 3)
		gpu->compute_shader = pair(packet->body + 1) << SHADER_SHIFT;
	else if (offset == SPI_SHADER_PGM_LO_PS && packet->length == 3)
		gpu->pixel_shader = pair(packet->body + 1) << SHADER_SHIFT;
	else if (!is_dispatch_state(offset, packet->length - 1))
		return "sets neither COMPUTE_PERFCOUNT_ENABLE nor the state of a shader";
	return NULL;
}

/* The shader runs once for each work group. */
static const char *dispatch_direct(const struct packet *packet)
{
	uint64_t groups = (uint64_t)packet->body[0] * packet->body[1] * packet->body[2];

	if (shader_is_code(packet->gpu, packet->gpu->compute_shader))
		return shader_run_code(packet->gpu, packet->gpu->compute_shader, groups) ? NULL :
		       "has a shader with an instruction that this chip or the model lacks";
	if (!work_run_shader(packet->gpu, packet->gpu->compute_shader, groups, COMPUTE_STAGE))
		return "has a shader that does not say what it costs";
	return NULL;
}

/* The shader runs once for each vertex. */
static const char *draw_index_auto(const struct packet *packet)
{
	if (!packet->graphics)
		return "draws on a compute queue";
	if (!work_run_shader(packet->gpu, packet->gpu->pixel_shader, packet->body[0], PIXEL_STAGE))
		return "has a shader that does not say what it costs";
	return NULL;
}

static const char *perf_counter_window(const struct packet *packet)
{
	if (!(packet->gpu->chip->features & WATCHES_INDEX))
		return "is unknown to this firmware";
	if (packet->body[0] != (packet->pipe->index_announced ? 0 : INDEXING_BEGINS))
		return "neither begins nor ends the use of the index";
	if (!is_broadcast(REG(packet->gpu, INDEX)))
		return "comes while the index is not at broadcast";
	packet->pipe->index_announced = packet->body[0];
	return NULL;
}

/* Each render backend writes its count of pixels, in which the top bit says that it is valid. */
static const char *dump_occlusion(const struct packet *packet)
{
	const struct chip *chip = packet->gpu->chip;
	const char *fault = packet->graphics ? NULL : "has a graphics event on a compute queue";

	for (size_t i = 0; !fault && i < (size_t)chip->engines * chip->arrays * chip->backends; i++)
		fault = store(packet->gpu, MEMORY,
			      pair(packet->body + 1) + i * OCCLUSION_DUMP_STRIDE, 1ULL << 63, 2);
	packet->pipe->after_zpass = packet->body + packet->length;
	return fault;
}

static const char *event_write(const struct packet *packet)
{
	uint32_t event = packet->body[0];

	if (packet->length != (event == ZPASS_DONE ? 3 : 1))
		return "has the wrong length";
	switch (event) {
	case ZPASS_DONE:
		return dump_occlusion(packet);
	case CS_PARTIAL_FLUSH:
		return NULL;
	case VS_PARTIAL_FLUSH:
	case PS_PARTIAL_FLUSH:
	case PERFCOUNTER_START:
	case PERFCOUNTER_STOP:
	case PERFCOUNTER_SAMPLE:
		break;
	default:
		return "has an unknown event";
	}
	if (!packet->graphics)
		return "has a graphics event on a compute queue";
	if (event == PERFCOUNTER_STOP && is_gfx(packet->gpu, GFX11))
		return "has PERFCOUNTER_STOP, which hangs gfx11";
	if (event == PERFCOUNTER_START || event == PERFCOUNTER_STOP)
		set_window(packet->gpu, event == PERFCOUNTER_START);
	packet->pipe->holds_sample |= event == PERFCOUNTER_SAMPLE;
	return NULL;
}

static const char *copy_data(const struct packet *packet)
{
	uint32_t control = packet->body[0], source = control & 0xf, value[2] = {};
	unsigned int dwords = control & COPY_64_BITS ? 2 : 1;
	struct gpu *gpu = packet->gpu;

	if (control & ~COPY_KNOWN_BITS)
		return "has unknown control bits";
	if ((source == REGISTER || source == COUNTER) && packet->pipe->holds_sample)
		return "reads a result before PERFCOUNTER_SAMPLE has left the pipe";
	for (uint64_t i = 0; i < dwords; i++)
		if (source == REGISTER || source == COUNTER)
			value[i] = registers_read(gpu, PACKET, packet->body[1] + i);
		else if (source == SOURCE_MEMORY || source == L2)
			value[i] = memory_read(gpu, pair(packet->body + 1) + 4 * i);
		else if (source == IMMEDIATE)
			value[i] = packet->body[1 + i];
		else if (source == GPU_CLOCK)
			value[i] = gpu->clocks >> 32 * i;
		else
			return "has an unknown source";
	return store(gpu, control >> 8 & 0xf, pair(packet->body + 3), pair(value), dwords);
}

static const char *write_data(const struct packet *packet)
{
	unsigned int destination = packet->body[0] >> 8 & 0xf;
	unsigned int step = destination == MEMORY || destination == L2 ? 4 : 1;
	uint64_t address = pair(packet->body + 1);
	const char *fault = NULL;

	for (size_t i = 3; i < packet->length && !fault; i++) {
		fault = store(packet->gpu, destination, address, packet->body[i], 1);
		if (!(packet->body[0] & WRITE_ONE_ADDRESS))
			address += step;
	}
	return fault;
}

/* All work is done at once, so the end of the pipe is now. */
static const char *end_of_pipe(const struct packet *packet, unsigned int data_select,
			       uint64_t address, uint64_t value)
{
	enum { NO_DATA, DATA_32, DATA_64, TIMESTAMP };
	uint32_t event = packet->body[0] & 0xf3f;

	if (event != CACHE_FLUSH_TS && event != CACHE_FLUSH_AND_INV_TS &&
	    event != BOTTOM_OF_PIPE_TS && event != CS_DONE)
		return "has an unknown event";
	if (data_select > TIMESTAMP)
		return "has an unknown source";
	if (packet->graphics && is_gfx(packet->gpu, GFX9) &&
	    packet->pipe->after_zpass != packet->body - 1)
		return "does not follow ZPASS_DONE, and so can hang gfx9";
	packet->pipe->ends_signaled++;
	if (data_select == NO_DATA)
		return NULL;
	if (data_select == TIMESTAMP)
		value = packet->gpu->clocks;
	return store(packet->gpu, MEMORY, address, value, data_select == DATA_32 ? 1 : 2);
}

static const char *event_write_eop(const struct packet *packet)
{
	if (!packet->graphics)
		return "has a graphics event on a compute queue";
	return end_of_pipe(packet, packet->body[2] >> 29, pair(packet->body + 1) << 16 >> 16,
			   pair(packet->body + 3));
}

static const char *release_mem(const struct packet *packet)
{
	if (packet->graphics && is_gfx(packet->gpu, GFX8))
		return "is only for compute queues on gfx8";
	return end_of_pipe(packet, packet->body[1] >> 29, pair(packet->body + 2),
			   pair(packet->body + 4));
}

/* Nothing else runs, so what does not hold now never will. */
static const char *wait_reg_mem(const struct packet *packet)
{
	const uint32_t *body = packet->body;
	uint32_t value = body[4] & (body[0] & WAIT_ON_MEMORY ?
				    memory_read(packet->gpu, pair(body + 1)) :
				    registers_read(packet->gpu, PACKET, body[1]));
	const bool holds[8] = { true, value < body[3], value <= body[3], value == body[3],
				value != body[3], value >= body[3], value > body[3] };

	if (body[0] & WAIT_OPERATION)
		return "has unknown control bits";
	if (packet->pipe->ends_signaled == 1 && packet->graphics && is_gfx(packet->gpu, GFX8))
		return "waits for one end-of-pipe event, but gfx8 is idle only after two";
	packet->pipe->holds_sample &= !packet->pipe->ends_signaled;
	packet->pipe->ends_signaled = 0;
	return holds[body[0] & 7] ? NULL : "would wait for ever";
}

static const struct opcode {
	const char *name;
	unsigned int code, generations;
	size_t shortest, longest;	/* body */
	const char *(*execute)(const struct packet *packet);
} opcodes[] = {
	{ "NOP", 0x10, ALL, 1, SIZE_MAX },
	{ "DISPATCH_DIRECT", 0x15, ALL, 4, 4, dispatch_direct },
	{ "DRAW_INDEX_AUTO", 0x2d, ALL, 2, 2, draw_index_auto },
	{ "WRITE_DATA", 0x37, ALL, 4, SIZE_MAX, write_data },
	{ "WAIT_REG_MEM", 0x3c, ALL, 6, 6, wait_reg_mem },
	{ "PERF_COUNTER_WINDOW", 0x3d, FROM_GFX11, 1, 1, perf_counter_window },
	{ "COPY_DATA", 0x40, ALL, 5, 5, copy_data },
	{ "EVENT_WRITE", 0x46, ALL, 1, 3, event_write },
	{ "EVENT_WRITE_EOP", 0x47, GFX8, 5, 5, event_write_eop },
	{ "RELEASE_MEM", 0x49, GFX8, 6, 6, release_mem },
	{ "RELEASE_MEM", 0x49, GFX9 | RDNA, 7, 7, release_mem },
	{ "ACQUIRE_MEM", 0x58, GCN, 6, 6 },
	{ "ACQUIRE_MEM", 0x58, RDNA, 7, 7 },
	{ "SET_SH_REG", 0x76, ALL, 2, 17, set_sh_reg },
	{ "SET_UCONFIG_REG", 0x79, ALL, 2, SIZE_MAX, set_uconfig_reg },
};

static const struct opcode *find_opcode(const struct gpu *gpu, uint32_t header)
{
	for (size_t i = 0; i < ARRAY_SIZE(opcodes); i++)
		if (header >> 30 == 3 && opcodes[i].code == (header >> 8 & 0xff) &&
		    is_gfx(gpu, opcodes[i].generations))
			return &opcodes[i];
	return NULL;
}

static const char *execute(const struct opcode *opcode, const struct packet *packet, size_t room)
{
	uint32_t flags = COMPUTE_SHADER | (is_gfx(packet->gpu, RDNA) ? RESET_FILTER_CAM : 0);

	if (!opcode)
		return "is unknown";
	if (packet->graphics && packet->gpu->chip->features & COMPUTE_ONLY)
		return "is on a graphics queue, which this chip lacks";
	if (packet->header & RESET_FILTER_CAM && !packet->graphics)
		return "resets the filter on a compute queue";
	if (packet->header & 0xff & ~flags)
		return "has unknown flags";
	if (packet->length > room)
		return "is cut short";
	if (packet->length < opcode->shortest || packet->length > opcode->longest)
		return "has the wrong length";
	return opcode->execute ? opcode->execute(packet) : NULL;
}

/* A bad packet ends the buffer, as it would hang the queue. */
void packets_execute_in_present_window(struct gpu *gpu, bool graphics, const uint32_t *dwords,
				       size_t count)
{
	struct pipe pipe = {};

	for (size_t at = 0; at < count; at++) {
		uint32_t header = dwords[at];
		struct packet packet = { gpu, &pipe, graphics, header, dwords + at + 1,
					 (header >> 16 & 0x3fff) + 1 };
		const struct opcode *opcode = find_opcode(gpu, header);
		const char *fault;

		if (header == ONE_DWORD_NOP)
			continue;
		fault = execute(opcode, &packet, count - at - 1);
		if (fault) {
			violation(gpu, "%s %#x at dword %zu %s", opcode ? opcode->name : "packet",
				  header, at, fault);
			return;
		}
		at += packet.length;
	}
	if (pipe.index_announced)
		violation(gpu, "a buffer ends inside a pair of PERF_COUNTER_WINDOW packets");
}

void packets_execute(struct gpu *gpu, bool graphics, const uint32_t *dwords, size_t count)
{
	gpu->present_window = graphics ? GRAPHICS_WINDOW : COMPUTE_WINDOW;
	packets_execute_in_present_window(gpu, graphics, dwords, count);
	if (!gpu->window_lasts)
		set_window(gpu, false);
	gpu->present_window = BOTH_WINDOWS;
}
