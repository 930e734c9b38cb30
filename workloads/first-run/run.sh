# SPDX-License-Identifier: MIT
# Starts $COPIES copies of seq, each with a loader and a C library of its own, and does so twice.
. /usr/local/share/first-run/timing.sh

for copy in $(seq "$COPIES"); do
    mkdir "$copy"
    cp /usr/lib/*/ld-linux-*.so.? "$copy/loader"
    cp /usr/bin/seq /usr/lib/*/libc.so.6 "$copy"
done
seq "$COPIES" > numbers
for pass in first again; do
    timed $pass /bin/sh -ec 'while read -r n; do $n/loader --library-path $n $n/seq $n $n; done' < numbers
    report numbers cat output
done
