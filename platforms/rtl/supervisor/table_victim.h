/* SPDX-License-Identifier: GPL-2.0-only */
/* In the place of Linux's part of a module whose run() uses a table. */
#pragma once

#include <linux/errno.h>

#include "supervisor.h"

#define READ_ONCE(place) (*(volatile typeof(place) *)&(place))
#define WRITE_ONCE(place, value) (READ_ONCE(place) = (value))
#define MODULE_DESCRIPTION(text)
#define MODULE_LICENSE(text)
typedef uint8_t u8;

#include "table.h"

long on_write(const uint8_t *bytes, uint64_t count, void (*mark)(bool critical))
{
	const struct request *request = (const struct request *)bytes;

	if (count != sizeof(*request))
		return -EINVAL;
	serve(request, mark);
	return count;
}
