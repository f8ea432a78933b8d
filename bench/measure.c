#include "bench/measure.h"

#include <stdlib.h>

#include "algorithms/formats.h"
#include "bench/load.h"
#include "bench/peers.h"
#include "bench/progress.h"
#include "bench/ranking.h"
#include "bench/results.h"

enum { REPEATED_RUNS = 100 };
// By default, what is slow and has long since levelled off is not timed past this size.
enum { LEVELLED_OFF = 1 << 26 };
#define WIDE_SPREAD 0.1

// The contenders on one device with one thread count.
typedef struct {
  course track;
  int threads; // 0 on the GPU
  size_t count;
  contender all[MAX_CONTENDERS];
  const peer *peer_of[MAX_CONTENDERS]; // null for the library's methods
} field;

static bool disqualified[PEERS][ULPSUM_F64 + 1]; // by peer and type

void must(ulpsum_status status, const char *doing) {
  if (status)
    give_up("%s: %s", doing, ulpsum_status_message(status));
}

static void enter(field *f, const char *name, const peer *p, ulpsum_options options) {
  f->peer_of[f->count] = p;
  f->all[f->count++] = (contender){
      .name = name, .run = p ? p->run : NULL, .options = options, .finished = p ? p->finished : NULL};
}

static bool has_answer(const field *f, size_t i) { return !f->peer_of[i] || !f->peer_of[i]->only_reads; }

static double bound_of(const bench *b, const ulpsum_options *options) {
  return ulpsum_error_bound(b->n, b->type, options, reference_round(&b->truth, 1, ULPSUM_F64),
                            b->truth.magnitude);
}

// A peer is held to the bound of any order. No bound holds where partial sums can overflow.
static bool is_right(const bench *b, const contender *one) {
  if (one->options.method == ULPSUM_EXACT)
    return double_bits(one->answer) == double_bits(reference_round(&b->truth, 1, b->accumulator)) ||
           (isnan(one->answer) && mpfr_nan_p(b->truth.sum));
  return !(b->truth.magnitude < ldexp(1, type_bias(b->accumulator))) ||
         reference_error(&b->truth, one->answer) <= bound_of(b, &one->options);
}

static bool takes_slow_ones(const bench *b) { return b->s->full || b->n <= LEVELLED_OFF; }

static bool peer_takes_part(const bench *b, const field *f, const peer *p, unsigned what) {
  if (p->on_gpu != f->track.on->is_gpu || (!p->only_reads && !p->is_mine && !wants_method(b->s, p->name)))
    return false;
  if (p->only_reads)
    return what & TIMES;
  if (p->is_mine)
    return b->s->mine_types[b->type] && b->type == b->accumulator;
  if (b->type != b->accumulator || b->n > INT32_MAX || what & NO_PEERS ||
      (p == kahan_peer() && !takes_slow_ones(b)))
    return false;
  return !p->one_thread || (!(what & EXACT_ONLY) && (what & TIMES ? f->threads == 1 : b->n <= 1 << 24));
}

// Lists the contenders, runs each once and checks its answer.
static void line_up(const bench *b, field *f, device *on, int threads, unsigned what) {
  static uint64_t cpu_result;
  const task work = {.x = on->is_gpu ? b->mirror : b->host,
                     .n = b->n,
                     .type = b->type,
                     .result = on->is_gpu ? b->gpu_result : &cpu_result};
  *f = (field){.track = {on, work, b->held, b->host, b->s->full}, .threads = threads};
  if (threads)
    peers_use_threads(threads);
  ulpsum_options options = {.accumulator = b->accumulator, .threads = threads};
  for (const char *name; (name = ulpsum_method_name(options.method)); options.method++) {
    if (!wants_method(b->s, name) || (what & EXACT_ONLY && options.method != ULPSUM_EXACT))
      continue;
    const bool spares_gpu = what & SPARE_GPU || !takes_slow_ones(b);
    if (spares_gpu && on->is_gpu && b->s->use_cpu && options.method == ULPSUM_SEQUENTIAL)
      continue;
    enter(f, name, NULL, options);
    contender *one = &f->all[f->count - 1];
    must(first_call(&f->track, one), name);
    if (!is_right(b, one))
      give_up("bug: %s on the %s gave %a for %zu %s values of %s", name, on->name, one->answer, b->n,
              ulpsum_type_name(b->type), b->data);
  }
  options.method = ULPSUM_SEQUENTIAL; // whose bound holds for any order, and so for a peer
  for (size_t i = 0; i < PEERS; i++) {
    const peer *p = peer_at(i);
    if (!p || disqualified[i][b->type] || !peer_takes_part(b, f, p, what))
      continue;
    enter(f, p->name, p, options);
    contender *one = &f->all[f->count - 1];
    must(first_call(&f->track, one), p->name);
    if (p->only_reads || is_right(b, one))
      continue;
    record(MACHINE_TXT, "dropped: %s, after a wrong sum of %zu %s values (%s)\n", p->name, b->n,
           ulpsum_type_name(b->type), b->data);
    progress_note("%s gave a wrong sum of %zu %s values (%s), so it is left out from here on.", p->name, b->n,
                  ulpsum_type_name(b->type), b->data);
    disqualified[i][b->type] = true;
    f->count--;
  }
}

