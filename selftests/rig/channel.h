/* SPDX-License-Identifier: MIT */
#ifndef CHANNEL_H
#define CHANNEL_H

/* Sends one command to the model, and returns its result, or NULL if it failed. */
const char *channel_send(const char *command);

#endif
