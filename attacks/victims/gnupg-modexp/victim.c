// SPDX-License-Identifier: MIT
/*
 * GnuPG's own source, unmodified. The exponent is not in its "secure memory", for which versions
 * after 1.4.13 multiply at every bit.
 */
#define ALGORITHM SQUARE_MULTIPLY
#define WINDOW 1
#define STACK_PAGES 1
#define OPENING 0

#include <mpi-internal.h>
#include <string.h>

#include "library_modexp.h"

ON_THE_SQUARE_PAGE typeof(mpih_sqr_n_basecase) mpih_sqr_n_basecase;
ON_THE_SQUARE_PAGE typeof(mpih_sqr_n) mpih_sqr_n;

/* Inline, since the C library's is on no marked page. */
#define memset __builtin_memset

// NOLINTBEGIN(bugprone-suspicious-include)
#include <generic/mpih-add1.c>
#include <generic/mpih-lshift.c>
#include <generic/mpih-mul1.c>
#include <generic/mpih-mul2.c>
#include <generic/mpih-mul3.c>
#include <generic/mpih-rshift.c>
#include <generic/mpih-sub1.c>
#include <mpih-cmp.c>
#include <mpih-div.c>
#include <mpih-mul.c>

#define mpih_sqr_n_basecase(...) (pause_before(false), mpih_sqr_n_basecase(__VA_ARGS__))
#define mpihelp_mul(...) (pause_before(true), mpihelp_mul(__VA_ARGS__))
#include <mpi-pow.c>
#undef mpih_sqr_n_basecase
#undef mpihelp_mul
// NOLINTEND(bugprone-suspicious-include)

/* What those files need from the rest of GnuPG. */
mpi_ptr_t mpi_alloc_limb_space(unsigned int limbs, int secure)
{
	(void)secure;
	return allocate(limbs * sizeof(mpi_limb_t));
}

void mpi_free_limb_space(mpi_ptr_t space)
{
	(void)space;
}

void *xmalloc_clear(size_t bytes)
{
	return allocate(bytes);
}

void xfree(void *memory)
{
	(void)memory;
}

int m_is_secure(const void *memory)
{
	(void)memory;
	return false;
}

unsigned int mpi_get_flags(MPI number)
{
	return number->flags;
}

void mpi_assign_limb_space(MPI number, mpi_ptr_t space, unsigned int limbs)
{
	number->d = space;
	number->alloced = limbs;
}

/* Only the result is resized, before it has a value. */
void mpi_resize(MPI number, unsigned int limbs)
{
	mpi_assign_limb_space(number, mpi_alloc_limb_space(limbs, false), limbs);
}

static struct gcry_mpi as_mpi(const uint64_t *number, int limbs)
{
	MPN_NORMALIZE(number, limbs);
	return (struct gcry_mpi){ .alloced = limbs, .nlimbs = limbs, .d = (mpi_ptr_t)number };
}

static void power(uint64_t *result, const uint64_t *base, const uint64_t *exponent, size_t limbs)
{
	struct gcry_mpi b = as_mpi(base, work.limbs), e = as_mpi(exponent, limbs);
	struct gcry_mpi m = as_mpi(work.modulus, work.limbs), r = { 0 };

	mpi_resize(&r, 2 * work.limbs);
	mpi_powm(&r, &b, &e, &m);
	for (int limb = 0; limb < m.nlimbs; limb++)
		result[limb] = limb < r.nlimbs ? r.d[limb] : 0;
}

static void spare_multiply(void)
{
	mpi_limb_t product[2 * VICTIM_LIMBS];

	mpihelp_mul(product, work.base, work.limbs, work.base, work.limbs);
	mpihelp_divrem(product + work.limbs, 0, product, 2 * work.limbs, work.modulus, work.limbs);
}

static const char *square_code(void)
{
	return (const char *)mpih_sqr_n_basecase;
}

static size_t multiplier_bytes(void)
{
	return 0;
}
