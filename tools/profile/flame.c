// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <math.h>
#include <unistd.h>

#include "profile/flame_script.h"
#include "profile/reports.h"
#include "profile/words.h"
#include "shared/output.h"
#include "snapshot/elf_writer.h"
#include "util/util.h"

#define WIDTH 1200
#define MARGIN 10
#define GRAPH_WIDTH (WIDTH - 2 * MARGIN)
#define HEAD_HEIGHT 94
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

struct graph {
	FILE *out;
	struct profile *sides[2]; /* the second may be NULL */
	double total; /* see amount_of() */
};

/* The lines that have one frame, and all frames below it, in common. */
struct node {
	const struct stack_line *first, *end;
	size_t depth; /* of the frames that they share */
	struct count counts[2];
};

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

static double per_run(const struct graph *graph, const struct count *counts,
		      int side)
{
	return graph->sides[side] ?
		       (double)counts[side].weight /
			       (double)count_runs(graph->sides[side]) :
		       0;
}

/* Both profiles make the width, so that what only one of them has is drawn too. */
static double amount_of(const struct graph *graph, const struct count *counts)
{
	return per_run(graph, counts, 0) + per_run(graph, counts, 1);
}

static double width_of(const struct graph *graph, const struct node *node)
{
	return GRAPH_WIDTH * amount_of(graph, node->counts) / graph->total;
}

/* Start with *@child zero. */
static bool next_child(const struct node *parent, struct node *child)
{
	const struct stack_line *line = child->end ?: parent->first;
	size_t at = parent->depth;

	if (line < parent->end && line->depth == at)
		line++;
	*child = (struct node){ line, line, at + 1, {} };
	for (; child->end < parent->end &&
	       child->end->labels[at] == line->labels[at];
	     child->end++)
		for (int side = 0; side < 2; side++)
			count_add(&child->counts[side],
				  child->end->counts[side]);
	return child->end > line;
}

static void print_title(const struct graph *graph, const struct node *node,
			const struct frame_label *label)
{
	FILE *out = graph->out;

	print_xml(out, label->key.name);
	fprintf(out, ": %" PRIu64 " samples, %.2f%%", node->counts->samples,
		percent_of(*graph->sides, *node->counts));
	if (graph->sides[1])
		fprintf(out, ", against %" PRIu64 ", %.2f%%",
			node->counts[1].samples,
			percent_of(graph->sides[1], node->counts[1]));
	if (label->key.cause && label->key.group < GROUP_KERNEL) {
		fprintf(out, " (%s: ", group_names[label->key.group]);
		print_xml(out, label->key.cause);
		fputc(')', out);
	}
}

/* From -1, for what only the other has, to 1. Red and blue stay apart for the colour-blind. */
static void print_difference(FILE *out, double lead)
{
	int pale = (int)lround(235 - 135 * fabs(lead)),
	    middle = (pale + 235) / 2 - 20 * !!lead;

	fprintf(out, " fill=\"rgb(%d,%d,%d)\"", lead < 0 ? pale : 235,
		lead < 0 ? middle : pale, lead > 0 ? pale : 235);
}

static void print_frame(const struct graph *graph, const struct node *node,
			double x, int y)
{
	static const struct frame_label root = {
		.key = { .name = "all", .group = NR_GROUPS }
	};
	const struct frame_label *label =
		node->depth ? node->first->labels[node->depth - 1] : &root;
	double width = width_of(graph, node);
	FILE *out = graph->out;

	fprintf(out,
		"<svg x=\"%.3f\" y=\"%d\" width=\"%.3f\" height=\"%d\" class=\"%s%s\"><title>",
		x, y, width, ROW_HEIGHT,
		label->key.group < NR_GROUPS ? group_names[label->key.group] :
					       "command",
		width < 3.5 * LETTER_WIDTH ? " narrow" : "");
	print_title(graph, node, label);
	fputs("</title><rect width=\"100%\" height=\"100%\"", out);
	if (graph->sides[1])
		print_difference(out, (per_run(graph, node->counts, 0) -
				       per_run(graph, node->counts, 1)) /
					      amount_of(graph, node->counts));
	fputs("/><text x=\"3\" y=\"12.5\">", out);
	print_xml(out, label->key.name);
	fputs("</text></svg>\n", out);
}

static void print_frames(const struct graph *graph, const struct node *node,
			 double x, int y)
{
	if (width_of(graph, node) < NARROWEST || y < HEAD_HEIGHT)
		return;
	print_frame(graph, node, x, y);
	for (struct node child = {}; next_child(node, &child);
	     x += width_of(graph, &child))
		print_frames(graph, &child, x, y - ROW_HEIGHT);
}

static u64 count_rows(const struct graph *graph, const struct node *node)
{
	u64 rows = 0;

	if (width_of(graph, node) < NARROWEST_PEAK)
		return 0;
	for (struct node child = {}; next_child(node, &child);)
		rows = max_u64(rows, count_rows(graph, &child));
	return rows + 1;
}

