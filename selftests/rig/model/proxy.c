// SPDX-License-Identifier: MIT
/* The wire protocol of QEMU's x-pci-proxy-dev, which is experimental, and so kept in one file. */
#include <err.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "device.h"

#define MAX_FDS 8

enum command {
	MEMORY_MAP, REPLY, CONFIG_WRITE, CONFIG_READ, BAR_WRITE, BAR_READ, INTERRUPT_FDS, RESET
};

struct header {
	int command;
	size_t size;
};

union body {
	struct { uint64_t address[8], size[8], file_offset[8]; } map;
	struct { uint32_t offset, value; int size; } config;
	struct { uint64_t address, value; unsigned int size; bool is_memory; } bar;
};

struct message {
	struct header header;
	union body body;
};

static void map_memory(struct guest_memory *memory, const union body *body, const int *fds,
		       size_t count)
{
	for (size_t i = 0; i < ARRAY_SIZE(memory->region); i++)
		if (memory->region[i].size)
			munmap(memory->region[i].host, memory->region[i].size);
	memset(memory, 0, sizeof(*memory));

	for (size_t i = 0; i < count; i++) {
		memory->region[i].address = body->map.address[i];
		memory->region[i].size = body->map.size[i];
		memory->region[i].host = mmap(NULL, body->map.size[i], PROT_READ | PROT_WRITE,
					      MAP_SHARED, fds[i], (off_t)body->map.file_offset[i]);
		if (memory->region[i].host == MAP_FAILED)
			err(1, "mapping guest memory");
	}
}

void *proxy_ram(struct device *device, uint64_t address, size_t size)
{
	for (size_t i = 0; i < ARRAY_SIZE(device->memory.region); i++) {
		uint64_t offset = address - device->memory.region[i].address;

		if (offset < device->memory.region[i].size &&
		    offset + size <= device->memory.region[i].size)
			return device->memory.region[i].host + offset;
	}
	return NULL;
}

/* As the device sees it: @address is a bus address, and the bytes lie within one page. */
void *proxy_guest_memory(struct device *device, uint64_t address, size_t size)
{
	return proxy_ram(device, iommu_translate(device, address), size);
}

/* The proxy's own interrupt needs KVM, so write the MSI into the guest through qtest. */
void proxy_send_msi(struct device *device, uint32_t address, uint32_t data)
{
	dprintf(device->qtest, "writel %#x %#x\n", address, data);
}

static uint64_t execute(struct device *device, enum command command, const union body *body)
{
	switch (command) {
	case CONFIG_WRITE:
		pci_config_write(device, body->config.offset, body->config.value,
				 body->config.size);
		return 0;
	case CONFIG_READ:
		return pci_config_read(device, body->config.offset, body->config.size);
	case BAR_WRITE:
		return pci_bar_access(device, body->bar.address, body->bar.size, &body->bar.value);
	case BAR_READ:
		return pci_bar_access(device, body->bar.address, body->bar.size, NULL);
	default:
		return 0;
	}
}

/*
 * Receives one message and its descriptors. A register access, which is nearly every
 * message, takes one system call. That call cannot read into the next message: after a shorter
 * message QEMU either waits for the reply, or has passed descriptors, which end a read.
 */
static bool receive(int socket, struct message *message, int *fds, size_t *fd_count)
{
	union { struct cmsghdr header; char bytes[CMSG_SPACE(MAX_FDS * sizeof(int))]; } rights;
	struct iovec part = { message, sizeof(message->header) + sizeof(message->body.bar) };
	struct msghdr parts = { .msg_iov = &part, .msg_iovlen = 1, .msg_control = &rights,
				.msg_controllen = sizeof(rights) };
	ssize_t got = recvmsg(socket, &parts, 0), rest;

	if (got < (ssize_t)sizeof(message->header))
		return false;
	if (parts.msg_controllen) {
		*fd_count = (rights.header.cmsg_len - CMSG_LEN(0)) / sizeof(int);
		memcpy(fds, CMSG_DATA(&rights.header), *fd_count * sizeof(int));
	}
	rest = (ssize_t)(sizeof(message->header) + message->header.size) - got;
	if (message->header.size > sizeof(message->body) || rest < 0)
		errx(1, "QEMU's proxy protocol has changed: a body of %zu bytes",
		     message->header.size);
	return !rest || recv(socket, (char *)message + got, rest, MSG_WAITALL) == rest;
}

/* Serves one message. False once QEMU has gone. */
bool proxy_serve(struct device *device)
{
	struct { struct header header; uint64_t value; } reply = { { REPLY, sizeof(uint64_t) } };
	struct message message = {};
	size_t fd_count = 0;
	int fds[MAX_FDS];

	if (!receive(device->socket, &message, fds, &fd_count))
		return false;
	if (message.header.command == MEMORY_MAP)
		map_memory(&device->memory, &message.body, fds, fd_count);
	while (fd_count)
		close(fds[--fd_count]);
	if (message.header.command == MEMORY_MAP || message.header.command == INTERRUPT_FDS)
		return true;

	reply.value = execute(device, message.header.command, &message.body);
	return write(device->socket, &reply, sizeof(reply)) == sizeof(reply);
}
