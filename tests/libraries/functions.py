# SPDX-License-Identifier: MIT
"""Functions of Debian's crypto libraries, each as the body of a victim."""

import json
from dataclasses import dataclass

SOURCE = """#include <string.h>
#include <{header}>
#include "victim.h"

const size_t victim_secret_bytes = {secret_bytes};

uint64_t victim_use(const uint8_t *secret)
{{
	static const uint8_t zeros[64], nine[32] = {{ 9 }};
	_Alignas(16) uint8_t out[128] = {{ 0 }};
	uint64_t result;

	(void)zeros, (void)nine;
	{body}
	memcpy(&result, out, sizeof(result));
	return result;
}}
"""


@dataclass
class Function:
    package: str
    header: str
    secret_bytes: int
    body: str
    leaks_in: str | None = None  # a pattern for the function that is known to leak
    kind: str = "address"

    def write(self, name, project, edit=""):
        folder = project / "attacks/victims" / name
        folder.mkdir(parents=True)
        (project / "leakbench.yaml").write_text("format: 1\n")
        (folder / "victim.c").write_text(SOURCE.format(**vars(self)) + edit)
        build = {"sources": ["victim.c"], "libraries": [self.package]}
        manifest = {"format": 1, "name": name, "summary": "From Debian.", "build": build}
        (folder / "victim.yaml").write_text(json.dumps(manifest))


def bearssl(*rest):
    return Function("libbearssl-dev", "bearssl/bearssl.h", *rest)


def bearssl_cipher(name, key, *rest):
    body = f"""br_{name}_cbcenc_keys keys;
	br_{name}_cbcenc_init(&keys, secret, {key});
	br_{name}_cbcenc_run(&keys, out + 64, out, 16);"""
    return bearssl(key, body, *rest)


def nettle(header, *rest):
    return Function("nettle-dev", f"nettle/{header}.h", *rest)


def gmp(*rest):
    return Function("libgmp-dev", "gmp.h", *rest)


def openssl(header, *rest):
    return Function("libssl-dev", f"openssl/{header}.h", *rest)


def mbedtls(header, *rest):
    return Function("libmbedtls-dev", f"mbedtls/{header}.h", *rest)


def sodium(*rest):
    return Function("libsodium-dev", "sodium.h", *rest)


# An exponent of full length, an odd modulus and a base.
LIMBS = """mp_limb_t e[4], m[4] = { -189, -1, -1, -1 }, b[4] = { 3, 5, 7, 9 };
	memcpy(e, secret, 32);
	e[3] |= 1ul << 63;
	"""

