// SPDX-License-Identifier: GPL-2.0-only
/* Each scan_*() returns where its part of the line ends, or NULL if it is not there. */
#include <ctype.h>

#include "output/frame.h"
#include "util/util.h"

/* Dates, PIDs, counts and arm64's instructions have fewer digits. */
#define LONG_DIGITS 9
/* No program is mapped lower. */
#define CODE_DIGITS 5
#define PID_DIGITS 7

struct number {
	u64 value;
	size_t digits;
	bool has_0x;
};

static bool is_word(char c)
{
	return isalnum((u8)c) || c == '_' || c == '.' || c == '$';
}

static const char *skip_word(const char *at)
{
	while (is_word(*at))
		at++;
	return at;
}

static const char *skip_blanks(const char *at)
{
	while (isspace((u8)*at))
		at++;
	return at;
}

/* The last part of a C++ name is not a name by itself. */
const char *next_token(const char *at)
{
	if (starts_with(at, "::"))
		return skip_blanks(skip_word(at + 2));
	return skip_blanks(is_word(*at) ? skip_word(at) : at + 1);
}

bool is_compared_code(const struct verdict *verdict, u64 address)
{
	const struct extent *extent = extent_at(verdict, address);
	const struct area *area =
		extent ? object_area(extent->object, address, 1) : NULL;

	return area && area->code;
}

/* A whole word, in hex if it starts with "0x" and else in @base. */
static const char *scan_number(const char *at, int base, struct number *number)
{
	char *end;

	if (!isxdigit((u8)*at))
		return NULL;
	number->has_0x = at[0] == '0' && tolower((u8)at[1]) == 'x';
	errno = 0;
	number->value = strtoull(at, &end, number->has_0x ? 16 : base);
	number->digits = end - at - (number->has_0x ? 2 : 0);
	if (*end == '.' && !is_word(end[1]))
		return errno ? NULL : end;
	return errno || is_word(*end) ? NULL : end;
}

static bool is_number_of_kind(const struct pattern_scan *scan, char kind,
			      const struct number *number)
{
	bool is_long = number->digits >= LONG_DIGITS;
	bool may_be_code = number->digits >= CODE_DIGITS;

	switch (kind) {
	case 'a':
		return is_long ||
		       (may_be_code &&
			(number->has_0x ||
			 is_compared_code(scan->verdict, number->value)));
	case 'c':
		return may_be_code &&
		       is_compared_code(scan->verdict, number->value);
	case 'w':
		return number->digits >= 4;
	case 'x':
		return is_long;
	case 'b':
		return number->digits == 2 && !number->has_0x;
	case 'd':
		return number->digits <= PID_DIGITS && !number->has_0x;
	default:
		return true;
	}
}

static const char *scan_number_of_kind(const struct pattern_scan *scan,
				       char kind, const char *at)
{
	struct number number;

	at = scan_number(at, kind == 'd' ? 10 : 16, &number);
	/* "add+4" is a name, and "ffffffff81000000+4" not that address. */
	if (!at || *skip_blanks(at) == '+' ||
	    !is_number_of_kind(scan, kind, &number))
		return NULL;
	if (strchr("hwca", kind)) {
		scan->frame->address = number.value;
		scan->frame->has_address = true;
	}
	return at;
}

static bool copy_text(char *to, size_t room, const char *start, const char *end)
{
	if (start == end || (size_t)(end - start) >= room)
		return false;
	*(char *)mempcpy(to, start, end - start) = '\0';
	return true;
}

static const char *skip_module_name(const char *at)
{
	for (size_t i = 0; i < LONGEST_MODULE && (is_word(*at) || *at == '-');
	     i++)
		at++;
	return at;
}

static bool starts_name(const char *at)
{
	return isalpha((u8)*at) || *at == '_';
}

/* "MODULE:", unless it is a label such as "RIP:" or a selector such as "0010:". */
static const char *skip_qualifier(struct frame *frame, const char *at)
{
	const char *end = skip_module_name(at);

	if (*end != ':' || !starts_name(end + 1) || *at == '0' || *at == '-' ||
	    isupper((u8)*at) ||
	    !copy_text(frame->module, sizeof(frame->module), at, end))
		return at;
	return end + 1;
}

/* "+16", " + 16", "+0x10" or "+0x10/0x80" */
static const char *skip_offset(struct frame *frame, const char *at)
{
	const char *plus = skip_blanks(at), *digits, *end;
	struct number number;

	if (*plus != '+')
		return at;
	digits = skip_blanks(plus + 1);
	end = scan_number(digits, 10, &number);
	frame->has_offset = true;
	if (!end) {
		frame->bad_offset = true;
		return skip_word(digits);
	}
	frame->offset = number.value;
	at = *end == '/' ? scan_number(end + 1, 10, &number) : NULL;
	frame->size = at ? number.value : 0;
	return at ?: end;
}

