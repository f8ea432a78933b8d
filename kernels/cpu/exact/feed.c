#include "kernels/cpu/exact/feed.h"

#include "kernels/cpu/simd/prefetch.h"

// A shorter run of neighbours is gathered with those after it.
enum { MIN_RUN = 512 };

INLINE void gather(char *to, const char *from, ptrdiff_t stride, size_t n, size_t bytes) {
  enum { AT_ONCE = 8, FETCH = STREAMS * CACHE_LINE };
  const bool reads_every_line = n >= MIN_RUN && stride > 0 && stride <= CACHE_LINE;
  // This piece cannot tell how long the array is, so it is taken to be far.
  const route way = route_for(SIZE_MAX);
  const char *fetched = from;
  size_t i = 0;
  for (; i + AT_ONCE <= n; i += AT_ONCE) {
    for (; reads_every_line && fetched < from; fetched += FETCH)
      prefetch_blocks(fetched, FETCH, way);
    UNROLL
    for (size_t k = 0; k < AT_ONCE; k++, from += stride)
      memcpy(to + (i + k) * bytes, from, bytes);
  }
  for (; i < n; i++, from += stride)
    memcpy(to + i * bytes, from, bytes);
}

void ulps_gather(void *to, const char *from, ptrdiff_t stride, size_t n, size_t bytes) {
  switch (stride == (ptrdiff_t)bytes ? 0 : bytes) {
  case 0: memcpy(to, from, n * bytes); break;
  case 1: gather(to, from, stride, n, 1); break;
  case 2: gather(to, from, stride, n, 2); break;
  case 4: gather(to, from, stride, n, 4); break;
  default: gather(to, from, stride, n, 8);
  }
}

// The next n terms, which start at `at`, with `run` of them before the innermost loop ends.
typedef struct {
  position at;
  size_t n, run;
  const uint32_t *chosen; // if not null, the terms lie at these places in the run
} span;

INLINE void gather_chosen(char *to, const char *from, ptrdiff_t stride, span s, size_t bytes) {
  for (size_t i = 0; i < s.n; i++)
    memcpy(to + i * bytes, from + (ptrdiff_t)s.chosen[i] * stride, bytes);
}

static const void *pick_out(void *to, const char *from, ptrdiff_t stride, span s, size_t bytes) {
  switch (bytes) {
  case 1: gather_chosen(to, from, stride, s, 1); break;
  case 2: gather_chosen(to, from, stride, s, 2); break;
  case 4: gather_chosen(to, from, stride, s, 4); break;
  default: gather_chosen(to, from, stride, s, 8);
  }
  return to;
}

static const void *side_by_side(const feed *f, span s, int operand, void *buffer) {
  const reduction *r = f->r;
  const axis *inner = &r->summed.loop[0];
  const size_t bytes = operand_bytes(r, operand);
  if (s.chosen)
    return pick_out(buffer, r->first[operand] + s.at.bytes[operand], inner->stride[operand], s, bytes);
  if (s.n <= s.run && lies_together(r, operand, inner))
    return r->first[operand] + s.at.bytes[operand];
  for (size_t done = 0;; s.run = inner->length) {
    const size_t count = MIN(s.run, s.n - done);
    ulps_gather((char *)buffer + done * bytes, r->first[operand] + s.at.bytes[operand],
                inner->stride[operand], count, bytes);
    if ((done += count) == s.n)
      return buffer;
    s.at = locate(f->origin, &r->summed, f->next + done, 0);
  }
}

static const void *in_term_type(feed *f, span s, int operand) {
  const ulpsum_type own = operand == THE_VALUES ? f->r->type : f->r->weight_type, wide = term_type(f->r);
  if (own == wide)
    return side_by_side(f, s, operand, f->buffers[operand]);
  ulps_kernels()->widen(f->buffers[operand], wide, side_by_side(f, s, operand, f->narrow), own, s.n);
  return f->buffers[operand];
}

