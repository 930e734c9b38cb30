/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A module whose run() uses a table, behind a file in /proc that has the module's name and is for
 * root alone. A write of one struct request calls it. ../module_victim.h is the other side.
 */
#pragma once

#include <linux/fs.h>
#include <linux/module.h>
#include <linux/proc_fs.h>
#include <linux/sizes.h>
#include <linux/uaccess.h>

#define ROUNDS 8
#define LINE_BYTES 64
#define LINES (SZ_4K / LINE_BYTES)
/* The same L1 sets as table-lookup: 13 and 42. */
#define FIRST_LINE 13
#define CLASS_DISTANCE 29

struct request {
	u8 secret;
	u8 marked; /* as a critical section of FASe */
};

/* Only a kernel with the FASe series has it. */
void fase_mark(bool critical);

static u8 table[ROUNDS][LINES][LINE_BYTES] __aligned(SZ_4K);
static typeof(fase_mark) *mark;
static struct proc_dir_entry *entry;

/* The module's own. The secret may only ever pick a line of the table. */
static void run(unsigned int secret);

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

	if (request.marked)
		mark(true);
	run(request.secret);
	if (request.marked)
		mark(false);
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
