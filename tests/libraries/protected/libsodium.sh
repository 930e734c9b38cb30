# SPDX-License-Identifier: MIT
export ZEBRAFIX_ENTRY="crypto_sign_ed25519_keypair crypto_sign_ed25519_seed_keypair
    crypto_sign_ed25519_detached crypto_box_curve25519xsalsa20poly1305_keypair"

build() {
    (cd "$SOURCE" && autoreconf -fi)
    "$SOURCE/configure" --disable-asm --disable-shared
    make -j"$JOBS"
}

check() {
    make -j"$JOBS" check
}
