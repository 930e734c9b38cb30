// SPDX-License-Identifier: MIT
/* Makes a P-256 key and an RSA-1024 key, and signs twice with each. */
#include <mbedtls/ctr_drbg.h>
#include <mbedtls/ecdsa.h>
#include <mbedtls/entropy.h>
#include <mbedtls/rsa.h>

#define RANDOM mbedtls_ctr_drbg_random, &random

int main(void)
{
	unsigned char hash[32] = { 1 }, signature[256];
	mbedtls_entropy_context entropy;
	mbedtls_ctr_drbg_context random;
	mbedtls_ecdsa_context ecdsa;
	mbedtls_rsa_context rsa;
	size_t bytes;

	mbedtls_entropy_init(&entropy);
	mbedtls_ctr_drbg_init(&random);
	mbedtls_ecdsa_init(&ecdsa);
	mbedtls_rsa_init(&rsa);
	if (mbedtls_ctr_drbg_seed(&random, mbedtls_entropy_func, &entropy, NULL, 0) ||
	    mbedtls_ecdsa_genkey(&ecdsa, MBEDTLS_ECP_DP_SECP256R1, RANDOM) ||
	    mbedtls_rsa_gen_key(&rsa, RANDOM, 1024, 65537))
		return 1;
	for (int round = 0; round < 2; round++)
		if (mbedtls_ecdsa_write_signature(&ecdsa, MBEDTLS_MD_SHA256, hash, 32, signature,
						  sizeof(signature), &bytes, RANDOM) ||
		    mbedtls_ecdsa_read_signature(&ecdsa, hash, 32, signature, bytes) ||
		    mbedtls_rsa_pkcs1_sign(&rsa, RANDOM, MBEDTLS_MD_SHA256, 32, hash, signature) ||
		    mbedtls_rsa_pkcs1_verify(&rsa, MBEDTLS_MD_SHA256, 32, hash, signature))
			return 1;
	mbedtls_ecdsa_free(&ecdsa);
	mbedtls_rsa_free(&rsa);
	return 0;
}
