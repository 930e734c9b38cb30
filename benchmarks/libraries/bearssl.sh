# SPDX-License-Identifier: MIT
export ZEBRAFIX_ENTRY="br_ec_keygen $(echo br_ecdsa_i{15,31}_sign_raw \
    br_rsa_i{15,31,62}_keygen br_rsa_i{15,31,32,62}_pkcs1_sign)"

make_target() {
    make -j"$JOBS" -C "$SOURCE" BUILD="$PWD" CC="$CC" LD="$CC" CFLAGS="$CFLAGS $CPPFLAGS" \
        LDFLAGS="$LDFLAGS" "$1"
}

build() {
    make_target lib
}

build_tests() {
    make_target tests
}

check() {
    ./testcrypto all
    # It looks for its certificates from its own folder.
    install -D testx509 "$SOURCE/build/testx509"
    "$SOURCE/build/testx509"
}

ARCHIVE=libbearssl.a
INCLUDE="-I$SOURCE/inc"

link_tests() {
    "$CC" $LDFLAGS obj/test_crypto.o "$ARCHIVE" -o testcrypto
}
