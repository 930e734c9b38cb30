// SPDX-License-Identifier: GPL-2.0-only
/* Reading and changing the guest's registers and memory. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "guest_state.h"

#define MAX_REGISTERS 48

static struct vcpu {
	_Alignas(64) struct qemu_plugin_register *registers[MAX_REGISTERS];
	GByteArray *value;
} vcpus[MAX_CPUS];

_Noreturn void guest_fail(const char *what, const char *detail)
{
	fprintf(stderr, "twin: %s: %s\n", what, detail);
	_exit(1);
}

uint64_t guest_register(unsigned cpu, unsigned index)
{
	struct vcpu *vcpu = &vcpus[cpu];
	uint64_t value = 0;

	g_byte_array_set_size(vcpu->value, 0);
	if (!qemu_plugin_read_register(vcpu->registers[index], vcpu->value))
		guest_fail("cannot read register", arch_registers[index]);
	memcpy(&value, vcpu->value->data, MIN(vcpu->value->len, sizeof(value)));
	return value;
}

void guest_set_register(unsigned cpu, unsigned index, uint64_t value)
{
	struct vcpu *vcpu = &vcpus[cpu];

	g_byte_array_set_size(vcpu->value, sizeof(value));
	memcpy(vcpu->value->data, &value, sizeof(value));
	if (!qemu_plugin_write_register(vcpu->registers[index], vcpu->value))
		guest_fail("cannot write register", arch_registers[index]);
}

_Noreturn void guest_jump(uint64_t address)
{
	qemu_plugin_set_pc(address);
}

static _Thread_local bool (*own_walk)(uint64_t address, uint64_t *physical);

void guest_translate_by(bool (*walk)(uint64_t address, uint64_t *physical))
{
	own_walk = walk;
}

bool guest_translate(uint64_t pc, uint64_t address, uint64_t *physical)
{
	/* QEMU's walk of the page tables checks no permissions. */
	return (is_kernel(pc) || !is_kernel(address)) &&
	       (own_walk ?: qemu_plugin_translate_vaddr)(address, physical);
}

/* QEMU wants an array for every access, and allocating one would cost more than the access. */
static GByteArray *scratch(size_t length)
{
	static _Thread_local GByteArray *array;

	if (!array)
		array = g_byte_array_new();
	return g_byte_array_set_size(array, length);
}

bool guest_read(uint64_t address, void *bytes, size_t length)
{
	GByteArray *data = scratch(length);

	if (qemu_plugin_read_memory_hwaddr(address, data, length) !=
	    QEMU_PLUGIN_HWADDR_OPERATION_OK)
		return false;
	memcpy(bytes, data->data, length);
	return true;
}

bool guest_write(uint64_t address, const void *bytes, size_t length)
{
	GByteArray *data = scratch(length);

	memcpy(data->data, bytes, length);
	return qemu_plugin_write_memory_hwaddr(address, data) == QEMU_PLUGIN_HWADDR_OPERATION_OK;
}

void guest_find_registers(unsigned cpu, void *unused)
{
	g_autoptr(GArray) all = qemu_plugin_get_registers();
	struct vcpu *vcpu = &vcpus[cpu];

	vcpu->value = g_byte_array_new();
	for (unsigned index = 0; arch_registers[index]; index++) {
		for (unsigned i = 0; i < all->len; i++) {
			const qemu_plugin_reg_descriptor *found =
				&g_array_index(all, qemu_plugin_reg_descriptor, i);

			if (!strcmp(found->name, arch_registers[index]))
				vcpu->registers[index] = found->handle;
		}
		if (!vcpu->registers[index])
			guest_fail("QEMU lacks the register", arch_registers[index]);
	}
}
