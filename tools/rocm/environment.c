// SPDX-License-Identifier: MIT
/* Having the HSA runtime load our library. Any other program ignores these variables. */
#include <string.h>
#include <unistd.h>

#include "../../hsa/protocol.h"
#include "rocm.h"

#define TOOLS_VARIABLE		"HSA_TOOLS_LIB"
/* Without this, AMD's builds of the runtime can ignore TOOLS_VARIABLE in favour of rocprofiler. */
#define OLD_TOOLS_VARIABLE	"HSA_TOOLS_ROCPROFILER_V1_TOOLS"

/* From the command's own folder: where "make install" puts the library, and where "make" does. */
char *rocm_find_library(void)
{
	static const char *const folders[] = { "/../lib/gputally/", "/" };
	char *command = realpath("/proc/self/exe", NULL), *found = NULL;

	if (!command)
		return NULL;
	*strrchr(command, '/') = '\0';
	for (size_t i = 0; !found && i < ARRAY_SIZE(folders); i++) {
		char *path = sentence("%s%s" ROCM_LIBRARY, command, folders[i]);

		found = realpath(path, NULL);
		free(path);
	}
	free(command);
	return found;
}

/* A @value of NULL removes what an outer measurement has set. */
static void set_variable(const char *name, const char *value)
{
	if (value ? setenv(name, value, true) : unsetenv(name))
		must(NULL);
}

/* Blanks separate the tools, and a backslash takes the next character as it is. */
static void add_tool(const char *library)
{
	const char *others = getenv(TOOLS_VARIABLE) ?: "";
	size_t size;
	char *tools;
	FILE *out;

	if (strstr(others, ROCM_LIBRARY))
		return;
	out = must(open_memstream(&tools, &size));
	fprintf(out, "%s%s", others, *others ? " " : "");
	for (; *library; library++)
		fprintf(out, "%s%c", strchr(" \"\\", *library) ? "\\" : "", *library);
	if (fclose(out))
		must(NULL);
	set_variable(TOOLS_VARIABLE, tools);
	free(tools);
}

void rocm_set_environment(const char *library, const char *gpus, const char *socket,
			  bool by_kernel)
{
	add_tool(library);
	if (!getenv(OLD_TOOLS_VARIABLE))
		set_variable(OLD_TOOLS_VARIABLE, "1");
	set_variable(ROCM_GPUS_VARIABLE, gpus);
	set_variable(ROCM_SOCKET_VARIABLE, socket);
	set_variable(ROCM_KERNELS_VARIABLE, by_kernel ? "1" : NULL);
}