static void record_key(result_file file, const bench *b, const field *f, size_t i) {
  record(file, "%s,%s,%s,%s,%s,%zu,", f->track.on->name, f->all[i].name, ulpsum_type_name(b->type),
         ulpsum_type_name(b->accumulator), b->data, b->n);
}

static standing *standing_of(const bench *b, const field *f, size_t i) {
  return find_standing(f->track.on->name, f->all[i].name, !f->peer_of[i] || f->peer_of[i]->is_mine, b->type,
                       b->accumulator, b->n);
}

static void record_errors(const bench *b, const field *f, unsigned what) {
  for (size_t i = 0; i < f->count; i++) {
    if (!has_answer(f, i))
      continue;
    const contender *one = &f->all[i];
    const double ulps = reference_ulps(&b->truth, one->answer, b->accumulator);
    record_key(ACCURACY_CSV, b, f, i);
    record(ACCURACY_CSV, "%d,%a,%.4g,%.3g,", (int)b->seed, one->answer, ulps,
           reference_relative(&b->truth, one->answer));
    if (!f->peer_of[i])
      record(ACCURACY_CSV, "%.4g", bound_of(b, &one->options) / reference_ulp(&b->truth, b->accumulator));
    record(ACCURACY_CSV, ",%.3g\n", reference_condition(&b->truth));
    if (what & RANKED)
      standing_of(b, f, i)->worst_ulps = fmax(standing_of(b, f, i)->worst_ulps, ulps);
    if (what & RANKED && what & SPARE_GPU && b->gpu && !one->run &&
        one->options.method == ULPSUM_SEQUENTIAL) {
      standing *twin = find_standing(b->gpu->name, one->name, true, b->type, b->accumulator, b->n);
      twin->worst_ulps = fmax(twin->worst_ulps, ulps);
    }
  }
}

static double widest_spread(const field *f) {
  double widest = 0;
  for (size_t i = 0; i < f->count; i++)
    widest = fmax(widest, has_answer(f, i) ? f->all[i].spread : 0);
  return widest;
}

// Times that the closing table rests on are taken again while they are unsteady, and each contender keeps its
// steadiest. Returns whether the machine stayed busy with other work.
static bool race_until_steady(field *f) {
  enum { TRIES = 3 };
  bool is_busy = true;
  for (int try = 0; try < TRIES && (is_busy || widest_spread(f) > WIDE_SPREAD); try++) {
    const bool was_busy = f->threads && is_machine_busy(f->threads);
    field again = {.track = f->track};
    for (size_t i = 0; i < f->count; i++)
      if (!try || f->all[i].spread > WIDE_SPREAD || (is_busy && !was_busy))
        again.all[again.count++] = f->all[i];
    must(race(&f->track, BATCH, again.all, again.count), "timing");
    for (contender *one = f->all, *twin = again.all; twin < again.all + again.count; twin++) {
      while (one->name != twin->name)
        one++;
      if (!try || (is_busy && !was_busy) || twin->spread < one->spread)
        *one = *twin;
    }
    is_busy &= was_busy || (f->threads && is_machine_busy(f->threads));
  }
  return is_busy;
}