static void leave_out(feed *f, span s, piece *p) {
  const reduction *r = f->r;
  select_kernel *select = ulps_kernels()->select;
  const uint8_t *mask = r->first[THE_MASK] ? side_by_side(f, s, THE_MASK, f->mask) : NULL;
  const void *judged = f->skips_nan ? p->x : NULL;
  if (p->weights) {
    select(f->buffers[THE_WEIGHTS], p->weights, judged, mask, p->n, term_type(r), 0);
    p->weights = f->buffers[THE_WEIGHTS];
  }
  p->skipped = select(f->buffers[THE_VALUES], p->x, judged, mask, p->n, term_type(r), f->padding);
  p->x = f->buffers[THE_VALUES];
}

enum { WORD = sizeof(uint64_t), PROBED_WORDS = 32 };

INLINE bool shows_any(const char *mask, size_t word) { return ((const element64 *)mask)[word]; }

// Whether the mask hides so much of what comes next that the rest is best picked out.
static bool looks_sparse(const reduction *r, span s) {
  if (!r->first[THE_MASK] || !lies_together(r, THE_MASK, r->summed.loop) || s.run < PROBED_WORDS * WORD)
    return false;
  size_t showing = 0;
  for (size_t word = 0; word < PROBED_WORDS; word++)
    showing += shows_any(r->first[THE_MASK] + s.at.bytes[THE_MASK], word);
  return showing <= PROBED_WORDS / 4;
}

// Lists what the mask shows of the run, until s->n are listed. Returns how many terms that has passed.
// The first is always listed, since a piece may not be empty.
static size_t choose_shown(feed *f, span *s) {
  const char *mask = f->r->first[THE_MASK] + s->at.bytes[THE_MASK];
  const size_t words = MIN(s->run, UINT32_MAX) / WORD;
  size_t word = 0, listed = 0;
  for (; word < words && listed + WORD <= s->n; word++)
    if (!word || shows_any(mask, word))
      for (size_t i = word * WORD; i < (word + 1) * WORD; i++) {
        f->chosen[listed] = (uint32_t)i;
        listed += mask[i] || !i;
      }
  s->n = listed;
  s->chosen = f->chosen;
  return word * WORD;
}

piece ulps_next_piece(feed *f, size_t most) {
  REQUIRE(f->next < f->end);
  const reduction *r = f->r;
  const axis *inner = &r->summed.loop[0];
  const size_t rest = f->end - f->next;
  span s = {locate(f->origin, &r->summed, f->next, 0), MIN(rest, most),
            r->summed.dims == 1 ? rest : MIN(rest, inner->length - f->next % inner->length), NULL};
  const bool is_sparse = most >= WORD && looks_sparse(r, s);
  const bool are_neighbours = lies_together(r, THE_VALUES, inner) && lies_together(r, THE_WEIGHTS, inner);
  piece p = {.is_in_order = are_neighbours && !is_sparse && s.run >= MIN(MIN_RUN, s.n)};
  s.n = p.is_in_order ? MIN(s.run, s.n) : s.n;
  if (!p.is_in_order || r->type != r->weight_type || feed_leaves_some_out(f))
    s.n = MIN(s.n, BUFFERED);
  const size_t passed = is_sparse ? choose_shown(f, &s) : s.n;
  p.n = s.n;
  p.x = in_term_type(f, s, THE_VALUES);
  p.sources[THE_VALUES] = r->first[THE_VALUES] + s.at.bytes[THE_VALUES];
  if (r->first[THE_WEIGHTS]) {
    p.weights = in_term_type(f, s, THE_WEIGHTS);
    p.sources[THE_WEIGHTS] = r->first[THE_WEIGHTS] + s.at.bytes[THE_WEIGHTS];
  }
  if (feed_leaves_some_out(f))
    leave_out(f, s, &p);
  p.skipped += passed - p.n;
  f->next += passed;
  return p;
}
