// A revealed order of additions, in words and as a tree.
#include "report/audit.h"

static bool is_lanes(const stage *s) { return s->how == ONE_BY_ONE && s->size == 1 && s->stride > 1; }

static phrase name_of(const stage *s, const revealed_order *order) {
  if (is_lanes(s))
    return phrased("%zu lanes", s->stride);
  if (s->how == ONE_BY_ONE && s->parts == order->n)
    return phrased("one loop from %s", order->is_mirrored ? "right to left" : "left to right");
  if (s->how == ONE_BY_ONE)
    return phrased("%s", s->size == 1         ? "short loops"
                         : s->are_interleaved ? "lanes in turn"
                                              : "blocks in turn");
  return phrased("%s", s->how == HALVES ? "halves" : s->how == NEIGHBOURS ? "neighbours" : "uneven parts");
}

static phrase detail_of(const stage *s) {
  if (s->how == UNEVEN)
    return phrased("%zu parts of unlike size", s->parts);
  if (s->size == 1 && s->how == ONE_BY_ONE)
    return phrased("%zu values to a %s", s->parts, is_lanes(s) ? "lane" : "loop");
  if (s->size == 1)
    return phrased("%zu values", s->parts);
  return s->are_interleaved ? phrased("%zu lanes", s->parts)
                            : phrased("%zu blocks of %zu", s->parts, s->size);
}

phrase order_in_words(const revealed_order *order) {
  if (order->is_exact)
    return phrased("No order shows: nothing is lost beside a huge value, so it is exact or compensated.");
  if (!order->is_tree)
    return phrased("No one order of plain additions fits its answers: it may compensate, sort or race.");
  phrase names = name_of(&order->stages[0], order), details = detail_of(&order->stages[0]);
  for (const stage *s = order->stages + 1; s < order->stages + order->stage_count; s++) {
    names = phrased("%s, then %s", names.text, name_of(s, order).text);
    details = phrased("%s, then %s", details.text, detail_of(s).text);
  }
  if (order->stage_count == 1)
    return phrased("Its order on %zu values: %s.", order->n, names.text);
  return phrased("Its order on %zu values%s: %s (%s).", order->n,
                 order->is_mirrored ? ", from the right" : "", names.text, details.text);
}

enum { STEP = 3 }; // columns for each level

typedef struct {
  const revealed_order *order;
  char lines[DRAWN_VALUES][STEP * DRAWN_VALUES + 1];
  int value_at[DRAWN_VALUES];
  int rows;
} drawing;

static void draw_line(drawing *d, int row, int from_level, int to_level) {
  memset(&d->lines[row][STEP * from_level], '-', (size_t)STEP * (size_t)(to_level - from_level));
  d->lines[row][STEP * to_level - 1] = '+';
}

// Draws the subtree of a set of values, given as bits, on the next rows. Returns its height.
static int draw_subtree(drawing *d, unsigned values) {
  const int first = __builtin_ctz(values), top = d->rows++;
  d->value_at[top] = first;
  int height = 0;
  for (int size = 2; size <= DRAWN_VALUES; size++) {
    unsigned joining_values = 0;
    for (int v = first + 1; v < DRAWN_VALUES; v++)
      joining_values |= d->order->meeting[first][v] == size ? values & 1u << v : 0;
    if (!joining_values)
      continue;
    const int row = d->rows, other = draw_subtree(d, joining_values), level = MAX(height, other) + 1;
    draw_line(d, top, height, level);
    draw_line(d, row, other, level);
    for (int between = top + 1; between < row; between++)
      d->lines[between][STEP * level - 1] = '|';
    height = level;
  }
  return height;
}

void draw_order(FILE *out, const revealed_order *order) {
  drawing d = {.order = order};
  memset(d.lines, ' ', sizeof d.lines);
  draw_subtree(&d, (1u << DRAWN_VALUES) - 1);
  for (int row = 0; row < d.rows; row++) {
    int length = (int)sizeof d.lines[row];
    while (length && d.lines[row][length - 1] == ' ')
      length--;
    fprintf(out, "  %-6s%.*s%s\n", phrased("x[%d]", d.value_at[row]).text, length, d.lines[row],
            row ? "" : "-- sum");
  }
}
