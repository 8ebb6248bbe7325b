// SPDX-License-Identifier: GPL-2.0-only
/* The layouts are those of linux/perf_event.h, which has no structures for them. */
#include <linux/perf_event.h>

#include "util/util.h"
#include "watch/event.h"

struct sample_id {
	s32 pid, tid;
	u64 time;
};

static char *name_in(const u8 *body, size_t size, size_t at)
{
	return xasprintf("%.*s", (int)(size - at), (const char *)body + at);
}

/* Code that is written anew or freed has only one side, and changes nothing that runs. */
static bool decode_poke(const u8 *body, size_t size, struct code_event *event)
{
	const size_t bytes_at = 12;
	size_t length = size < bytes_at ? 0 : get16(body + 8);

	if (!length || length != get16(body + 10) ||
	    !fits(bytes_at, 2 * length, size))
		return false;
	event->kind = EVENT_POKE;
	event->address = get64(body);
	event->poke.size = length;
	memcpy(event->poke.old, body + bytes_at, min_u64(length, LONGEST_POKE));
	memcpy(event->poke.new, body + bytes_at + length,
	       min_u64(length, LONGEST_POKE));
	return true;
}

static bool decode_symbol(const u8 *body, size_t size, struct code_event *event)
{
	const size_t name_at = 16;

	if (size < name_at)
		return false;
	event->address = get64(body);
	event->code_size = get32(body + 8);
	event->is_bpf = get16(body + 12) == PERF_RECORD_KSYMBOL_TYPE_BPF;
	event->kind = get16(body + 14) & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER ?
			      EVENT_CODE_REMOVED :
			      EVENT_CODE_ADDED;
	event->name = name_in(body, size, name_at);
	return true;
}

/* A process goes by the name of its first thread. */
static bool decode_name(const u8 *body, size_t size, struct code_event *event)
{
	const size_t name_at = 8;

	if (size < name_at || get32(body) != get32(body + 4))
		return false;
	event->kind = EVENT_NAME;
	event->pid = (s32)get32(body);
	event->name = name_in(body, size, name_at);
	return true;
}

static bool decode_fork(const u8 *body, size_t size, struct code_event *event)
{
	if (size < 2 * sizeof(u32))
		return false;
	event->kind = EVENT_FORK;
	event->pid = (s32)get32(body);
	event->parent = (s32)get32(body + 4);
	return event->pid != event->parent;
}

static bool decode_program(const u8 *body, size_t size,
			   struct code_event *event)
{
	if (size < 2 * sizeof(u32) || get16(body) != PERF_BPF_EVENT_PROG_LOAD)
		return false;
	event->kind = EVENT_PROGRAM_LOADED;
	event->program = get32(body + 4);
	return true;
}

/* A function that fails returns an error, and a read that faults leaves no name. */
static bool decode_attachment(const u8 *body, size_t size,
			      struct code_event *event)
{
	const size_t raw_at = sizeof(struct sample_id) + sizeof(u32);
	struct attach_report report;

	if (!fits(raw_at, sizeof(report), size))
		return false;
	memcpy(&report, body + raw_at, sizeof(report));
	if (report.kind < EVENT_PROGRAM_ATTACHED ||
	    report.kind >= NR_EVENT_KINDS || !report.address ||
	    report.address > -4096ULL || !report.name_size ||
	    !fits(raw_at + report.name_at, report.name_size, size))
		return false;
	/* A child only inherits its parent's. */
	if (report.kind == EVENT_BREAKPOINT_ADDED && report.value)
		return false;
	*event = (struct code_event){
		.time = get64(body + 8),
		.kind = report.kind,
		.pid = (s32)get32(body),
		.address = report.address,
		.program = report.value,
		.program_type = report.program_type,
		.taints = report.value,
		.name = name_in(body, size, raw_at + report.name_at)
	};
	return true;
}

bool decode_event(const u8 *record, size_t size, struct code_event *event)
{
	struct perf_event_header header;
	struct sample_id id;

	if (size < sizeof(header) + sizeof(id))
		return false;
	memcpy(&header, record, sizeof(header));
	if (header.type == PERF_RECORD_SAMPLE)
		return decode_attachment(record + sizeof(header),
					 size - sizeof(header), event);
	memcpy(&id, record + size - sizeof(id), sizeof(id));
	*event = (struct code_event){ .time = id.time, .pid = id.pid };
	record += sizeof(header);
	size -= sizeof(header) + sizeof(id);
	switch (header.type) {
	case PERF_RECORD_TEXT_POKE:
		return decode_poke(record, size, event);
	case PERF_RECORD_KSYMBOL:
		return decode_symbol(record, size, event);
	case PERF_RECORD_BPF_EVENT:
		return decode_program(record, size, event);
	case PERF_RECORD_COMM:
		return decode_name(record, size, event);
	case PERF_RECORD_FORK:
		return decode_fork(record, size, event);
	default:
		return false;
	}
}