/* " [MODULE]", or " [MODULE BUILD-ID]" */
static const char *skip_module(struct frame *frame, const char *at)
{
	const char *open = skip_blanks(at), *end, *close;

	if (open == at || *open != '[')
		return at;
	end = skip_module_name(open + 1);
	close = skip_word(skip_blanks(end));
	if (*close != ']' ||
	    !copy_text(frame->module, sizeof(frame->module), open + 1, end))
		return at;
	return close + 1;
}

static const char *scan_name(const struct pattern_scan *scan, char kind,
			     const char *at)
{
	struct frame *frame = scan->frame;
	const char *name = kind == 'y' ? at : skip_qualifier(frame, at);
	const char *end = kind == 'y' ? at + strcspn(at, " \t+") :
					skip_word(name);

	if ((kind != 'y' && !starts_name(name)) ||
	    (at > scan->line && is_word(at[-1])) ||
	    !copy_text(frame->name, sizeof(frame->name), name, end))
		return NULL;
	frame->start = at;
	frame->end = skip_module(frame, skip_offset(frame, end));
	if ((kind == 'o' && !frame->has_offset) ||
	    (kind == 'z' && !frame->size))
		return NULL;
	return frame->end;
}

static const char *scan_pc_name(const char *at)
{
	static const char *const names[] = { "rip", "ip", "pc", "lr" };
	const char *end = skip_word(at);

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (strlen(names[i]) == (size_t)(end - at) &&
		    !strncasecmp(at, names[i], end - at))
			return end;
	return NULL;
}

/* "RAX", "CR2" and "ORIG_RAX", or "x29" and "sp" */
static const char *scan_register_name(const char *at)
{
	const char *end = skip_word(at);

	return (isupper((u8)at[0]) && !islower((u8)at[1])) ||
			       (at[0] == 'x' && isdigit((u8)at[1])) ||
			       (starts_with(at, "sp") && end == at + 2) ?
		       end :
		       NULL;
}

static const char *scan_time(const char *at)
{
	const char *dot = at + strspn(at, "0123456789");

	return dot > at && *dot == '.' && isdigit((u8)dot[1]) ? skip_word(dot) :
								NULL;
}

static const char *scan_source_line(const char *at)
{
	const char *colon = at + strcspn(at, ": \t()");

	return *colon == ':' && memchr(at, '.', colon - at) &&
			       isalpha((u8)colon[-1]) && isdigit((u8)colon[1]) ?
		       skip_word(colon + 1) :
		       NULL;
}

static const char *scan_part(const struct pattern_scan *scan, char kind,
			     const char *at)
{
	switch (kind) {
	case 'n':
	case 'o':
	case 'y':
	case 'z':
		return scan_name(scan, kind, at);
	case 'f':
		return scan_source_line(at);
	case 'p':
		return scan_pc_name(at);
	case 't':
		return scan_time(at);
	case 'r':
		return scan_register_name(at);
	default:
		return scan_number_of_kind(scan, kind, at);
	}
}

/* Allows for the punctuation of a list or a quotation. */
static const char *scan_end(const char *at)
{
	const char *last = at + strspn(at, ",\"'`"), *end = skip_blanks(last);

	return !*end || (*end == '#' && end > last) ? end : NULL;
}

/* Goes to the first place that has the characters with which @pattern starts. */
static const char *scan_up_to(const char *pattern, const char *at)
{
	const size_t reach = 1024;

	return memmem(at, strnlen(at, reach), pattern, strcspn(pattern, "% $"));
}

/* Most patterns fail at their first part, which many of them share. */
static bool may_match(const struct pattern_scan *scan, const char *pattern)
{
	return *pattern == '%' ? !(scan->absent & 1U << (pattern[1] - 'a')) :
				 *pattern == *scan->start;
}

bool match_pattern(struct pattern_scan *scan, const char *pattern)
{
	struct frame *frame = scan->frame;
	const char *at = scan->start;

	if (!may_match(scan, pattern))
		return false;
	memset(frame, 0, offsetof(struct frame, module));
	frame->module[0] = frame->name[0] = '\0';
	if (*pattern == '%') {
		at = scan_part(scan, pattern[1], at);
		scan->absent |= (u32)!at << (pattern[1] - 'a');
		pattern += 2;
	}
	for (; at && *pattern; pattern++)
		if (*pattern == '%')
			at = scan_part(scan, *++pattern, at);
		else if (*pattern == ' ')
			at = skip_blanks(at);
		else if (*pattern == '*')
			at = scan_up_to(pattern + 1, at);
		else if (*pattern == '$')
			at = scan_end(at);
		else
			at = *at == *pattern ? at + 1 : NULL;
	return at;
}
