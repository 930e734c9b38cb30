/* SPDX-License-Identifier: GPL-2.0-only */
/* The parts of a model: starting them, and asking all of them at once. */
#pragma once
#include "state.h"

/* The caches and CPUs have to be there. */
void parts_start(struct model *model);
void parts_release(struct model *model);
/* A bit for each socket whose part learns and fetches while the prefetchers @disabled are off. */
unsigned parts_enabled(const struct model *model, unsigned disabled);
