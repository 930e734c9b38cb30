// SPDX-License-Identifier: MIT
/* A protected variable of any type starts with its initial value. */
#include <stdbool.h>
#include <stdio.h>
#include <zebrafix.h>

static struct {
	bool flag;
	long double extended;
	_Complex double complex;
	unsigned __int128 wide;
	_BitInt(77) odd;
	_Float16 half;
	float lanes __attribute__((vector_size(16)));
	unsigned int bits : 5, more : 11;
	union {
		double real;
		char bytes[3];
	} either[2];
	const char *text;
	void *fixed;
	int touched;
} all = { true,
	  1.5L,
	  { 2, -3 },
	  (unsigned __int128)7 << 64 | 9,
	  -1234567,
	  0.25,
	  { 1, 2, 3, -0.f },
	  21,
	  1025,
	  { { .real = -8.125 }, { .bytes = "ab" } },
	  &"text"[1],
	  (void *)0x1234 };
static _Thread_local long double own = 4.75L;

ZEBRAFIX __attribute__((noinline)) void touch(volatile char *byte)
{
	*byte = *byte;
}

int main(void)
{
	touch((char *)&all.touched);
	touch((char *)&own);
	printf("%d %Lf %f %f %lu %lu %ld %f\n", all.flag, all.extended, __real__ all.complex,
	       __imag__ all.complex, (unsigned long)(all.wide >> 64), (unsigned long)all.wide,
	       (long)all.odd, (double)all.half);
	printf("%f %f %u %u %f %c %c %d %Lf\n", all.lanes[1], all.lanes[3], all.bits, all.more,
	       all.either[0].real, all.either[1].bytes[1], *all.text, all.fixed == (void *)0x1234,
	       own);
	return 0;
}
