# SPDX-License-Identifier: MIT
export ZEBRAFIX_ENTRY="mbedtls_ecp_gen_keypair mbedtls_ecdsa_sign_restartable
    mbedtls_rsa_gen_key mbedtls_rsa_private"
SUITES="ecdsa ecp rsa pkcs1_v15 pkcs1_v21"

build() {
    # Debian's configuration, less the assembly.
    printf '#define MBEDTLS_%s\n' THREADING_C THREADING_PTHREAD > config.h
    printf '#undef MBEDTLS_%s\n' HAVE_ASM AESNI_C AESCE_C PADLOCK_C >> config.h
    CFLAGS="$CFLAGS $CPPFLAGS" cmake -S "$SOURCE" -B . -DENABLE_PROGRAMS=OFF \
        -DMBEDTLS_USER_CONFIG_FILE="$PWD/config.h" -DLINK_WITH_PTHREAD=ON
    make -j"$JOBS" mbedcrypto
}

build_tests() {
    make -j"$JOBS" $(printf 'test_suite_%s ' $SUITES)
}

check() {
    ctest -j"$JOBS" --verbose -R "^(${SUITES// /|})-suite"
}

ARCHIVE=library/libmbedcrypto.a
INCLUDE="-I$SOURCE/include -DMBEDTLS_USER_CONFIG_FILE=\"$PWD/config.h\""

link_tests() {
    (cd tests && sh CMakeFiles/test_suite_ecdsa.dir/link.txt)
}