static void record_times(const bench *b, field *f, timing how, unsigned what) {
  const bool is_ranked = what & RANKED && how == BATCH && (!f->threads || f->threads == b->s->threads);
  bool is_busy = false;
  if (is_ranked && what & IN_TABLE)
    is_busy = race_until_steady(f);
  else
    must(race(&f->track, how, f->all, f->count), "timing");
  for (size_t i = 0; i < f->count; i++) {
    const contender *one = &f->all[i];
    const double gb_per_s = 1e-9 * (double)(b->n * type_bytes(b->type)) / one->seconds;
    record_key(SPEED_CSV, b, f, i);
    record(SPEED_CSV, "%s,%d,%.4g,%.3f,%d,%.4g\n", timing_name(how), f->threads, one->seconds, one->spread,
           one->samples, gb_per_s);
    if (is_ranked && has_answer(f, i))
      note_speed(standing_of(b, f, i), gb_per_s, one->spread, is_busy);
  }
}

static void record_repeats(const bench *b, field *f) {
  for (size_t i = 0; i < f->count; i++) {
    uint64_t seen[REPEATED_RUNS];
    int answers = 0;
    for (int run = 0; run < REPEATED_RUNS; run++) {
      must(first_call(&f->track, &f->all[i]), f->all[i].name);
      int k = 0;
      for (seen[answers] = double_bits(f->all[i].answer); seen[k] != seen[answers];)
        k++;
      answers += k == answers;
    }
    record_key(REPEATS_CSV, b, f, i);
    record(REPEATS_CSV, "%d,%d\n", REPEATED_RUNS, answers);
  }
}

static field those_within(const field *f, double seconds, bool in_graph) {
  field kept = {.track = f->track};
  for (size_t i = 0; i < f->count; i++)
    if (f->all[i].seconds <= seconds && !(in_graph && f->peer_of[i] && f->peer_of[i]->breaks_graphs)) {
      kept.peer_of[kept.count] = f->peer_of[i];
      kept.all[kept.count++] = f->all[i];
    }
  return kept;
}

// A graph takes away microseconds, which a slow call would not notice.
static void record_other_gpu_times(const bench *b, const field *f, unsigned what) {
  field in_graph = those_within(f, b->s->full ? INFINITY : SLOW_CALL_SECONDS / 20, true);
  record_times(b, &in_graph, GRAPH, what);
  field alone = those_within(f, b->s->full ? INFINITY : SLOW_CALL_SECONDS, false);
  record_times(b, &alone, COLD, what);
  if (takes_slow_ones(b))
    record_times(b, &alone, TRANSFER, what);
}

static void compare_bits(const bench *b, const field *first, const field *f) {
  for (const contender *one = f->all; one < f->all + f->count; one++)
    for (const contender *twin = first->all; twin < first->all + first->count; twin++)
      if (!one->run && one->name == twin->name && one->options.method != ULPSUM_ATOMIC &&
          double_bits(one->answer) != double_bits(twin->answer))
        give_up("bug: %s gave both %a and %a for %zu %s values of %s", one->name, one->answer, twin->answer,
                b->n, ulpsum_type_name(b->type), b->data);
}

size_t list_venues(const bench *b, venue venues[MAX_VENUES]) {
  size_t count = 0;
  if (b->s->use_cpu && b->s->threads > 1)
    venues[count++] = (venue){cpu_device(), 1, true};
  if (b->s->use_cpu)
    venues[count++] = (venue){cpu_device(), b->s->threads, false};
  if (b->gpu)
    venues[count++] = (venue){b->gpu, 0, false};
  return count;
}

void measure(bench *b, size_t n, unsigned what) {
  b->n = n;
  reference_sum(&b->truth, b->host, n, b->type);
  field first = {0}, f;
  venue venues[MAX_VENUES];
  const size_t count = list_venues(b, venues);
  for (const venue *v = venues; v < venues + count; v++) {
    const unsigned wanted = v->only_timed ? what & (TIMES | EXACT_ONLY) : what;
    if (!(wanted & (ERRORS | TIMES | REPEATS)) || progress_interrupted())
      continue;
    line_up(b, &f, v->on, v->threads, wanted);
    if (!first.count)
      first = f;
    compare_bits(b, &first, &f);
    if (wanted & ERRORS)
      record_errors(b, &f, wanted);
    if (wanted & REPEATS)
      record_repeats(b, &f);
    if (wanted & TIMES)
      record_times(b, &f, BATCH, wanted);
    if (wanted & TIMES && !(wanted & EXACT_ONLY) && v->on->is_gpu)
      record_other_gpu_times(b, &f, wanted);
  }
}
