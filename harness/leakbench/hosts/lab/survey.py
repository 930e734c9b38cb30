# SPDX-License-Identifier: MIT
"""What leakbench learns about a lab host, without changing it."""

import re
from collections.abc import Callable, Mapping

from leakbench.errors import LeakbenchError
from leakbench.formats import cpuinfo, firmware
from leakbench.hosts.base import Completed
from leakbench.hosts.lab import resctrl, survey_boot, survey_laptop, topology
from leakbench.hosts.lab.resctrl import Allocation, State
from leakbench.hosts.lab.survey_boot import TREE, GrubConfig, InitramfsTool, Loader
from leakbench.hosts.lab.survey_dump import Dump, script
from leakbench.hosts.lab.survey_laptop import Laptop
from leakbench.hosts.lab.topology import Topology
from leakbench.results.stored import Stored

_CPU = "sys/devices/system/cpu"


class Survey(Stored):
    arch: str
    machine_id: str
    boot_id: str
    release: str
    cmdline: str
    config: str
    modules: list[str]
    programs: list[str]  # of those that leakbench may call on the host
    tools_found: list[str]  # the names whose paths exist
    free_megabytes: dict[str, int]

    cpu_name: str
    cpu_description: str
    cpu_vendor: str
    cpu_family: int
    cpu_model: int
    cpu_flags: list[str]
    virtual: bool
    topology: Topology
    cat: dict[str, Allocation]  # empty unless resctrl is mounted
    resctrl: State = "unknown"
    mitigations: dict[str, str]
    clocksource: str
    arm_pmu: bool
    cycle_counter_control: bool
    msr_driver: bool  # loaded, built in, or there to be loaded
    msr_writes: bool
    lockdown: str

    board: str  # the device tree's name for it
    board_revision: int | None  # a Pi's revision code
    loader: Loader | None
    loader_folder: str
    grub: GrubConfig | None
    efi_writable: bool
    secure_boot: bool
    initramfs_tool: InitramfsTool | None
    uses_initramfs: bool
    watchdogs: list[str]
    laptop: Laptop
    version: str = ""  # of the kernel's build
    systemd: bool = False
    trusted_certificates: list[str] = []
    reboot_blockers: list[str] = []
    read_only: list[str] = []
    tryboot_obstacles: list[str] = []

    governors: list[str]
    turbo_control: bool
    interrupt_control: bool
    irqbalance: bool
    throttle_counters: bool
    pi_firmware_driver: bool  # Raspberry Pi's own, which mainline's is not

    @property
    def is_pi(self) -> bool:
        return self.board.startswith("Raspberry Pi")


def _free_megabytes(dump: Dump) -> dict[str, int]:
    rows = re.findall(r"(?m)^(\S+) ([0-9]+) ([0-9]+)$", dump.text("@free"))
    return {f"/{folder}": int(blocks) * int(size) // 10**6 for folder, blocks, size in rows}


def _board_revision(dump: Dump, cpu: cpuinfo.Processor) -> int | None:
    cell = dump.raw(f"{TREE}/system/linux,revision")
    return int.from_bytes(cell) if cell else cpu.board_revision


def _virtual(dump: Dump, cpu: cpuinfo.Processor) -> bool:
    x86 = dump.text("@arch") == "x86_64"
    return cpu.virtual or firmware.describes_guest(dump.raw, has_cpu_flag=x86)


def _read(dump: Dump, tools: Mapping[str, str]) -> Survey:
    cpu = cpuinfo.read(dump.text("proc/cpuinfo"))
    loader, folder = survey_boot.loader(dump)
    config = dump.text("@config")
    lockdown = re.search(r"\[(\w+)\]", dump.text("sys/kernel/security/lockdown"))
    governors = dump.each(f"{_CPU}/cpufreq/policy*/scaling_available_governors")
    # Only looked for: its first reader puts a warning in the kernel's log.
    throttled = dump.exists("sys/devices/platform/soc/soc:firmware/get_throttled")
    return Survey(
        arch=dump.text("@arch"),
        machine_id=dump.text("etc/machine-id"),
        boot_id=dump.text("proc/sys/kernel/random/boot_id"),
        release=dump.text("proc/sys/kernel/osrelease"),
        cmdline=dump.text("proc/cmdline"),
        config=config and config + "\n",
        modules=sorted(re.findall(r"(?m)^\S+", dump.text("proc/modules"))),
        programs=dump.lines("@programs"),
        tools_found=[name for i, name in enumerate(tools) if str(i) in dump.lines("@tools")],
        free_megabytes=_free_megabytes(dump),
        cpu_name=cpu.name,
        cpu_description=cpu.description,
        cpu_vendor=cpu.vendor,
        cpu_family=cpu.family,
        cpu_model=cpu.model,
        cpu_flags=sorted(cpu.flags),
        virtual=_virtual(dump, cpu),
        topology=topology.read(dump),
        cat=resctrl.read(dump),
        resctrl=resctrl.state(dump),
        mitigations=dump.each(f"{_CPU}/vulnerabilities/*"),
        clocksource=dump.text("sys/devices/system/clocksource/clocksource0/current_clocksource"),
        arm_pmu=bool(dump.each("sys/bus/event_source/devices/armv*/type")),
        cycle_counter_control=bool(dump.text("proc/sys/kernel/perf_user_access")),
        msr_driver=any("/msr" in path for path in dump.lines("@paths")),
        msr_writes=dump.text("sys/module/msr/parameters/allow_writes") != "off",
        lockdown=lockdown[1] if lockdown else "none",
        board=dump.text(f"{TREE}/model") or cpu.board,
        board_revision=_board_revision(dump, cpu),
        loader=loader,
        loader_folder=folder,
        grub=survey_boot.grub(dump, folder) if loader == "grub" else None,
        efi_writable=survey_boot.efi_writable(dump),
        secure_boot=survey_boot.secure_boot(dump),
        initramfs_tool=survey_boot.initramfs_tool(dump),
        uses_initramfs=survey_boot.uses_initramfs(dump, loader),
        watchdogs=list(dump.each("sys/class/watchdog/*/identity").values()),
        laptop=survey_laptop.read(dump),
        version=dump.text("proc/sys/kernel/version"),
        systemd=dump.exists("run/systemd/system"),
        trusted_certificates=survey_boot.trusted_certificates(dump),
        reboot_blockers=survey_boot.reboot_blockers(dump),
        tryboot_obstacles=survey_boot.tryboot_obstacles(dump, folder),
        read_only=survey_boot.read_only(dump, folder),
        governors=sorted({name for names in governors.values() for name in names.split()}),
        turbo_control=bool(
            dump.text(f"{_CPU}/intel_pstate/no_turbo") or dump.text(f"{_CPU}/cpufreq/boost")
        ),
        interrupt_control=bool(dump.text("proc/irq/default_smp_affinity")),
        irqbalance=bool(dump.text("@irqbalance")),
        throttle_counters=bool(
            throttled or dump.text(f"{_CPU}/cpu0/thermal_throttle/core_throttle_count")
        ),
        pi_firmware_driver=bool(throttled),
    )


def take(
    shell: Callable[[str], Completed], tools: Mapping[str, str] = {}, *, root: str = "/"
) -> Survey:
    """`shell` runs one POSIX script as root. `tools` has names, and their paths on the host."""
    done = shell(script(tools, root))
    if done.status:
        said = done.stderr.decode(errors="replace").strip().splitlines()
        raise LeakbenchError(
            ": ".join([f"the survey exited with status {done.status}", *said[-1:]])
        )
    return _read(Dump(done.stdout), tools)
