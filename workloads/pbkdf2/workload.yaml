# SPDX-License-Identifier: MIT
format: 1
name: pbkdf2
summary: Debian's OpenSSL deriving a key, which calls its small helpers over and over.
needs: [cache]
guest_packages: [diffutils, openssl]
files: [timing.sh]
launches_itself: true
benchmarks:
  derive:
    # The second test vector of RFC 7914, section 11.
    run: |
      . /usr/local/share/pbkdf2/timing.sh
      echo 4D:DC:D8:F6:0B:98:BE:21:83:0C:EE:5E:F2:27:01:F9 > key
      timed derive /usr/bin/openssl kdf -keylen 16 -kdfopt digest:SHA256 -kdfopt pass:Password \
          -kdfopt salt:NaCl -kdfopt iter:80000 PBKDF2
      report key head -n 1 output
    seconds: {measured: 0.1, modelled: 5}
