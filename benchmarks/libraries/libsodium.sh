# SPDX-License-Identifier: MIT
export ZEBRAFIX_ENTRY="crypto_sign_ed25519_keypair crypto_sign_ed25519_seed_keypair
    crypto_sign_ed25519_detached crypto_box_curve25519xsalsa20poly1305_keypair"

build() {
    (cd "$SOURCE" && autoreconf -fi)
    "$SOURCE/configure" --disable-asm --disable-shared --disable-pie
    make -j"$JOBS"
}

build_tests() {
    make -C test/default sign
}

check() {
    make -j"$JOBS" check
}

ARCHIVE=src/libsodium/.libs/libsodium.a
INCLUDE=$(echo -I"$SOURCE"/src/libsodium/include{,/sodium} -Isrc/libsodium/include)

link_tests() {
    rm -f test/default/sign
    make -C test/default sign
}
