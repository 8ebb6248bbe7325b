// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "profile/reports.h"
#include "profile/words.h"
#include "snapshot/elf_writer.h"
#include "snapshot/output.h"
#include "util/util.h"

#define WIDTH 1200
#define MARGIN 10
#define GRAPH_WIDTH (WIDTH - 2 * MARGIN)
#define HEAD_HEIGHT 66
#define ROW_HEIGHT 17
#define NARROWEST 0.1
/* A narrower spike is cut off, so that one deep stack does not set the height. */
#define NARROWEST_PEAK 1.0
#define LETTER_WIDTH 7.25
#define LEGEND_STEP 148

/* These stay apart for the colour-blind too, and ordinary code stays in the background. */
static const char *const colours[NR_GROUPS] = {
	[GROUP_MITIGATION] = "#f0763a", [GROUP_HARDENING] = "#f0e442",
	[GROUP_TRACING] = "#dd8fc0",	[GROUP_PARAVIRT] = "#3fc49a",
	[GROUP_KERNEL] = "#a9cdea",	[GROUP_IDLE] = "#e3eef5",
	[GROUP_USER] = "#cfd8b8",	[GROUP_UNKNOWN] = "#aaaaaa",
};

/* Each frame is an <svg>, which clips its own label. A click stretches one to the full width. */
static const char script[] =
	"<script><![CDATA[\n"
	"const frames = [...document.querySelectorAll('svg svg')].map(node =>\n"
	"  ({ node, x: +node.getAttribute('x'), width: +node.getAttribute('width') }));\n"
	"const all = frames[0];\n"
	"function zoom(to) {\n"
	"  const scale = all.width / to.width;\n"
	"  for (const frame of frames) {\n"
	"    const left = Math.max(frame.x, to.x), right = Math.min(frame.x + frame.width, to.x + to.width);\n"
	"    const width = Math.max(right - left, 0) * scale;\n"
	"    frame.node.setAttribute('x', all.x + (left - to.x) * scale);\n"
	"    frame.node.setAttribute('width', width);\n"
	"    frame.node.classList.toggle('narrow', width < 25);\n"
	"  }\n"
	"}\n"
	"for (const frame of frames) frame.node.onclick = () => zoom(frame);\n"
	"]]></script>\n";

/* XML has no place for U+FFFE and U+FFFF either. */
static void print_xml(FILE *out, const char *raw)
{
	char *text = escape_text(raw);

	for (const char *at = text; *at; at++)
		if (starts_with(at, "\xef\xbf\xbe") ||
		    starts_with(at, "\xef\xbf\xbf"))
			fputc('?', out), at += 2;
		else if (strchr("<>&\"'", *at))
			fprintf(out, "&#%d;", *at);
		else
			fputc(*at, out);
	free(text);
}

static double width_of(const struct profile *profile,
		       const struct stack_node *node)
{
	return GRAPH_WIDTH * share_of(profile, node->total);
}

static void print_frame(FILE *out, const struct profile *profile,
			const struct stack_node *node, double x, int y)
{
	const struct sample_cause *cause = node->key.cause;
	double width = width_of(profile, node);

	fprintf(out,
		"<svg x=\"%.3f\" y=\"%d\" width=\"%.3f\" height=\"%d\" class=\"%s%s\"><title>",
		x, y, width, ROW_HEIGHT,
		cause ? group_names[cause->key.group] : "command",
		width < 3.5 * LETTER_WIDTH ? " narrow" : "");
	print_xml(out, node->key.name);
	fprintf(out, ": %" PRIu64 " samples, %.2f%%", node->total.samples,
		percent_of(profile, node->total));
	if (cause && cause->key.group < GROUP_KERNEL) {
		fprintf(out, " (%s: ", group_names[cause->key.group]);
		print_xml(out, cause->key.name);
		fputc(')', out);
	}
	fputs("</title><rect width=\"100%\" height=\"100%\"/><text x=\"3\" y=\"12.5\">",
	      out);
	print_xml(out, node->key.name);
	fputs("</text></svg>\n", out);
}

