/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A module whose run() uses a table, behind a file in /proc that has the module's name and is for
 * root alone. A write of one struct request calls it. ../module_victim.h is the other side.
 */
#pragma once

#include <linux/fs.h>
#include <linux/module.h>
#include <linux/proc_fs.h>
#include <linux/uaccess.h>

#include "table.h"

/* Only a kernel with the FASe series has it. */
void fase_mark(bool critical);

static typeof(fase_mark) *mark;
static struct proc_dir_entry *entry;

static ssize_t victim_write(struct file *file, const char __user *buffer, size_t count,
			    loff_t *offset)
{
	struct request request;

	if (count != sizeof(request))
		return -EINVAL;
	if (copy_from_user(&request, buffer, count))
		return -EFAULT;
	if (request.marked && !mark)
		return -EOPNOTSUPP;

	serve(&request, mark);
	return count;
}

static const struct proc_ops victim_ops = {
	.proc_open = nonseekable_open,
	.proc_write = victim_write,
};

static void put_mark(void)
{
	if (mark)
		symbol_put(fase_mark);
}

static int __init victim_init(void)
{
	mark = symbol_get(fase_mark);
	entry = proc_create(KBUILD_MODNAME, 0600, NULL, &victim_ops);
	if (entry)
		return 0;
	put_mark();
	return -ENOMEM;
}
module_init(victim_init);

static void __exit victim_exit(void)
{
	proc_remove(entry);
	put_mark();
}
module_exit(victim_exit);
