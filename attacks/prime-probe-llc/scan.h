/* SPDX-License-Identifier: MIT */
/* Finds a victim's line among the LLC sets that have its page offset. */
#pragma once

#include "method.h"

/* Fills in all the method's watches, and draws the search for the first one for the report. */
void scan(const struct method *method, struct service *service, void (*run_victim)(void),
	  struct watch *watches);
/* How often one set shows the method's pattern, in a scan's time slots. */
unsigned int matches_in(struct eviction_set set, const struct method *method,
			struct service *service, void (*run_victim)(void));
