/* SPDX-License-Identifier: MIT */
/* A process's memory under Sv39. Every page is there from the start, so nothing faults. */
#pragma once

#include <cstdint>
#include <map>
#include <string>

const uint64_t PAGE_BYTES = 4096;

/* A system call's error, as a positive errno. */
struct Failure {
	int number;
};

inline uint64_t whole_pages(uint64_t bytes)
{
	return (bytes + PAGE_BYTES - 1) & -PAGE_BYTES;
}

/* Zeroed, and never freed. */
uint64_t new_frames(uint64_t bytes);

class Space
{
      public:
	uint64_t heap_start = 0, heap_end = 0;

	uint64_t satp() const;
	/* Where nothing has been mapped yet. */
	uint64_t reserve(uint64_t bytes);
	/* `protection` is mmap's. With `shared`, onto those frames, which a fork does not copy. */
	void map(uint64_t address, uint64_t bytes, int protection, uint64_t shared = 0);
	void protect(uint64_t address, uint64_t bytes, int protection);
	void unmap(uint64_t address, uint64_t bytes);
	Space forked() const;

	std::string read(uint64_t address, uint64_t bytes) const;
	std::string read_text(uint64_t address) const;
	void write(uint64_t address, const std::string &bytes) const;

	template <typename T> T get(uint64_t address) const
	{
		return *reinterpret_cast<const T *>(read(address, sizeof(T)).data());
	}

	template <typename T> void put(uint64_t address, const T &value) const
	{
		write(address, std::string(reinterpret_cast<const char *>(&value), sizeof(T)));
	}

      private:
	struct Page {
		uint64_t frame;
		int protection;
		bool shared;
	};

	std::map<uint64_t, Page> pages;
	uint64_t root = new_frames(PAGE_BYTES), lowest = 0x3f00000000;

	void enter(uint64_t address, const Page &page);
	uint64_t physical(uint64_t address) const;
};
