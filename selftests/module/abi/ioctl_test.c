// SPDX-License-Identifier: MIT
/* Arguments of every size and shape, and what the informational calls say. */
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "support/fixture.h"

TEST_F(gpu, node_is_private)
{
	struct stat status;

	ASSERT_EQ(0, stat("/dev/gputally1", &status));
	EXPECT_EQ(S_IFCHR | 0600, status.st_mode);
}

TEST_F(gpu, info_describes_gpu_and_capture)
{
	struct gputally_info info = { .size = sizeof(info) };

	ASSERT_EQ(0, call(open_gputally(), GPUTALLY_IOCTL_GET_INFO, &info));
	EXPECT_EQ(0x8086, info.out_vendor_id);
	EXPECT_EQ(0x9a49, info.out_device_id);
	EXPECT_STREQ(GPU0, info.out_pci_address);
	EXPECT_STREQ("tglgt2", info.out_chip);
	EXPECT_STREQ("gen12", info.out_family);
	EXPECT_STREQ("i915", info.out_driver);
	EXPECT_EQ(1 << GPUTALLY_MODE_LEASE, info.out_modes);
	EXPECT_EQ(0, info.out_readers);

	reader_open(&self->first, NULL);
	ASSERT_EQ(0, call(self->first.fd, GPUTALLY_IOCTL_GET_INFO, &info));
	EXPECT_EQ(1, info.out_readers);
	EXPECT_EQ(getpid(), info.out_owner_pid);
	EXPECT_EQ(GPUTALLY_MODE_LEASE, info.out_mode);
	EXPECT_EQ(PERIOD_NS, info.out_period_ns);
	EXPECT_STREQ("basic", info.out_label);
	EXPECT_EQ(19200000, info.out_topology.timestamp_hz);
	EXPECT_EQ(300000000, info.out_topology.min_hz);
	EXPECT_EQ(1300000000, info.out_topology.max_hz);
	EXPECT_EQ(0x3f, info.out_topology.subslice_mask);
	EXPECT_EQ(96, info.out_topology.core_count);
	EXPECT_EQ(7, info.out_topology.threads_per_core);
}

TEST_F(gpu, units_fit_the_callers_array)
{
	struct { struct gputally_unit unit; uint64_t newer; } array[2];
	struct gputally_get_units request = { .size = sizeof(request),
					      .unit_size = sizeof(*array) };
	int node = open_gputally();

	ASSERT_EQ(0, call(node, GPUTALLY_IOCTL_GET_UNITS, &request));
	EXPECT_EQ(1, request.out_count);

	memset(array, 0xff, sizeof(array));
	request.units = (uintptr_t)array;
	request.capacity = 2;
	ASSERT_EQ(0, call(node, GPUTALLY_IOCTL_GET_UNITS, &request));
	EXPECT_STREQ("OAG", array[0].unit.name);
	EXPECT_EQ(256, array[0].unit.report_size);
	EXPECT_EQ(0, array[0].newer);
	EXPECT_EQ(UINT32_MAX, array[1].unit.report_size);

	request.units = 8;
	EXPECT_EQ(-EFAULT, call(node, GPUTALLY_IOCTL_GET_UNITS, &request));
	request.pad = 1;
	EXPECT_REFUSAL(EINVAL, FIELD, call(node, GPUTALLY_IOCTL_GET_UNITS, &request), request);
	EXPECT_EQ(offsetof(struct gputally_get_units, pad), request.out_detail);
}

#define FIRST_INFO_SIZE	256

TEST_F(gpu, info_of_the_first_release_still_works)
{
	struct gputally_info info = { FIRST_INFO_SIZE, .out_l3_bank_mask = 7 };

	EXPECT_EQ(0, call(open_gputally(), GPUTALLY_IOCTL_GET_INFO, &info));
	EXPECT_STREQ("tglgt2", info.out_chip);
	EXPECT_EQ(7, info.out_l3_bank_mask);
}

TEST_F(gpu, malformed_structs_write_no_register)
{
	const struct {
		unsigned long command;
		uint32_t size;
		bool on_node;
		uint32_t first_size;	/* if it has grown */
	} commands[] = {
		{ GPUTALLY_IOCTL_GET_INFO, sizeof(struct gputally_info), true, FIRST_INFO_SIZE },
		{ GPUTALLY_IOCTL_GET_UNITS, sizeof(struct gputally_get_units), true },
		{ GPUTALLY_IOCTL_STREAM_OPEN, sizeof(struct gputally_stream_open), true,
		  offsetof(struct gputally_stream_open, amd_topology) },
		{ GPUTALLY_IOCTL_HOLD, sizeof(struct gputally_call), true },
		{ GPUTALLY_IOCTL_START, sizeof(struct gputally_call) },
		{ GPUTALLY_IOCTL_STOP, sizeof(struct gputally_call) },
		{ GPUTALLY_IOCTL_MARK, sizeof(struct gputally_mark), false,
		  offsetof(struct gputally_mark, ended) },
		{ GPUTALLY_IOCTL_SET_CONFIG, sizeof(struct gputally_set_config) },
	};
	int node = open_gputally();
	uint64_t writes;

	reader_open(&self->first, NULL);
	writes = model_get("perf_writes");
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		int fd = commands[i].on_node ? node : self->first.fd;
		uint32_t words[2048] = { (commands[i].first_size ?: commands[i].size) - 4 };

		EXPECT_EQ(-EINVAL, call(fd, commands[i].command, words));
		words[0] = 0;
		EXPECT_EQ(-EINVAL, call(fd, commands[i].command, words));
		words[0] = sizeof(words);
		EXPECT_EQ(-E2BIG, call(fd, commands[i].command, words));
		words[0] = commands[i].size + 8;
		words[commands[i].size / 4 + 1] = 1;
		EXPECT_EQ(-E2BIG, call(fd, commands[i].command, words));
		words[0] = commands[i].size;
		words[1] = 1U << 31;
		EXPECT_EQ(-EOPNOTSUPP, call(fd, commands[i].command, words));
		EXPECT_EQ(-EFAULT, call(fd, commands[i].command, NULL));
	}
	EXPECT_EQ(-ENOTTY, call(node, GPUTALLY_IOCTL_START, NULL));
	EXPECT_EQ(-ENOTTY, call(self->first.fd, GPUTALLY_IOCTL_STREAM_OPEN, NULL));
	EXPECT_EQ(writes, model_get("perf_writes"));
}

