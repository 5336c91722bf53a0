// SPDX-License-Identifier: MIT
/* For HSA_TOOLS_LIB: makes the runtime look like a future one to the tools that follow. */
#include "../../../hsa/tool.h"

bool OnLoad(const struct runtime_tables *tables)
{
	tables->core->version.major = 99;
	return true;
}