LEAKY = {
    "bearssl-aes-big": bearssl_cipher("aes_big", 16, "br_aes_big_encrypt"),
    "bearssl-aes-small": bearssl_cipher("aes_small", 16, "br_aes_small_encrypt|sub_bytes"),
    "bearssl-des-tab": bearssl_cipher("des_tab", 24, "br_des_tab_process_block|Fconf"),
    "nettle-base64": nettle(
        "base64", 24, "base64_encode_raw((char *)out, 24, secret);", "encode_raw"
    ),
    "nettle-twofish": nettle(
        "twofish",
        16,
        """struct twofish_ctx keys;
	twofish128_set_key(&keys, nine);
	twofish_encrypt(&keys, 16, out, secret);""",
        "nettle_twofish_encrypt",
    ),
    "gmp-powm": gmp(
        32,
        LIMBS
        + """mpz_t r, be, ex, mo;
	mpz_init(r);
	mpz_powm(r, mpz_roinit_n(be, b, 4), mpz_roinit_n(ex, e, 4), mpz_roinit_n(mo, m, 4));
	out[0] = mpz_get_ui(r);
	mpz_clear(r);""",
        "__gmpn_powm",
        "branch",
    ),
    "gmp-compare": gmp(
        32,
        """mp_limb_t a[5] = { [4] = 1 }, b[5] = { [4] = 1 };
	mpz_t left, right;
	memcpy(a, secret, 32);
	out[0] = mpz_cmp(mpz_roinit_n(left, a, 5), mpz_roinit_n(right, b, 5));""",
        "__gmpz_cmp",
        "branch",
    ),
    "openssl-aes": openssl(
        "aes",
        16,
        """AES_KEY keys;
	AES_set_encrypt_key(nine, 128, &keys);
	AES_encrypt(secret, out, &keys);""",
        ".*AES_encrypt.*",
    ),
    "openssl-base64": openssl(
        "evp", 24, "EVP_EncodeBlock(out, secret, 24);", "evp_encodeblock_int|EVP_EncodeBlock"
    ),
    "openssl-modexp": openssl(
        "bn",
        32,
        """BN_CTX *scratch = BN_CTX_new();
	BIGNUM *r = BN_new(), *e = BN_bin2bn(secret, 32, NULL), *b = BN_bin2bn(nine, 31, NULL);
	BN_mod_exp_mont(r, b, e, BN_get0_nist_prime_256(), scratch, NULL);
	BN_bn2lebinpad(r, out, 32);
	BN_free(b), BN_free(e), BN_free(r), BN_CTX_free(scratch);""",
        "BN_mod_exp_mont.*",
        "branch",
    ),
    "mbedtls-camellia": mbedtls(
        "camellia",
        16,
        """mbedtls_camellia_context keys;
	mbedtls_camellia_init(&keys);
	mbedtls_camellia_setkey_enc(&keys, secret, 128);
	mbedtls_camellia_crypt_ecb(&keys, MBEDTLS_CAMELLIA_ENCRYPT, zeros, out);""",
        "camellia_feistel|mbedtls_camellia_crypt_ecb",
    ),
    "mbedtls-compare": mbedtls(
        "bignum",
        32,
        """mbedtls_mpi a, b;
	mbedtls_mpi_init(&a), mbedtls_mpi_init(&b);
	mbedtls_mpi_read_binary(&a, secret, 32);
	mbedtls_mpi_read_binary(&b, nine, 32);
	out[0] = mbedtls_mpi_cmp_mpi(&a, &b);
	mbedtls_mpi_free(&b), mbedtls_mpi_free(&a);""",
        "mbedtls_mpi_cmp_mpi",
        "branch",
    ),
}

CONSTANT_TIME = {
    "bearssl-aes-ct": bearssl_cipher("aes_ct", 16),
    "bearssl-aes-ct64": bearssl_cipher("aes_ct64", 16),
    "bearssl-des-ct": bearssl_cipher("des_ct", 24),
    "bearssl-x25519": bearssl(
        32, "memcpy(out, nine, 32);\n\tbr_ec_c25519_m31.mul(out, 32, secret, 32, BR_EC_curve25519);"
    ),
    "nettle-compare": nettle("memops", 32, "out[0] = memeql_sec(secret, zeros, 32);"),
    "nettle-x25519": nettle("curve25519", 32, "curve25519_mul(out, secret, nine);"),
    "gmp-sec-powm": gmp(
        32,
        LIMBS
        + """mp_limb_t scratch[512];
	mpn_sec_powm((mp_limb_t *)out, b, 4, e, 256, m, 4, scratch);""",
    ),
    "openssl-compare": openssl("crypto", 32, "out[0] = !CRYPTO_memcmp(secret, zeros, 32);"),
    "mbedtls-base64": mbedtls(
        "base64", 24, "size_t length;\n\tmbedtls_base64_encode(out, 64, &length, secret, 24);"
    ),
    "sodium-base64": sodium(
        24, "sodium_bin2base64((char *)out, 64, secret, 24, sodium_base64_VARIANT_ORIGINAL);"
    ),
    "sodium-compare": sodium(32, "out[0] = sodium_memcmp(secret, zeros, 32);"),
    "sodium-x25519": sodium(32, "out[64] = crypto_scalarmult(out, secret, nine);"),
}
