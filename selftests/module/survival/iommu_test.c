// SPDX-License-Identifier: MIT
/* Intel's report buffer behind an IOMMU. The model says how each of its accesses was translated. */
#include "support/fixture.h"

#define GROUP_TYPE GPU0_SYSFS "/iommu_group/type"

static const char *kind_of_dma(struct reader *reader, uint32_t mode, uint64_t reports)
{
	struct gputally_stream_open request = basic_request();
	unsigned long remapped, direct;

	request.mode = mode;
	request.ring_size = 512 * reports;
	reader_start(reader, &request);
	model("iommu");
	for (int half = 0; half < 2; half++) {
		run_periods(reports / 2, "");
		reader_flush(reader);
	}
	sscanf(model("iommu"), "%lu %lu", &remapped, &direct);
	reader_story(reader);
	reader_close(reader);
	if (reader->samples != reports || remapped + direct < reports)
		return "incomplete";
	return !direct ? "remapped" : !remapped ? "direct" : "mixed";
}

#define EXPECT_DMA(expected, mode, reports)							\
	do {											\
		const char *kind = kind_of_dma(&self->first, GPUTALLY_MODE_##mode, reports);	\
												\
		EXPECT_STREQ(expected, kind);							\
	} while (0)

/* A whole lap of the buffer. */
TEST_F_TIMEOUT(gpu, each_page_of_a_lease_is_found_at_another_address, SLOW_TIMEOUT)
{
	EXPECT_DMA("remapped", LEASE, OA_REPORTS);
}

/* Taken for physical addresses, these would lie in RAM. */
TEST_F(gpu, addresses_that_the_iommu_does_not_map_are_refused)
{
	reader_open(&self->first, NULL);
	model("misread-ggtt 0xffffffff000000 0x10000000");
	EXPECT_REFUSAL(EIO, BUFFER, reader_call(&self->first, GPUTALLY_IOCTL_START, 0),
		       self->first.result);
}

/* Last, because it leaves the domain as it is. */
TEST_F_TIMEOUT(gpu, owner_mode_and_an_identity_domain, SLOW_TIMEOUT)
{
	struct gputally_stream_open request = basic_request();

	request.mode = GPUTALLY_MODE_OWNER;
	tell_driver("unbind");
	EXPECT_DMA("remapped", OWNER, 64);

	/* A buffer's addresses do not outlast their domain, whether or not it is in use. */
	reader_open(&self->first, &request);
	write_file(GROUP_TYPE, "identity");
	EXPECT_REFUSAL(EIO, BUFFER, reader_call(&self->first, GPUTALLY_IOCTL_START, 0),
		       self->first.result);
	reader_close(&self->first);
	reader_start(&self->first, &request);
	write_file(GROUP_TYPE, "DMA");
	EXPECT_EQ(GPUTALLY_END_FAULT, reader_wait_for_end(&self->first));
	reader_close(&self->first);

	write_file(GROUP_TYPE, "identity");
	tell_driver("bind");
	EXPECT_DMA("direct", LEASE, 64);
}

TEST_HARNESS_MAIN
