// SPDX-License-Identifier: GPL-2.0-only
/* The L2 streamer: it follows L1 misses that move one way through a page, and runs ahead. */
#include <stdlib.h>

#include "lru.h"
#include "part.h"

struct stream_entry {
	uint32_t line;
	int direction;
	uint32_t run;	/* requests so far that went in this direction */
	uint32_t ahead; /* lines beyond @line that are already fetched */
};

struct stream {
	uint32_t trigger, window, degree, distance;
	struct lru pages;
	struct stream_entry entries[LRU_MAX_ENTRIES + 1];
};

void *part_start(const struct place *place)
{
	struct stream *stream = twin_memory(place, sizeof(*stream));

	stream->trigger = twin_number(place, "trigger");
	stream->window = twin_number(place, "window");
	stream->degree = twin_number(place, "degree");
	stream->distance = twin_number(place, "distance");
	lru_init(&stream->pages, place, twin_number(place, "entries"), place->lines / PAGE_LINES);
	return stream;
}

unsigned part_switch(void)
{
	return PREFETCH_STREAM;
}

static struct stream_entry *entry_for(struct stream *stream, uint32_t line)
{
	unsigned index = lru_use(&stream->pages, line / PAGE_LINES);

	if (!index) {
		index = lru_replace(&stream->pages, line / PAGE_LINES);
		stream->entries[index] = (struct stream_entry){ .line = line, .run = 1 };
	}
	return &stream->entries[index];
}

void part_request(void *self, const struct requester *by, uint32_t line, enum level found)
{
	struct stream *stream = self;
	struct stream_entry *entry = entry_for(stream, line);
	int step = (int)(line - entry->line), direction = step > 0 ? 1 : -1;
	uint32_t moved = abs(step);

	if (!moved)
		return;
	entry->line = line;
	if (moved > stream->window || direction != entry->direction) {
		entry->direction = direction;
		entry->run = moved > stream->window ? 1 : 2;
		entry->ahead = 0;
	} else {
		entry->run++;
		entry->ahead = entry->ahead > moved ? entry->ahead - moved : 0;
	}
	if (entry->run < stream->trigger)
		return;
	for (uint32_t count = 0; count < stream->degree && entry->ahead < stream->distance;
	     count++) {
		uint32_t target = line + direction * (entry->ahead + 1);

		if (!same_page(target, line))
			break;
		twin_prefetch(by, target);
		entry->ahead++;
	}
}