TEST_F(gpu, newer_struct_with_zero_tail_works)
{
	struct { struct gputally_info info; uint64_t newer; } longer = { { sizeof(longer) } };

	EXPECT_EQ(0, call(open_gputally(), GPUTALLY_IOCTL_GET_INFO, &longer));
	EXPECT_EQ(GPUTALLY_ABI_VERSION, longer.info.out_abi_version);
	EXPECT_EQ(0, longer.newer);
}

TEST_F(gpu, unwritable_result_leaves_no_capture)
{
	struct gputally_stream_open *request = mmap(NULL, 4096, PROT_READ | PROT_WRITE,
						    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct gputally_info info = { .size = sizeof(info) };

	*request = basic_request();
	request->flags = GPUTALLY_OPEN_LEASE;
	request->lease_fd = open_i915_perf(0, false);
	ASSERT_EQ(0, mprotect(request, 4096, PROT_READ));
	EXPECT_EQ(-EFAULT, open_stream(request));
	ASSERT_EQ(0, call(open_gputally(), GPUTALLY_IOCTL_GET_INFO, &info));
	EXPECT_EQ(0, info.out_readers);
}

TEST_F(gpu, period_and_ring_size_are_rounded)
{
	/* A period is 2^n ticks at 19.2 MHz, from 5 us to 1 s. */
	static const struct {
		uint64_t asked_ns, used_ns;
		uint32_t asked_size, used_size;
	} cases[] = {
		{ 0, 853333, 0, 1 << 20 },
		{ 1, 6666, 1, 64 << 10 },
		{ 853332, 426666, 65537, 128 << 10 },
		{ 853333, 853333, 1 << 20, 1 << 20 },
		{ 100000, 53333, 0, 8 << 20 },
		{ UINT64_MAX, 873813333, 0, 1 << 20 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct gputally_stream_open request = basic_request();

		request.config.period_ns = cases[i].asked_ns;
		request.ring_size = cases[i].asked_size;
		reader_open(&self->first, &request);
		EXPECT_EQ(cases[i].used_ns, self->first.request.out_period_ns);
		EXPECT_EQ(cases[i].used_size, self->first.request.out_ring_size);
		EXPECT_EQ(cases[i].used_size, self->first.producer->data_size);
		EXPECT_EQ(FD_CLOEXEC, fcntl(self->first.fd, F_GETFD));
		reader_close(&self->first);
	}
}

static int try_map(int fd, size_t size, int protection, int flags, off_t offset)
{
	void *area = mmap(NULL, size, protection, flags, fd, offset);

	return area == MAP_FAILED ? -errno : munmap(area, size);
}

TEST_F(gpu, only_the_consumer_page_is_writable)
{
	const int both = PROT_READ | PROT_WRITE;
	size_t size;
	int fd;

	reader_open(&self->first, NULL);
	fd = self->first.fd;
	size = self->first.request.out_ring_size;
	EXPECT_EQ(-EACCES, try_map(fd, 4096, both, MAP_SHARED, GPUTALLY_MMAP_PRODUCER));
	EXPECT_EQ(-EACCES, try_map(fd, size, both, MAP_SHARED, GPUTALLY_MMAP_DATA));
	EXPECT_EQ(-1, mprotect(self->first.producer, 4096, both));
	EXPECT_EQ(-1, mprotect((void *)self->first.data, size, both));

	EXPECT_EQ(-EINVAL, try_map(fd, 4096, both, MAP_PRIVATE, GPUTALLY_MMAP_CONSUMER));
	EXPECT_EQ(-EINVAL, try_map(fd, 8192, both, MAP_SHARED, GPUTALLY_MMAP_CONSUMER));
	EXPECT_EQ(-EINVAL, try_map(fd, 2 * size, PROT_READ, MAP_SHARED, GPUTALLY_MMAP_DATA));
	EXPECT_EQ(-EINVAL, try_map(fd, 4096, PROT_READ, MAP_SHARED, 4096));
}

TEST_HARNESS_MAIN
