# SPDX-License-Identifier: MIT
"""`doctor` for a lab host: what it has, what it lacks, and the fix for each."""

from collections.abc import Iterator

from leakbench.catalog.index import MECHANISMS, Catalog, check_name
from leakbench.errors import BadInput
from leakbench.hosts.lab import checks_boot, checks_cat, checks_laptop, checks_prefetch, hygiene
from leakbench.hosts.lab.hostfile import PLATFORMS, HostFile
from leakbench.hosts.lab.survey import Survey
from leakbench.hosts.lab.topology import listed
from leakbench.preflight import Check

__all__ = ["Check", "findings", "lacking", "unfit_defenses"]

_BASIC_TOOLS = ("flock", "setsid", "unshare", "chroot", "tar")
_WORK_MEGABYTES, _KERNEL_MEGABYTES, _MODULES_MEGABYTES = 250, 60, 200
_INITRAMFS_MEGABYTES = 60
_SLOW_CLOCKS = ("hpet", "acpi_pm", "pit", "jiffies", "refined-jiffies")


def _cpu(survey: Survey, host: HostFile) -> Check:
    found = survey.cpu_description
    if host.platform and survey.arch != PLATFORMS[host.platform]:
        fix = f"Correct `platform` or `ssh`, or install a {PLATFORMS[host.platform]} system."
        return Check("CPU", f"{found} runs {survey.arch}, unlike {host.platform}", fix, "all")
    fix = f"Results are filed under {host.platform}; do not compare them with that hardware's."
    if host.platform == "intel" and survey.cpu_vendor != "GenuineIntel":
        return Check("CPU", f"{found} is not Intel's", fix)
    if host.platform == "arm-rpi4" and survey.cpu_name != "Cortex-A72":
        return Check("CPU", f"{found} is not a Pi 4's Cortex-A72", fix)
    if host.platform == "arm-rpi4" and not survey.is_pi and not host.twin:
        return Check("CPU", f"{found}, on a board that does not call itself a Raspberry Pi", fix)
    return Check("CPU", found)


def _topology(survey: Survey, host: HostFile) -> Check:
    topology = survey.topology
    parts = [
        f"{len(topology.online)} CPUs on {len(topology.cores)} cores",
        f"up to {topology.threads_per_core} threads a core",
    ]
    if topology.efficient:
        parts.append(f"efficiency cores {listed(topology.efficient)}")
    if topology.llc_kib:
        parts.append(f"L{topology.llc_level} {topology.llc_kib / 1024:g} MiB")
    if len(topology.llcs) > 1:
        parts.append(f"{len(topology.llcs)} separate last-level caches")
    try:
        hygiene.check_choice(topology, host.cpus or [])
    except BadInput as error:
        return Check("Topology", ", ".join(parts), f"In {host.path}, {error}.", "all")
    llcs = dict.fromkeys(listed(topology.llc(cpu)) for cpu in host.cpus or [])
    if len(llcs) > 1:
        fix = f"`cpus` in {host.path} share no cache; choose from {' or '.join(llcs)}."
        return Check("Topology", ", ".join(parts), fix)
    return Check("Topology", ", ".join(parts))


def _virtualisation(survey: Survey, host: HostFile) -> Check:
    what = "Virtualisation"
    if host.twin:
        return Check(what, f"the {host.twin} twin; results are labelled modelled")
    if survey.virtual:
        fix = "Use a physical machine. If this is a twin, name its machine as `twin`."
        return Check(what, "a virtual machine; results are marked as virtual", fix)
    return Check(what, "none")


def _timers(survey: Survey, host: HostFile) -> Check:
    clock = f"clock source {survey.clocksource or 'unknown'}"
    if survey.arch == "aarch64":
        if survey.arm_pmu and survey.cycle_counter_control:
            return Check("Timers", f"cycle counter, {clock}")
        fix = "Boot Linux 5.17 or later with CONFIG_ARM_PMU and a PMU in its device tree."
        return Check("Timers", f"no cycle counter, only the coarse generic timer; {clock}", fix)
    if "constant_tsc" not in survey.cpu_flags and not host.twin:
        fix = "Use a processor with an invariant TSC; give a guest the invtsc feature."
        return Check("Timers", f"the TSC's rate follows the CPU's; {clock}", fix)
    if survey.clocksource in _SLOW_CLOCKS and not host.twin:
        fix = "See why the kernel gave the TSC up (dmesg | grep -i tsc), and update the firmware."
        return Check("Timers", f"TSC, but {clock} makes every system timer slow", fix)
    return Check("Timers", f"TSC, {clock}")


def _mitigations(survey: Survey) -> Check:
    def named(state: str) -> str:
        return ", ".join(name for name, text in survey.mitigations.items() if state in text[:16])

    found = f"in force for {named('Mitigation') or 'nothing'}"
    found += f"; vulnerable to {named('Vulnerable')}" * bool(named("Vulnerable"))
    if "mitigations=off" in survey.cmdline.split():
        fix = "Remove the boot parameter mitigations=off, unless that is the baseline you want."
        return Check("Mitigations", found, fix)
    return Check("Mitigations", found if survey.mitigations else "not reported by this kernel")


def _hygiene(survey: Survey, host: HostFile) -> Iterator[Check]:
    if survey.irqbalance:
        fix = "Run on the host: systemctl disable --now irqbalance"
        yield Check("Interrupts", "irqbalance is running, so they are left where it puts them", fix)
    if survey.virtual or host.twin:
        return
    if "performance" not in survey.governors:
        fix = "Fix the clock in the firmware, or load the processor's cpufreq driver."
        yield Check("Frequency", "no performance governor, so the clock may vary", fix)
    if not survey.throttle_counters:
        fix = "Keep the host cool and well powered."
        yield Check("Throttling", "not reported, so a throttled run goes unnoticed", fix)


