/* SPDX-License-Identifier: MIT */
/* The commands. Each is defined in the file of its name, and listed in main.c. */
#ifndef COMMANDS_H
#define COMMANDS_H

#include "cli/options.h"

extern const struct command diff_command;
extern const struct command doctor_command;
extern const struct command explain_command;
extern const struct command export_command;
extern const struct command import_command;
extern const struct command list_command;
extern const struct command mark_command;
extern const struct command monitor_command;
extern const struct command plan_command;
extern const struct command record_command;
extern const struct command report_command;
extern const struct command selfcheck_command;
extern const struct command stat_command;
extern const struct command top_command;

#endif
