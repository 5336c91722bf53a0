// SPDX-License-Identifier: GPL-2.0
/*
 * Background captures, which give way to every other request.
 *
 * A capture is background or foreground for all of its life, and so are all of its streams.
 * If a background stream could join a foreground capture, it would take one of the readers'
 * places, and keep the owner from SET_CONFIG.
 *
 * On Intel, the newcomer must open a lease of its own, in user space, after the background
 * capture's lease has been closed. A hold covers that gap: a foreground hold ends the
 * background capture, and keeps a new one from beginning. See hold.c.
 *
 * Only unit 0 has background captures, so a capture of another unit is in nobody's way.
 */
#include "core.h"

/* Refuses a background request if anyone in the foreground has the GPU, or is about to. */
int tally_background_check(struct tally_gpu *gpu, struct gputally_call *call)
{
	struct tally_capture *capture = tally_capture_current(gpu, 0);
	u32 owner;

	lockdep_assert_held(&gpu->lock);
	if (capture && !capture->background) {
		mutex_lock(&capture->lock);
		owner = tally_capture_owner(capture);
		mutex_unlock(&capture->lock);
		return tally_refuse(call, GPUTALLY_REFUSED_FOREGROUND, owner);
	}
	if (atomic_read(&gpu->foreground_holds))
		return tally_refuse(call, GPUTALLY_REFUSED_FOREGROUND, 0);
	return 0;
}

/* Ends the GPU's capture if it is a background one, and returns once it has freed the GPU. */
void tally_background_yield(struct tally_gpu *gpu)
{
	lockdep_assert_held(&gpu->lock);
	if (gpu->units[0].capture && gpu->units[0].capture->background)
		tally_capture_end(gpu, 0, GPUTALLY_END_YIELDED);
}
