// SPDX-License-Identifier: MIT
/*
 * Usage, in the guest: amdwork RENDER_NODE STEP...
 *
 * A program that knows nothing of gputally, and submits work through plain libdrm. The model runs
 * no code: a shader is the text of its cost, as for "modelctl run". Each step is one argument:
 *
 *   dispatch GROUPS COST	on a compute ring; each work group has that cost
 *   draw VERTICES COST		on the graphics ring; each vertex has that cost
 *   window 0|1			close or open the counting window, as programs made for profiling do
 *   stable-pstate		hold the stable power state until the program ends
 *   sh COMMAND			run a command meanwhile
 */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "amd_client.h"

#define PACKET(opcode, body_dwords)	(3U << 30 | ((body_dwords) - 1) << 16 | (opcode) << 8)
#define DISPATCH_DIRECT			0x15
#define   COMPUTE_SHADER_EN		1
#define DRAW_INDEX_AUTO			0x2d
#define   AUTO_INDEX			2
#define SET_SH_REG			0x76
#define   SPI_SHADER_PGM_LO_PS		0x008
#define   COMPUTE_PERFCOUNT_ENABLE	0x20b
#define   COMPUTE_PGM_LO		0x20c

#define MAX_COST_LENGTH			4095

/* Returns the shader's address as its registers hold it. */
static uint64_t load_shader(struct amd_client *client, const char *cost)
{
	if (snprintf(client->memory->data, MAX_COST_LENGTH + 1, "%s", cost) > MAX_COST_LENGTH)
		errx(2, "a cost may have at most %d characters", MAX_COST_LENGTH);
	return client->data_address >> 8;
}

static void dispatch(struct amd_client *client, uint32_t groups, const char *cost)
{
	uint64_t shader = load_shader(client, cost);
	const uint32_t packets[] = {
		PACKET(SET_SH_REG, 3), COMPUTE_PGM_LO, shader, shader >> 32,
		PACKET(DISPATCH_DIRECT, 4), groups, 1, 1, COMPUTE_SHADER_EN,
	};

	amd_client_submit(client, AMDGPU_HW_IP_COMPUTE, packets, sizeof(packets));
}

static void draw(struct amd_client *client, uint32_t vertices, const char *cost)
{
	uint64_t shader = load_shader(client, cost);
	const uint32_t packets[] = {
		PACKET(SET_SH_REG, 3), SPI_SHADER_PGM_LO_PS, shader, shader >> 32,
		PACKET(DRAW_INDEX_AUTO, 2), vertices, AUTO_INDEX,
	};

	amd_client_submit(client, AMDGPU_HW_IP_GFX, packets, sizeof(packets));
}

static void set_window(struct amd_client *client, uint32_t open)
{
	const uint32_t packets[] = { PACKET(SET_SH_REG, 2), COMPUTE_PERFCOUNT_ENABLE, open };

	amd_client_submit(client, AMDGPU_HW_IP_COMPUTE, packets, sizeof(packets));
}

static void take_step(struct amd_client *client, char *step)
{
	const char *verb = strsep(&step, " ");
	char *rest = step;
	uint32_t number = step ? strtoul(step, &rest, 0) : 0;

	if (!strcmp(verb, "dispatch") && rest != step)
		dispatch(client, number, rest);
	else if (!strcmp(verb, "draw") && rest != step)
		draw(client, number, rest);
	else if (!strcmp(verb, "window") && rest != step)
		set_window(client, number);
	else if (!strcmp(verb, "stable-pstate"))
		amd_client_hold_pstate(client);
	else if (strcmp(verb, "sh") != 0 || !step)
		errx(2, "the step \"%s\" is unknown, or lacks its argument", verb);
	else if (system(step))
		errx(1, "%s failed", step);
}

int main(int argc, char **argv)
{
	struct amd_client client;
	int node;

	if (argc < 3)
		errx(2, "usage: amdwork RENDER_NODE STEP...");
	node = open(argv[1], O_RDWR | O_CLOEXEC);
	if (node < 0)
		err(1, "%s", argv[1]);
	amd_client_open(&client, node);
	for (int i = 2; i < argc; i++)
		take_step(&client, argv[i]);
	return 0;
}
