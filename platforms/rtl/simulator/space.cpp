// SPDX-License-Identifier: MIT
#include "space.h"

#include <cerrno>
#include <sys/mman.h>

#include "board.h"
#include "chip.h"

namespace
{
const uint64_t SV39 = 8ul << 60, USER_END = 1ul << 38;
enum {
	VALID = 1,
	READABLE = 2,
	USER = 16,
	ACCESSED = 64,
	DIRTY = 128
};

uint64_t entry_for(uint64_t frame, uint64_t flags)
{
	return frame / PAGE_BYTES << 10 | flags;
}

uint64_t left_in_page(uint64_t address)
{
	return PAGE_BYTES - address % PAGE_BYTES;
}
} // namespace

uint64_t new_frames(uint64_t bytes)
{
	static uint64_t next = FRAMES_BASE;

	if (bytes > RAM_BASE + RAM_BYTES - next)
		throw Stop{ UNSUPPORTED, "the program needs more than the rtl's 256 MiB" };
	next += bytes;
	return next - bytes;
}

uint64_t Space::satp() const
{
	return SV39 | root / PAGE_BYTES;
}

uint64_t Space::reserve(uint64_t bytes)
{
	return lowest -= bytes;
}

void Space::enter(uint64_t address, const Page &page)
{
	uint64_t table = root, entry = 0, flags = 0;

	for (int shift = 30; shift > 12; shift -= 9) {
		uint64_t slot = table + (address >> shift) % 512 * sizeof(entry);

		read_memory(slot, &entry, sizeof(entry));
		if (!entry) {
			entry = entry_for(new_frames(PAGE_BYTES), VALID);
			write_memory(slot, &entry, sizeof(entry));
		}
		table = (entry >> 10) * PAGE_BYTES;
	}
	if (page.protection)
		flags = VALID | READABLE | page.protection % 8 << 1 | USER | ACCESSED | DIRTY;
	entry = entry_for(page.frame, flags);
	write_memory(table + address / PAGE_BYTES % 512 * sizeof(entry), &entry, sizeof(entry));
	pages[address] = page;
}

void Space::map(uint64_t address, uint64_t bytes, int protection, uint64_t shared)
{
	if (address % PAGE_BYTES || address > USER_END || bytes > USER_END - address)
		throw Failure{ EINVAL };

	uint64_t frames = shared ?: new_frames(bytes);

	for (uint64_t at = 0; at < bytes; at += PAGE_BYTES)
		enter(address + at, { frames + at, protection, shared != 0 });
}

void Space::protect(uint64_t address, uint64_t bytes, int protection)
{
	for (uint64_t at = address; at < address + bytes; at += PAGE_BYTES) {
		if (!pages.contains(at))
			throw Failure{ ENOMEM };
		enter(at, { pages[at].frame, protection, pages[at].shared });
	}
}

void Space::unmap(uint64_t address, uint64_t bytes)
{
	for (auto page = pages.lower_bound(address);
	     page != pages.end() && page->first - address < bytes; page = pages.erase(page))
		enter(page->first, { 0, PROT_NONE, false });
}

Space Space::forked() const
{
	Space copy;

	copy.heap_start = heap_start;
	copy.heap_end = heap_end;
	copy.lowest = lowest;
	for (const auto &[address, page] : pages) {
		copy.map(address, PAGE_BYTES, page.protection, page.shared ? page.frame : 0);
		if (!page.shared)
			copy.write(address, read(address, PAGE_BYTES));
	}
	return copy;
}

uint64_t Space::physical(uint64_t address) const
{
	auto page = pages.find(address & -PAGE_BYTES);

	if (page == pages.end())
		throw Failure{ EFAULT };
	return page->second.frame + address % PAGE_BYTES;
}

std::string Space::read(uint64_t address, uint64_t bytes) const
{
	std::string found;

	while (found.size() < bytes) {
		uint64_t at = found.size(), part = std::min(bytes - at, left_in_page(address + at));

		found.resize(at + part);
		read_memory(physical(address + at), &found[at], part);
	}
	return found;
}

std::string Space::read_text(uint64_t address) const
{
	std::string text;

	while (char next = get<char>(address + text.size()))
		text += next;
	return text;
}

void Space::write(uint64_t address, const std::string &bytes) const
{
	for (uint64_t at = 0; at < bytes.size(); at += left_in_page(address + at))
		write_memory(physical(address + at), &bytes[at],
			     std::min(bytes.size() - at, left_in_page(address + at)));
}
