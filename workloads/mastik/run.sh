# SPDX-License-Identifier: MIT
# Runs one capture demo, $1, of the Mastik in $TOOL, and prints its samples.
set -eu
demo=$1
shift
. "${0%/*}/pages.sh"

lacks() {
	printf '%s\n' "$1" >&2
	exit 77
}

fails() {
	cat said >&2
	printf '%s\n' "$1" >&2
	exit 1
}

[ "$ARCH" = x86_64 ] || lacks "Mastik runs only on x86-64"
program=$TOOL/demo/$demo
[ -x "$program" ] || program=$TOOL/$demo
[ -x "$program" ] || lacks "there is no built $demo in $TOOL; build Mastik, and set tools.mastik to its folder"
# Without Intel's CPUID leaf 4 it takes each cache to have one way, and still prints samples.
grep -q GenuineIntel "${SYSROOT:-}/proc/cpuinfo" || lacks "Mastik reads the caches' geometry only from Intel CPUs"

limit=$(ulimit -v)
case $demo in L3-*)
	[ "$llc_kib" != 0 ] || lacks "$demo needs a level 3 cache, and the host reports none"
	# Without them it silently searches small pages, which takes thousands of times as many loads.
	grep -q '^Hugepagesize: *2048 kB' "${SYSROOT:-}/proc/meminfo" ||
		lacks "$demo needs hugetlbfs, with 2 MiB as the default size of a huge page"
	free=$(cat "$pool/free_hugepages")
	[ "$free" -ge $pages ] ||
		lacks "$demo needs $pages free huge pages, and the host found $free; free some memory, or boot with hugepages=$pages"
	# It maps buffers without end while a set lacks lines. Stop it before the huge pages run out.
	limit=$((pages * 2048))
	;;
esac

status=0
(ulimit -v "$limit" && exec "$program" "$@") >samples 2>said </dev/null || status=$?
cause="it needs an inclusive last-level cache, whose hits take under 140 cycles and whose misses take more"
! grep -q '^Error allocating buffer' said || fails "$demo ran out of memory while filling its eviction sets; $cause"
[ $status = 0 ] || fails "$demo ended with status $status"
# With no eviction set it prints empty lines, and succeeds.
grep -q '[0-9]' samples || case $demo in
L3-*) fails "$demo found no eviction set; $cause" ;;
*) fails "$demo printed no sample" ;;
esac

echo "# demo=$demo"
case $demo in L3-*)
	sets=$(cat "${SYSROOT:-}/sys/devices/system/cpu/cpu0/cache/index3/number_of_sets")
	echo "# expected-columns=$((sets / 64))"
	;;
esac
sed 's/^/# /' said
echo
cat samples
