# SPDX-License-Identifier: MIT
# Times $REQUESTS of SET and then of GET, from $CLIENTS connections.
mkdir /tmp/redis
cd /tmp/redis
server=
trap 'kill $server 2> /dev/null && wait $server || :; rm -rf /tmp/redis' EXIT
address="-h 127.0.0.1 -p 6379"
bytes=64

fail() {
    echo "$1" >&2
    exit 1
}

ask() {
    /usr/bin/redis-cli $address "$@"
}

# benchmark TESTS REQUESTS: sets $elapsed, in microseconds.
benchmark() {
    start=${EPOCHREALTIME/./}
    /usr/bin/redis-benchmark $address --csv -t "$1" -d $bytes -c "$CLIENTS" -n "$2" > /dev/null
    elapsed=$((${EPOCHREALTIME/./} - start))
}

# Housekeeping once a second, so that a short run does not depend on whether it meets any.
# ARM64-COW-BUG concerns saving, which is off; its check needs smaps, which a twin's kernel lacks.
$LAUNCHER /usr/bin/redis-server --bind 127.0.0.1 --port 6379 --save '' --hz 1 \
    --ignore-warnings ARM64-COW-BUG > log 2>&1 &
server=$!
until grep -qs 'Ready to accept' log; do
    kill -0 $server 2> /dev/null || {
        wait $server && status=1 || status=$?
        cat log >&2
        exit $status
    }
    sleep 0.02
done

benchmark SET "$WARM_UP"
benchmark GET "$WARM_UP"
seq 1000 > value
ask -x set kept < value > /dev/null
# redis-benchmark's own rate comes from whole milliseconds, too coarse for a short run. The
# difference between two runs leaves out its start and its connecting.
for test in SET GET; do
    benchmark $test "$WARM_UP"
    short=$elapsed
    benchmark $test $((WARM_UP + REQUESTS))
    echo "$test $REQUESTS $((elapsed - short))" >> times
done

# redis-benchmark does not look at the replies, so ask the server what it did.
ask info stats commandstats | tr -d '\r' > counts
each=$((3 * WARM_UP + REQUESTS))
grep -q "^cmdstat_set:calls=$((each + 1)),.*,failed_calls=0" counts &&
    grep -qx "keyspace_hits:$each" counts || fail "Redis did not carry out every request"
echo >> value # as redis-cli ends its answer
ask get kept | cmp -s - value && [ "$(ask strlen key:__rand_int__)" = $bytes ] ||
    fail "Redis gave back a wrong value"
awk '{ printf "metric %s %.2f requests/s\n", $1, $2 / $3 * 1e6 }' times
