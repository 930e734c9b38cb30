# SPDX-License-Identifier: MIT
export ZEBRAFIX_ENTRY="br_ec_keygen $(echo br_ecdsa_i{15,31}_sign_raw \
    br_rsa_i{15,31,62}_keygen br_rsa_i{15,31,32,62}_pkcs1_sign)"

build() {
    make -j"$JOBS" -C "$SOURCE" BUILD="$PWD" CC="$CC" LD="$CC" CFLAGS="$CFLAGS $CPPFLAGS" \
        LDFLAGS="$LDFLAGS" lib tests
}

check() {
    ./testcrypto all
    (cd "$SOURCE" && "$OLDPWD/testx509")
}
