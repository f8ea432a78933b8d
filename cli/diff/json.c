// What diff prints with --json. docs/command.md lists the keys.
#include "cli/diff/diff.h"

static json_t *count_json(size_t count) { return json_integer((json_int_t)count); }

static json_t *worst_json(const comparison *c, const table *a) {
  json_t *worst = json_array();
  const size_t columns = row_length(a);
  for (const difference *d = c->worst; d < c->worst + c->worst_count; d++) {
    size_t along[MAX_DIMS];
    unravel(a, d->index, along);
    json_t *index = json_array();
    for (int axis = 0; axis < a->dims; axis++)
      json_array_append_new(index, count_json(along[axis]));
    json_array_append_new(worst, json_pack("{so so so ss ss so ss*}", "index", index, "row",
                                           count_json(d->index / columns + 1), "column",
                                           count_json(d->index % columns + 1), "a", hex_of(d->a).text, "b",
                                           hex_of(d->b).text, "ulps", json_number(d->ulps), "part",
                                           d->imaginary ? "imaginary" : NULL));
  }
  return worst;
}

static json_t *histogram_json(const ulp_counts *gaps) {
  json_t *histogram = json_array();
  for (size_t r = 0; r < ULP_RANGES; r++)
    json_array_append_new(histogram,
                          json_pack("{so so}", "up_to_ulps", json_number(ulps_as_double(ulp_range_ends[r])),
                                    "count", count_json(gaps->histogram[r])));
  return histogram;
}

static json_t *summary_json(const char *verdict, bool ok, size_t n, size_t differing, double max_ulps,
                            const finding *f) {
  json_t *suspects = json_array();
  for (size_t k = 0; k < f->suspect_count; k++)
    json_array_append_new(suspects, json_string(f->suspects[k]));
  json_t *summary =
      json_pack("{so so so ss sb so}", "n", count_json(n), "differing", count_json(differing), "max_ulps",
                json_number(max_ulps), "verdict", verdict, "ok", ok, "suspects", suspects);
  if (f->verdict == SYSTEMATIC && f->common.is_offset)
    json_object_set_new(summary, "offset", json_number(f->common.amount));
  else if (f->verdict == SYSTEMATIC)
    json_object_set_new(summary, "factor", json_number(1 + f->common.amount));
  return summary;
}

static void add_nearness(json_t *to, const nearness *r) {
  if (r->is_known)
    json_object_update_new(to, json_pack("{ss? so so}", "nearer", nearer_name(r), "a_error",
                                         json_number(r->error[0]), "b_error", json_number(r->error[1])));
}

json_t *comparison_json(const comparison *c, const table *a) {
  json_t *all = summary_json(diff_verdict_name(c->decided.verdict), c->ok, c->n, c->differing,
                             c->largest.ulps, &c->decided);
  json_object_update_new(all,
                         json_pack("{ss so so so so ss?}", "type", ulpsum_type_name(c->ulp_type), "a_larger",
                                   count_json(c->gaps.a_larger), "b_larger", count_json(c->gaps.b_larger),
                                   "histogram", histogram_json(&c->gaps), "worst", worst_json(c, a), "where",
                                   c->beyond.count ? region_in_words(&c->beyond, a).text : NULL));
  add_nearness(all, &c->reference);
  return all;
}

json_t *model_json(const model *m) {
  json_t *arrays = json_array(), *by_match[CONTENTS_DIFFER + 1];
  for (match why = ONLY_IN_A; why <= CONTENTS_DIFFER; why++)
    by_match[why] = json_array();
  for (const model_line *line = m->lines; line < m->lines + m->count; line++) {
    json_t *one = json_pack("{ss}", "name", line->name);
    json_object_update_new(one, summary_json(line_verdict(line), line->ok, line->n, line->differing,
                                             line->max_ulps, &line->decided));
    add_nearness(one, &line->reference);
    json_array_append_new(arrays, one);
    if (line->matched != PAIRED)
      json_array_append_new(by_match[line->matched], json_string(line->name));
  }
  json_t *all =
      summary_json(model_verdict(m), !m->faults, m->n, m->differing, m->max_ulps, &m->first.decided);
  json_object_update_new(all, json_pack("{ss? so so so so so}", "first", m->first_name, "only_in_a",
                                        by_match[ONLY_IN_A], "only_in_b", by_match[ONLY_IN_B],
                                        "shapes_differ", by_match[SHAPES_DIFFER], "contents_differ",
                                        by_match[CONTENTS_DIFFER], "arrays", arrays));
  return all;
}
