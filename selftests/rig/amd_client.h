/* SPDX-License-Identifier: MIT */
/* A client of amdgpu, through plain libdrm. Any failure ends the program. */
#ifndef AMD_CLIENT_H
#define AMD_CLIENT_H

#include <amdgpu.h>
#include <amdgpu_drm.h>
#include <stddef.h>

struct amd_client {
	amdgpu_device_handle device;
	amdgpu_context_handle context;
	struct amd_client_memory {
		uint32_t commands[16384];
		char data[16384];
	} *memory;
	uint64_t commands_address, data_address;	/* where the GPU finds them */
};

void amd_client_open(struct amd_client *client, int render_node);
/* @engine is an AMDGPU_HW_IP_*. Returns when the GPU has executed the packets. */
void amd_client_submit(struct amd_client *client, uint32_t engine, const uint32_t *packets,
		       size_t size);
/* Holds the stable power state until the program ends. */
void amd_client_hold_pstate(struct amd_client *client);

#endif
