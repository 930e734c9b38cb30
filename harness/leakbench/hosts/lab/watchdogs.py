# SPDX-License-Identifier: MIT
"""What resets a host whose trial kernel has failed.

Until we have logged in, a software watchdog counts down, and nothing may feed it. From then on,
systemd feeds the board's own, if there is one.
"""

SOFTWARE = "Software Watchdog"
# systemd keeps trying to open this, and it appears only once we have logged in.
_FOR_SYSTEMD = "/dev/leakbench-watchdog"

# `V` lets a watchdog go.
HAND_OVER = f"""for dog in /sys/class/watchdog/watchdog*; do
    [ -e "$dog/identity" ] || continue
    if [ "$(cat "$dog/identity")" = '{SOFTWARE}' ]; then
        (printf V > "/dev/${{dog##*/}}") 2> /dev/null || :
    elif [ ! -e {_FOR_SYSTEMD} ]; then
        ln -s "${{dog##*/}}" {_FOR_SYSTEMD}
    fi
done
"""


def parameters(seconds: int) -> list[str]:
    return [
        *("panic=10", "oops=panic", "softlockup_panic=1", "nmi_watchdog=panic"),
        "efi_pstore.pstore_disable=1",  # or each crash stays behind in the firmware's variables
        *("softdog.soft_active_on_boot=1", f"softdog.soft_margin={seconds}"),
        *(f"systemd.watchdog_device={_FOR_SYSTEMD}", f"systemd.watchdog_sec={seconds}"),
        *("systemd.mask=watchdog.service", "systemd.mask=wd_keepalive.service"),
    ]
