# SPDX-License-Identifier: MIT
# The model slows everything down, so it starts last, and only under a kernel that is measured.
if [ -e /run/lab/start-model ] && uname -r | grep -q leakbench; then
    install /run/lab/start-model /var/tmp/start-model
    /var/tmp/start-model
    rm /var/tmp/start-model
fi
echo 'lab guest: up' > /dev/console