static void print_frames(FILE *out, const struct profile *profile,
			 const struct stack_node *node, double x, int y)
{
	if (width_of(profile, node) < NARROWEST || y < HEAD_HEIGHT)
		return;
	print_frame(out, profile, node, x, y);
	vec_for_each(child, &node->children) {
		print_frames(out, profile, *child, x, y - ROW_HEIGHT);
		x += width_of(profile, *child);
	}
}

static u64 count_rows(const struct profile *profile,
		      const struct stack_node *node)
{
	u64 rows = 0;

	if (width_of(profile, node) < NARROWEST_PEAK)
		return 0;
	vec_for_each(child, &node->children)
		rows = max_u64(rows, count_rows(profile, *child));
	return rows + 1;
}

static void print_style(FILE *out)
{
	fputs("<style>\ntext { font: 12px monospace; fill: #111 }\n.heading { font: bold 15px sans-serif }\n"
	      "svg svg { cursor: pointer }\nsvg svg rect { stroke: #fff; stroke-width: 1 }\n"
	      ".narrow rect { stroke-width: 0.3 }\n.narrow text { display: none }\n.command rect { fill: #ddd }\n",
	      out);
	for (int group = 0; group < NR_GROUPS; group++)
		fprintf(out, ".%s rect { fill: %s }\n", group_names[group],
			colours[group]);
	fputs("</style>\n", out);
}

static void print_head(FILE *out, const struct profile *profile)
{
	char *samples = count_of(profile->event->count.samples, "sample");
	int x = MARGIN;

	fprintf(out,
		"<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n<text class=\"heading\" x=\"%d\" y=\"24\">",
		MARGIN);
	print_xml(out, profile->path);
	fprintf(out, ": %s of ", samples);
	print_xml(out, profile->event->name);
	fputs(", by cause</text>\n", out);
	for (int group = 0; group < NR_GROUPS; group++) {
		if (!profile->groups[group].samples)
			continue;
		fprintf(out,
			"<g class=\"%s\"><rect x=\"%d\" y=\"38\" width=\"14\" height=\"14\"/><text x=\"%d\" y=\"49.5\">%s %.1f%%</text></g>\n",
			group_names[group], x, x + 19, group_names[group],
			percent_of(profile, profile->groups[group]));
		x += LEGEND_STEP;
	}
	free(samples);
}

static void print_flame_graph(FILE *out, const struct profile *profile,
			      const struct stack_tree *tree)
{
	int height = HEAD_HEIGHT +
		     (int)count_rows(profile, tree->root) * ROW_HEIGHT + MARGIN;

	fprintf(out,
		"<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %d %d\">\n",
		WIDTH, height, WIDTH, height);
	print_style(out);
	print_head(out, profile);
	print_frames(out, profile, tree->root, MARGIN,
		     height - MARGIN - ROW_HEIGHT);
	fprintf(out, "%s</svg>\n", script);
}

static int write_flame_graph(int fd, const struct profile *profile,
			     const struct stack_tree *tree)
{
	FILE *out = fdopen(dup(fd), "w");
	bool failed;

	if (!out)
		return fail("%m");
	print_flame_graph(out, profile, tree);
	failed = ferror(out);
	return fclose(out) || failed ? fail("%m") : 0;
}

/* It has names and no addresses, so unlike a snapshot it is as open as any new file. */
int save_flame_graph(const char *path, const struct profile *profile,
		     const struct stack_tree *tree)
{
	mode_t mask = umask(0);
	struct output output;
	bool failed;

	umask(mask);
	failed = output_open(&output, path, OUTPUT_SVG) ||
		 write_flame_graph(output.fd, profile, tree);
	if (!failed)
		fchmod(output.fd, 0666 & ~mask);
	failed = failed || output_commit(&output);
	output_close(&output);
	return failed ? cannot_save(path) : 0;
}
