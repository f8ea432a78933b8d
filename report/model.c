#include "report/report.h"

static phrase findings_in_words(const model_line *line) {
  const finding *f = &line->decided;
  phrase all =
      phrased("%zu of %zu differ, by up to %s ulps", line->differing, line->n, roughly(line->max_ulps).text);
  if (f->verdict == SYSTEMATIC)
    all = f->common.is_offset ? phrased("an offset of %.4g", f->common.amount)
                              : phrased("a factor of 1 %+.4g", f->common.amount);
  if (f->suspect_count)
    all = phrased("%s; suspect %s", all.text, f->suspects[0]);
  if (nearer_name(&line->reference))
    all = phrased("%s; %s is nearer", all.text, line->reference.side ? "B" : "A");
  return all;
}

phrase line_in_words(const model_line *line) {
  switch (line->matched) {
  case ONLY_IN_A: return phrased("only in A");
  case ONLY_IN_B: return phrased("only in B");
  case SHAPES_DIFFER: return phrased("the shapes are %s", line->shapes);
  case CONTENTS_DIFFER: return phrased("they differ, and are not numbers that f64 holds");
  default: return line->differing ? findings_in_words(line) : phrased("%s", "");
  }
}

static void report_summary(FILE *out, const model *m) {
  const size_t paired = m->count - m->unmatched, diverging = m->faults - m->unmatched;
  if (diverging)
    say(out, 0, "%s: %zu of %zu array%s diverge%s. The first is %.1000s.", model_verdict(m), diverging,
        paired, plural((double)paired), diverging == 1 ? "s" : "", m->first_name);
  else
    say(out, 0, "%s: %zu array%s %s.", model_verdict(m), paired, plural((double)paired),
        m->differing ? (paired == 1 ? "agrees" : "agree") : (paired == 1 ? "is the same" : "are the same"));
  if (m->unmatched)
    say(out, 0, "%zu %s not match in name, shape or kind.", m->unmatched, m->unmatched == 1 ? "does" : "do");
}

void report_model(FILE *out, const model *m, diff_style style) {
  enum { WIDEST = 60 };
  report_summary(out, m);
  size_t width = 0;
  for (size_t i = 0; i < m->count; i++)
    width = MAX(width, MIN(strlen(m->lines[i].name), WIDEST));
  fputs(m->count ? "\n" : "", out);
  for (const model_line *line = m->lines; line < m->lines + m->count; line++) {
    const phrase words = line_in_words(line);
    fprintf(out, "%s %-*s  %-*s%s\n", line->ok ? " " : "!", (int)width, line->name, *words.text ? 13 : 0,
            line_verdict(line), words.text);
  }
  if (!m->first_name)
    return;
  fprintf(out, "\n%s:\n", m->first_name);
  report_comparison(out, &m->first, &m->first_sides[0], &m->first_sides[1], style);
}
