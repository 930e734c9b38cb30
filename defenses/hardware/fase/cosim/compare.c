// SPDX-License-Identifier: GPL-2.0-only
/*
 * Gives the RTL and the twin's model the same requests. After each, their traffic to memory and
 * all their lines must be the same. Prints what the trace covered, or the first difference.
 */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "model/model.h"
#include "parts/fase/fase.h"
#include "trace.h"

#define LINES (SETS * WAYS)
#define PATIENCE (16 * LINES) /* cycles */

enum form {
	BASELINE,
	NAIVE,
	FASE,
	FORMS,
};

/* The lines that one request moved to or from memory, in order: its fill, then write-backs. */
struct traffic {
	unsigned count;
	uint32_t lines[LINES];
};

static enum form form;
static struct model *model;
static const struct slot *slots;
static struct fase *fase;
static struct traffic model_traffic;
static struct memories rtl;
static struct noise pins;
static unsigned long operation;

static struct {
	unsigned long hits, misses, write_backs, waits, illegal, dropped, modes[3], rows[2][2];
	unsigned long walk_cycles, dropped_cycles;
} seen;

static _Noreturn __attribute__((format(printf, 1, 2))) void differ(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	fprintf(stderr, "operation %lu: ", operation);
	vfprintf(stderr, format, arguments);
	fputc('\n', stderr);
	va_end(arguments);
	exit(1);
}

static uint64_t record(void *context, uint32_t line)
{
	struct traffic *traffic = context;

	if (traffic->count == LINES)
		differ("more write-backs than lines");
	traffic->lines[traffic->count++] = line;
	return 0;
}

/* The linker sends the model's call here, which lets us stand where its memory would. */
bool __real_hierarchy_init(struct hierarchy *caches, const struct config *config, unsigned cores);

bool __wrap_hierarchy_init(struct hierarchy *caches, const struct config *config, unsigned cores)
{
	bool made = __real_hierarchy_init(caches, config, cores);

	caches->to_memory = record;
	caches->context = &model_traffic;
	slots = caches->core[0].l1.slots;
	return made;
}

/* Likewise for the start of FASe's part, which is the machine's only control. */
struct fase *__real_extra0_start(const struct place *place);

struct fase *__wrap_extra0_start(const struct place *place)
{
	fase = __real_extra0_start(place);
	return fase;
}

static bool is_illegal(struct request request)
{
	static const unsigned modes[] = { [BASELINE] = 0, [NAIVE] = 1, [FASE] = 3 };

	return request.op == OP_FLUSH && request.mode >= modes[form];
}

static void run_model(struct request request)
{
	uint64_t address = (uint64_t)request.line << LINE_BITS;

	model_traffic.count = 0;
	model_part_write(model, 0, CSR_SCF, request.scf);
	if (request.op == OP_LOAD)
		model_load(model, 0, 0, address);
	else if (request.op == OP_STORE)
		model_store(model, 0, address);
	else if (request.op == OP_EVICT)
		model_flush_line(model, 0, address, true);
	else if (!is_illegal(request))
		model_part_instruction(model, 0, SCFLUSH | request.mode << MODE_SHIFT, true);
}

/* A cycle in which the next level may be busy, and the request's pins hold junk if it is NULL. */
static struct outputs cycle(const struct request *request, bool *taken)
{
	struct inputs in = { .req_valid = request,
			     .req = request ? *request : trace_junk(&pins),
			     .wb_ready = noise_up_to(&pins, 2) };

	*taken = in.wb_ready;
	return rtl_cycle(&in);
}

static void check_write_back(struct outputs out)
{
	if (slots[out.wb_line % SETS * WAYS + out.wb_way].line != out.wb_line)
		differ("write-back of %#x names way %u", out.wb_line, out.wb_way);
}

/* Before the model runs it. @cycles leaves out those spent waiting for the next level. */
static struct outputs run_rtl(struct request request, struct traffic *traffic, unsigned *cycles)
{
	bool taken;

	while (!noise_up_to(&pins, 7))
		cycle(NULL, &taken);

	struct outputs out = cycle(&request, &taken);

	if (!out.req_ready || out.resp_valid || out.wb_valid)
		differ("the RTL is not idle");
	traffic->count = *cycles = 0;
	for (unsigned i = 0; i < PATIENCE; i++) {
		/* The next request may already be waiting. */
		struct request early = trace_junk(&pins);

		out = cycle(early.scf ? &early : NULL, &taken);
		if (out.req_ready)
			differ("the RTL is ready before it has answered");
		if (!i && request.op <= OP_STORE && !out.resp_hit)
			record(traffic, request.line);
		if (out.wb_valid)
			check_write_back(out);
		if (out.wb_valid && taken) {
			record(traffic, out.wb_line);
			seen.write_backs++;
		}
		seen.waits += out.wb_valid && !taken;
		*cycles += !out.wb_valid || taken;
		if (out.resp_valid)
			return out;
	}
	differ("the RTL does not answer");
}

static void compare_traffic(const struct traffic *traffic)
{
	if (traffic->count != model_traffic.count)
		differ("fills and write-backs: RTL %u, model %u", traffic->count,
		       model_traffic.count);
	for (unsigned i = 0; i < traffic->count; i++)
		if (traffic->lines[i] != model_traffic.lines[i])
			differ("transfer %u: RTL %#x, model %#x", i, traffic->lines[i],
			       model_traffic.lines[i]);
}

