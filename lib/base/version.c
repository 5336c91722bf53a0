// SPDX-License-Identifier: MIT
#include "support.h"

const char *gputally_version(void)
{
	return VERSION;
}
