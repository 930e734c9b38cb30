# SPDX-License-Identifier: MIT
# A defense may set itself up for the host's first guest.
$LAUNCHER leakbench-guest true
seconds=$(mktemp)
leakbench-stopwatch "$seconds" $LAUNCHER leakbench-guest --unchecked true
echo "metric launch-and-exit $(cat "$seconds") s"
rm "$seconds"