static void print_style(const struct graph *graph)
{
	fputs("<style>\ntext { font: 12px monospace; fill: #111 }\n.heading { font: bold 15px sans-serif }\n"
	      "svg svg, .button { cursor: pointer }\nsvg svg rect { stroke: #fff; stroke-width: 1 }\n"
	      ".narrow rect { stroke-width: 0.3 }\n.narrow text, .hidden { display: none }\n"
	      ".button { fill: #0645ad }\n.chosen { fill: #111; font-weight: bold }\n"
	      "svg svg.found rect { fill: #b45fe6 }\ninput { width: 190px; font: 12px monospace }\n",
	      graph->out);
	for (int group = 0; !graph->sides[1] && group <= NR_GROUPS; group++)
		fprintf(graph->out, ".%s rect { fill: %s }\n",
			group < NR_GROUPS ? group_names[group] : "command",
			group < NR_GROUPS ? colours[group] : "#ddd");
	fputs("</style>\n", graph->out);
}

static void print_legend(FILE *out, const struct profile *profile)
{
	int x = MARGIN;

	for (int group = 0; group < NR_GROUPS; group++) {
		if (!profile->groups[group].samples)
			continue;
		fprintf(out,
			"<g class=\"%s\"><rect x=\"%d\" y=\"38\" width=\"14\" height=\"14\"/><text x=\"%d\" y=\"49.5\">%s %.1f%%</text></g>\n",
			group_names[group], x, x + 19, group_names[group],
			percent_of(profile, profile->groups[group]));
		x += LEGEND_STEP;
	}
}

static void print_head(const struct graph *graph)
{
	struct profile *profile = graph->sides[0], *other = graph->sides[1];
	char *samples = count_of(profile->event->count.samples, "sample");
	FILE *out = graph->out;

	fprintf(out,
		"<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n<text class=\"heading\" x=\"%d\" y=\"24\">",
		MARGIN);
	print_xml(out, profile_text(profile, "%s: %s of %s%s%s", profile->path,
				    samples, profile->event->name,
				    other ? ", against " : "",
				    other ? other->path : ""));
	fputs("</text>\n", out);
	if (other)
		fprintf(out,
			"<text x=\"%d\" y=\"49.5\">Red takes more of a run here, and blue more in the other. A width is the sum of both.</text>\n",
			MARGIN);
	else
		print_legend(out, profile);
	fprintf(out,
		"<text id=\"show-causes\" class=\"button chosen\" x=\"%d\" y=\"77\">By cause</text>\n"
		"<text id=\"show-callers\" class=\"button\" x=\"90\" y=\"77\">By caller</text>\n"
		"<foreignObject x=\"180\" y=\"62\" width=\"205\" height=\"24\"><input xmlns=\"http://www.w3.org/1999/xhtml\" id=\"search\" placeholder=\"Search\"/></foreignObject>\n"
		"<text id=\"found\" x=\"395\" y=\"77\"/>\n",
		MARGIN);
	free(samples);
}

static struct node root_of(const struct graph *graph,
			   const struct stack_list *list)
{
	return (struct node){ list->lines.items,
			      list->lines.items + list->lines.count,
			      0,
			      { graph->sides[0]->event->count,
				graph->sides[1] ?
					graph->sides[1]->event->count :
					(struct count){} } };
}

static void print_flame_graph(struct graph *graph)
{
	struct stack_list causes =
		stacks_of(graph->sides[0], graph->sides[1], true);
	struct stack_list callers =
		stacks_of(graph->sides[0], graph->sides[1], false);
	struct node roots[] = { root_of(graph, &causes),
				root_of(graph, &callers) };
	int height;

	graph->total = amount_of(graph, roots->counts);
	height = HEAD_HEIGHT + MARGIN +
		 ROW_HEIGHT * (int)max_u64(count_rows(graph, &roots[0]),
					   count_rows(graph, &roots[1]));
	fprintf(graph->out,
		"<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %d %d\">\n",
		WIDTH, height, WIDTH, height);
	print_style(graph);
	print_head(graph);
	for (size_t i = 0; i < ARRAY_SIZE(roots); i++) {
		fputs(i ? "<g id=\"callers\" class=\"hidden\">\n" :
			  "<g id=\"causes\">\n",
		      graph->out);
		print_frames(graph, &roots[i], MARGIN,
			     height - MARGIN - ROW_HEIGHT);
		fputs("</g>\n", graph->out);
	}
	fprintf(graph->out, "%s</svg>\n", flame_script);
	stack_list_free(&causes);
	stack_list_free(&callers);
}

static int write_flame_graph(int fd, struct profile *profile,
			     struct profile *other)
{
	struct graph graph = { fdopen(dup(fd), "w"), { profile, other }, 0 };
	bool failed;

	if (!graph.out)
		return fail("%m");
	print_flame_graph(&graph);
	failed = ferror(graph.out);
	return fclose(graph.out) || failed ? fail("%m") : 0;
}

int save_flame_graph(const char *path, struct profile *profile,
		     struct profile *other)
{
	struct output output;
	bool failed = output_open(&output, path, OUTPUT_SVG) ||
		      write_flame_graph(output.fd, profile, other);

	/* It has names and no addresses. Not every file system has modes. */
	if (!failed)
		output_share(&output);
	failed = failed || output_commit(&output);
	output_close(&output);
	return failed ? cannot_save(path) : 0;
}