def _space(survey: Survey, kernels: int) -> Iterator[Check]:
    boot = "/boot" if survey.loader == "grub" else survey.loader_folder or "/boot"
    image = _KERNEL_MEGABYTES + _INITRAMFS_MEGABYTES * survey.uses_initramfs
    needs = {
        "/var/lib": _WORK_MEGABYTES + image * (kernels - 1),
        boot: image,
        "/lib/modules": _MODULES_MEGABYTES * kernels,
    }
    free = {name: survey.free_megabytes[name] for name in needs if name in survey.free_megabytes}
    short = [folder for folder in free if free[folder] < needs[folder]]
    for folder in short:
        why = f", for {kernels} kernels" if kernels > 1 and folder != boot else ""
        yield Check(
            "Free space",
            f"{free[folder]} MB in {folder}",
            f"Make {needs[folder]} MB free there{why}. `leakbench restore` removes our own files.",
            "all" if folder == "/var/lib" else "reboot",
        )
    if not short:
        found = ", ".join(f"{megabytes} MB in {folder}" for folder, megabytes in free.items())
        yield Check("Free space", found or "unknown")


def _tools(survey: Survey, host: HostFile) -> Iterator[Check]:
    if missing := [tool for tool in _BASIC_TOOLS if tool not in survey.programs]:
        fix = "Install util-linux, coreutils and tar."
        yield Check("Basic tools", f"{', '.join(missing)} missing", fix, "all")
    else:
        yield Check("Basic tools", "all installed")
    for name, path in host.tools.items():
        if name in survey.tools_found:
            yield Check(f"Tool {name}", path)
        else:
            fix = f"Install it there, or correct `tools.{name}` in the host file."
            yield Check(f"Tool {name}", f"{path} does not exist on the host", fix)


def findings(survey: Survey, host: HostFile, kernels: int = 1) -> list[Check]:
    """`kernels` is how many of ours it has to find room for."""
    x86 = [checks_prefetch.msr_access(survey), checks_cat.through_resctrl(survey)]
    return [
        _cpu(survey, host),
        _topology(survey, host),
        _virtualisation(survey, host),
        _timers(survey, host),
        checks_prefetch.control(survey, host),
        *(x86 if survey.arch == "x86_64" else []),
        _mitigations(survey),
        *_hygiene(survey, host),
        *_space(survey, kernels),
        *_tools(survey, host),
        *checks_boot.findings(survey, host),
        *checks_laptop.findings(survey.laptop, host.accept),
    ]


def _no_kvm(survey: Survey) -> str | None:
    if not {"vmx", "svm"} & {*survey.cpu_flags}:
        return "cannot run virtual machines; use an x86 host, with VT-x turned on in its firmware"
    # A trial kernel keeps only the modules that are loaded now.
    drivers = ("kvm_intel", "kvm_amd")
    if not any(
        its in survey.modules or f"CONFIG_{its.upper()}=y" in survey.config for its in drivers
    ):
        return "has not loaded KVM; run on the host: modprobe kvm_intel"
    return None


def lacking(survey: Survey, host: HostFile) -> dict[str, str]:
    """Mechanisms that the host lacks, each with the reason and the fix.

    No file says which prefetchers a processor has. An attack's undefended control finds out.
    """
    lacks = {}
    if survey.topology.threads_per_core < 2:
        fix = {
            "off": "run on the host: echo on > /sys/devices/system/cpu/smt/control",
            "forceoff": "remove the boot parameter nosmt=force",
        }.get(survey.topology.smt_control, "turn SMT on in the firmware, or use another host")
        lacks["smt"] = f"{host.name} runs one thread a core; {fix}"
    if (control := checks_prefetch.control(survey, host)).fix:
        lacks["prefetch-control"] = f"{host.name}: {control.found}. {control.fix}"
    if not host.twin and (cat := checks_cat.allocation(survey)).fix:
        lacks["cat"] = f"{host.name}: CAT: {cat.found}. {cat.fix}"
    if not host.twin and (why := _no_kvm(survey)):
        lacks["kvm"] = f"{host.name} {why}"
    if host.twin:
        machines = Catalog().machines
        check_name(host.twin, machines, "machine", f"{host.path}: twin")
        for name in set(MECHANISMS) - set(machines[host.twin].mechanisms):
            lacks[name] = f"{host.twin} does not model {name}; use another machine"
    elif "flush_l1d" not in survey.cpu_flags:
        lacks["l1d-flush"] = (
            f"{host.name} has no command to flush the L1 data cache; use an Intel processor "
            "with current microcode"
        )
    return lacks


def unfit_defenses(survey: Survey, host: HostFile) -> dict[str, str]:
    """Defenses that cannot use a mechanism which the host has, each with the reason and the fix."""
    unfit = {
        defense: f"{defense} does not know the prefetch control of {host.name}'s "
        f"{survey.cpu_description}; use another host or the twin"
        for defense in checks_prefetch.unfit_defenses(survey)
    }
    cat = checks_cat.through_resctrl(survey)
    if cat.fix and not checks_cat.allocation(survey).fix and not host.twin:
        for name, defense in Catalog().defenses.items():
            if checks_cat.uses_resctrl(defense):
                unfit[name] = f"{host.name}: CAT: {cat.found}. {cat.fix}"
    return unfit
