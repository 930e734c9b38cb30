/* SPDX-License-Identifier: MIT */
/* Runs the victim where --scope says: in this process, in another, or in another guest. */
#pragma once

#include "attack.h"
#include "options.h"

/* Pins this process, and returns once the victim has set up its table. */
struct target scope_open(const struct options *options);
/* For a victim that takes bytes: makes them zeros for class 0, and random for any other. */
void scope_draw_secret(unsigned int secret);
/* Returns the victim's result, once it has done one operation on `secret`. */
uint64_t scope_run_victim(unsigned int secret);
/* Returns once the victim has taken the KEY_BYTES of `key`. */
void scope_plant_key(const uint8_t *key);
void scope_close(void);