static void compare_lines(void)
{
	const struct slot *slot = slots;

	for (unsigned set = 0; set < SETS; set++) {
		unsigned state_bits = 0;

		for (unsigned way = 0; way < WAYS; way++, slot++) {
			uint32_t entry = rtl.entries[way][set], wanted = slot->dirty * ENTRY_DIRTY;

			if (slot->line == NO_LINE)
				entry &= ENTRY_VALID | ENTRY_DIRTY;
			else
				wanted |= ENTRY_VALID | slot->line / SETS;
			if (entry != wanted)
				differ("set %u way %u: RTL %#x, model %#x", set, way, entry,
				       wanted);
			/* The part leaves an empty slot's bit alone, since a fill sets it. */
			state_bits |= (slot->line != NO_LINE && fase->touched[slot - slots]) << way;
		}
		if (form == FASE && rtl.state_bits[set] != state_bits)
			differ("state bits of set %u: RTL %#x, model %#x", set, rtl.state_bits[set],
			       state_bits);
	}
	if (form == FASE && *rtl.flag != fase->critical)
		differ("CLSF flag: RTL %u, model %u", *rtl.flag, !*rtl.flag);
}

/* Before the model runs it. */
static void count_flush(struct request request, unsigned cycles)
{
	if (is_illegal(request)) {
		seen.illegal++;
	} else if (request.mode == FASE_CLSF && !fase->critical) {
		seen.dropped++;
		seen.dropped_cycles += cycles;
	} else {
		seen.modes[request.mode]++;
		seen.walk_cycles += cycles;
		for (unsigned i = 0; i < LINES && request.mode != FASE_NAIVE; i++)
			seen.rows[slots[i].dirty][fase->touched[i]] += slots[i].line != NO_LINE;
	}
}

static void step(struct request request)
{
	struct traffic traffic;
	unsigned cycles;
	struct outputs out = run_rtl(request, &traffic, &cycles);

	if (request.op == OP_FLUSH)
		count_flush(request, cycles);
	run_model(request);
	if (out.resp_illegal != is_illegal(request))
		differ("resp_illegal is %d for mode %u", out.resp_illegal, request.mode);
	compare_traffic(&traffic);
	compare_lines();
	if (request.op > OP_STORE)
		return;
	if (slots[request.line % SETS * WAYS + out.resp_way].line != request.line)
		differ("the answer for %#x names way %u", request.line, out.resp_way);
	seen.hits += out.resp_hit;
	seen.misses += !out.resp_hit;
}

static void reset_rtl(int seed)
{
	rtl = rtl_power_on(seed);
	if ((form == FASE) != (rtl.state_bits != NULL))
		differ("the RTL was built in another form");
	rtl_cycle(&(struct inputs){ .rst = true });
	for (unsigned set = 0; set < SETS; set++)
		rtl_cycle(&(struct inputs){});
}

static void print_coverage(void)
{
	printf("operations %lu\nhits %lu\nmisses %lu\nwrite-backs %lu\nwaits %lu\nillegal %lu\n",
	       operation, seen.hits, seen.misses, seen.write_backs, seen.waits, seen.illegal);
	printf("naive %lu\nllsf %lu\nclsf %lu\ndropped %lu\n", seen.modes[FASE_NAIVE],
	       seen.modes[FASE_LLSF], seen.modes[FASE_CLSF], seen.dropped);
	printf("clean-old %lu\nclean-used %lu\ndirty-old %lu\ndirty-used %lu\n", seen.rows[0][0],
	       seen.rows[0][1], seen.rows[1][0], seen.rows[1][1]);
	printf("walk-cycles %lu\ndropped-cycles %lu\n", seen.walk_cycles, seen.dropped_cycles);
}

static _Noreturn void usage(const char *problem)
{
	fprintf(stderr, "%s\nusage: compare FORM SEED OPERATIONS MACHINE-PARAMETER=VALUE...\n",
		problem);
	exit(2);
}

static void make_model(char **assignments)
{
	struct config config = { .cpus = 1 };

	for (; *assignments; assignments++)
		if (!config_set(&config, *assignments))
			usage(*assignments);
	if (config_problem(&config))
		usage(config_problem(&config));
	if (config.l1d.ways != WAYS || config_sets(&config.l1d) != SETS || config.llc.ways ||
	    config.dram.banks)
		usage("the RTL is an L1D of 64 sets and 8 ways, directly on plain memory");
	model = model_new(&config);
	if (!model)
		usage("out of memory");
}

int main(int argc, char **argv)
{
	static const char *const names[] = { "baseline", "naive", "fase" };

	if (argc < 4)
		usage("too few arguments");
	while (form < FORMS && strcmp(argv[1], names[form]) != 0)
		form++;

	int seed = strtol(argv[2], NULL, 0);
	unsigned long operations = strtoul(argv[3], NULL, 0);
	struct trace trace = trace_new(seed);

	/* Verilator takes 0 as leave to choose a seed itself. */
	if (form == FORMS || seed <= 0)
		usage("the form is baseline, naive or fase, and the seed is positive");
	pins = noise_fork(&trace.noise);
	make_model(argv + 4);
	reset_rtl(seed);
	for (; operation < operations; operation++)
		step(trace_next(&trace));
	print_coverage();
	return 0;
}
