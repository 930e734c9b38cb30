# SPDX-License-Identifier: MIT
# Runs one identification test, $1, of the FetchBench in $TOOL, and prints its results file.
# Tests set $SYSROOT to a folder that stands in for the host's /proc.
set -eu
test=$1

lacks() {
	printf '%s\n' "$1" >&2
	exit 77
}

fails() {
	tail -n 40 log >&2
	printf '%s\n' "$1" >&2
	exit 1
}

for program in "$TOOL" "$TOOL/fetchbench" "$TOOL/build/fetchbench" \
	"$TOOL/fetchbench/build/fetchbench" ""; do
	if [ -f "$program" ] && [ -x "$program" ]; then break; fi
done
[ -n "$program" ] || lacks "there is no built fetchbench at $TOOL; build it, and set tools.fetchbench to it"

case $test in parr | pchase)
	lacks "FetchBench gives no answer for $test, only plots; run it by hand with -t $test to see them" ;;
esac

# A build that times with a counter thread puts it on CPU 1 unless told, and that may be ours.
# The first CPU after ours is the likeliest to be of the same kind. Our SMT sibling is offline.
cpu=${CPUS%%,*}
counter=${CPUS##*,}
if [ "$counter" = "$cpu" ]; then
	for other in $(sed -n 's/^processor[[:space:]]*: //p' "${SYSROOT:-}/proc/cpuinfo"); do
		[ "$other" = "$cpu" ] || counter=$other
		[ "$other" -le "$cpu" ] || break
	done
fi

# It forks python3 to draw plots. Where there is none, the child goes on as a second FetchBench.
mkdir bin
ln -s /bin/true bin/python3

set -- "$program" -i 1 -t "$test" -c "$cpu" -e "$counter"
[ "$ARCH" != aarch64 ] || set -- with-cycle-counter "$@"
status=0
PATH=$PWD/bin:$PATH "$@" >log 2>&1 </dev/null || status=$?

if [ "$counter" = "$cpu" ] && grep -q '^Starting counter thread' log; then
	lacks "this FetchBench times with a counter thread, and the host has one CPU; build it with another timer"
fi
if refusal=$(grep -m 1 '^\(RD\|WR\)MSR .*error' log); then
	lacks "FetchBench cannot set the prefetchers ($refusal); use a physical host with the msr module and Secure Boot off, or build it with -DINTEL_DONT_DISABLE_OTHER_PREFETCHERS"
fi
if [ "$ARCH" = aarch64 ] && [ $status = 132 ]; then # SIGILL
	lacks "FetchBench may not read the cycle counter; use Linux 5.17 or later with a PMU, load FetchBench's ccr8 module, or build it with -DGETTIME"
fi
# Its calibration divides by the number of times that lie near their mean.
[ $status != 136 ] || fails "FetchBench's calibration failed (SIGFPE); build it with a finer timer"
if [ $status != 0 ] || [ ! -s "results-$test.json" ]; then
	fails "FetchBench gave no result (status $status): $(tail -n 1 log)"
fi

# The results file has nothing of the calibration, without which a "no" cannot be judged.
sed -n -e 's/^Threshold: [0-9]* (\([0-9]*\) - \([0-9]*\))$/# hit=\1\n# miss=\2/p' \
	-e 's/^Using .* threshold: \([0-9]*\), noise threshold: \([0-9]*\),.*/# threshold=\1\n# noise=\2/p' log
echo "# file=results-$test.json"
cat "results-$test.json"
