// SPDX-License-Identifier: MIT
/*
 * Two readers of one capture stall, mark, stop and start at random, while the hardware drops
 * reports. The reader checks each sample's sequence number and time; this checks the sums.
 */
#include <stdlib.h>

#include "support/fixture.h"

#define SEEDS	3
#define STEPS	100

/* What a reader is owed, going only by what the test has done. */
struct account {
	struct reader *reader;
	bool started;
	uint64_t due, dropped;
	uint64_t due_at_mark[STEPS];
	size_t marks, marks_read;
	uint64_t told;
};

/* Every sample before a mark is told of before it, and none that came later. */
static void read_ring(struct __test_metadata *_metadata, struct account *account)
{
	char *story = strdupa(reader_story(account->reader));
	uint64_t number;

	ASSERT_LT(strlen(story), sizeof(account->reader->story) - 2);
	for (char *word; (word = strsep(&story, " "));) {
		if (sscanf(word, "samples%lu", &number) == 1 ||
		    sscanf(word, "lost%lu", &number) == 1) {
			account->told += number;
		} else if (sscanf(word, "mark%lu", &number) == 1) {
			ASSERT_EQ(account->marks_read, number);
			ASSERT_EQ(account->due_at_mark[account->marks_read++], account->told);
		}
	}
}

static void pass_time(struct account accounts[2], uint64_t periods, uint64_t dropped)
{
	if (!accounts[0].started && !accounts[1].started)
		dropped = 0;
	if (dropped)
		model("drop %lu", dropped);
	run_periods(periods, "");
	for (struct account *account = accounts; account < accounts + 2; account++) {
		account->due += account->started ? periods : 0;
		account->dropped += account->started ? dropped : 0;
	}
}

static void take_step(struct __test_metadata *_metadata, struct account accounts[2])
{
	struct account *account = &accounts[random() % 2];
	uint64_t choice = random() % 10, periods = 1 + random() % 200;

	if (choice < 4) {
		pass_time(accounts, periods, choice ? 0 : 1 + random() % periods);
	} else if (choice < 6) {
		read_ring(_metadata, account);
	} else if (choice < 8 && account->started) {
		ASSERT_EQ(0, reader_mark(account->reader, account->marks));
		account->due_at_mark[account->marks++] = account->due;
	} else if (choice == 8 || !account->started) {
		account->reader->may_pause |= account->started;
		account->started = !account->started;
		ASSERT_EQ(0, reader_call(account->reader, account->started ?
					 GPUTALLY_IOCTL_START : GPUTALLY_IOCTL_STOP, 0));
	}
}

static void settle(struct __test_metadata *_metadata, struct account *account)
{
	struct reader *reader = account->reader;

	ASSERT_EQ(0, reader_call(reader, GPUTALLY_IOCTL_STOP, GPUTALLY_STOP_FINAL));
	read_ring(_metadata, account);
	EXPECT_EQ(account->marks, account->marks_read);
	EXPECT_EQ(account->due, reader->samples + reader->lost);
	EXPECT_EQ(account->due, reader->producer->produced);
	EXPECT_EQ(reader->samples, reader->producer->delivered);
	EXPECT_EQ(reader->lost, reader->producer->lost);
	EXPECT_LE(account->dropped, reader->lost);
	reader_close(reader);
}

TEST_F_TIMEOUT(gpu, every_sample_is_delivered_or_lost_in_order, SLOW_TIMEOUT)
{
	struct gputally_stream_open small = basic_request(), large = basic_request();

	small.ring_size = 64 << 10;
	large.ring_size = 8 << 20;	/* more than all the steps can fill */
	for (int seed = 1; seed <= SEEDS; seed++) {
		struct account accounts[2] = { { &self->first }, { &self->second } };

		TH_LOG("seed %d", seed);
		srandom(seed);
		reader_open(&self->first, &small);
		reader_open(&self->second, &large);
		for (int step = 0; step < STEPS; step++)
			take_step(_metadata, accounts);
		settle(_metadata, &accounts[0]);
		settle(_metadata, &accounts[1]);
		EXPECT_EQ(GPUTALLY_LOST_RING_FULL | GPUTALLY_LOST_HARDWARE, self->first.causes);
		EXPECT_EQ(accounts[1].dropped, self->second.lost);
	}
}

TEST_HARNESS_MAIN
