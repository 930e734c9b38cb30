// SPDX-License-Identifier: MIT
#include "mount.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <regex.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mount.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "resctrl.h"

#define HASWELL_SERVER "^model\t*: 63$"
#define SKYLAKE_SERVER "^model\t*: 85$"
#define RDT_OPTION(name) "(^| )rdt=([^ ]*,)?" name "([, ]|$)"

void mount_enter_host(void)
{
	const char *path = getenv("HOST_MOUNTS");

	if (!path)
		return;

	int fd = open(path, O_RDONLY);

	if (fd < 0 || setns(fd, CLONE_NEWNS))
		err(1, "cannot reach the host's mounts through %s", path);
	close(fd);
}

static bool has_line(const char *path, const char *pattern)
{
	FILE *stream = fopen(path, "r");
	char *line = NULL;
	size_t size = 0;
	bool found = false;
	regex_t compiled;

	if (!stream)
		return false;
	if (regcomp(&compiled, pattern, REG_EXTENDED | REG_NEWLINE | REG_NOSUB))
		abort();
	while (!found && getline(&line, &size, stream) > 0)
		found = !regexec(&compiled, line, 0, NULL, 0);
	regfree(&compiled);
	free(line);
	fclose(stream);
	return found;
}

static bool is_intel_model(const char *pattern)
{
	return has_line("/proc/cpuinfo", "GenuineIntel") &&
	       has_line("/proc/cpuinfo", "^cpu family\t*: 6$") &&
	       has_line("/proc/cpuinfo", pattern);
}

/* The flag describes the processor: Linux leaves it set when it turns CAT off. */
static const char *why_no_cat(void)
{
	bool flagged = has_line("/proc/cpuinfo", "^flags.* cat_l3( |$)");
	bool forced_on = flagged && has_line("/proc/cmdline", RDT_OPTION("l3cat"));

	if (has_line("/sys/class/misc/catalyst/status", "^on$"))
		return "CATalyst has taken the CAT registers from resctrl; run the two defenses "
		       "apart";
	if (is_intel_model(SKYLAKE_SERVER) && !flagged)
		return "the kernel found no L3 CAT; use a physical Xeon that has it, and on this "
		       "model add the boot parameter rdt=l3cat";
	if (is_intel_model(SKYLAKE_SERVER) && !forced_on)
		return "L3 CAT is off by default on this model; add the boot parameter rdt=l3cat";
	/* Haswell servers have no flag for it. */
	if ((flagged || is_intel_model(HASWELL_SERVER)) && !forced_on &&
	    has_line("/proc/cmdline", RDT_OPTION("!l3cat")))
		return "L3 CAT is turned off; remove !l3cat from the boot parameter rdt";
	if (!flagged)
		return "the kernel found no L3 CAT; use a Xeon that has it, and "
		       "CONFIG_X86_CPU_RESCTRL";
	if (!has_line("/proc/filesystems", "\tresctrl$"))
		return "the processor has L3 CAT, but the kernel lacks CONFIG_X86_CPU_RESCTRL";
	return "the processor has L3 CAT, but the kernel left it off; see dmesg | grep -i resctrl";
}

bool mount_exists(void)
{
	struct statfs found;

	return !statfs(RESCTRL, &found) && found.f_type == RDTGROUP_SUPER_MAGIC;
}

void mount_resctrl(void)
{
	if (!mount_exists() && mount("resctrl", RESCTRL, "resctrl", 0, NULL)) {
		if (errno == EBUSY)
			errx(UNSUPPORTED, "resctrl is mounted elsewhere; mount it at " RESCTRL);
		if (errno != ENOENT && errno != ENODEV)
			err(UNSUPPORTED, "cannot mount resctrl");
	}
	if (!resctrl_has_l3())
		errx(UNSUPPORTED, "%s", why_no_cat());
}

void mount_remove(void)
{
	if (!mount_exists())
		return;

	const char *group = resctrl_next_other_group();

	if (group)
		errx(1, "resctrl stays mounted, or the group '%s' would go; remove that first",
		     group);
	/* Lazily, because listing the groups has left the folder open. */
	if (umount2(RESCTRL, MNT_DETACH))
		err(1, "cannot unmount resctrl");
}
