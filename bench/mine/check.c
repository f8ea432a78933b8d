// What the user's sum must pass before it is timed.
#include <stdlib.h>

#include "bench/mine/mine.h"
#include "bench/mine/watch.h"
#include "files/memory.h"
#include "report/audit.h"

typedef struct {
  device *on;
  ulpsum_type type;
  char *memory; // on a GPU: the values with their margins
  size_t bytes;
  void *result;
} rig;

static rig set_up(ulpsum_type type) {
  const char *why = NULL;
  device *on = mine_as_peer()->on_gpu ? gpu_device(&why) : cpu_device();
  if (!on)
    give_up("your function needs a GPU: %s", why);
  return (rig){.on = on, .type = type, .result = checked(on->allocate(sizeof(double)))};
}

static void make_room(rig *r, size_t bytes) {
  if (bytes <= r->bytes)
    return;
  r->on->release(r->memory);
  r->memory = checked(r->on->allocate(r->bytes = 2 * bytes));
}

// A short input is fetched back, to show whether it was written to.
static const char *call_mine(void *context, void *x, size_t n, double *result) {
  enum { SHORT = 1 << 16 };
  rig *r = context;
  device *on = r->on;
  const size_t bytes = type_bytes(r->type), before = MARGIN_BEFORE * bytes;
  uint64_t bits = convert_bits(double_bits(*result), ULPSUM_F64, r->type);
  task work = {.x = x, .n = n, .type = r->type, .result = r->result};
  if (on->is_gpu) {
    make_room(r, before + (n + MARGIN_AFTER) * bytes);
    on->copy(on, r->memory, (char *)x - before, before + (n + MARGIN_AFTER) * bytes);
    work.x = r->memory + before;
  }
  on->copy(on, r->result, &bits, bytes);
  const ulpsum_status launched = mine_as_peer()->run(on, &work);
  const ulpsum_status ended = on->copy(on, &bits, r->result, bytes);
  if (ended)
    end_with_fault(
        "its kernel failed on the GPU, as after a wrong address. compute-sanitizer can find the line");
  watch_return();
  if (on->is_gpu && n <= SHORT)
    on->copy(on, x, work.x, n * bytes);
  *result = load_value(&bits, 0, r->type);
  return launched ? mine_error() : NULL;
}

static int audit_types(const void *types) {
  FILE *kept = checked(fmemopen(shared_report(), REPORT_BYTES - 1, "w"));
  bool all_pass = true;
  for (ulpsum_type t = ULPSUM_F32; t <= ULPSUM_F64; t++) {
    if (!((const bool *)types)[t])
      continue;
    rig r = set_up(t);
    audit found;
    if (run_audit(&(subject){t, call_mine, &r}, &found))
      give_up("too little memory for the audit");
    FILE *outs[] = {stdout, kept};
    for (size_t k = 0; k < LENGTH(outs); k++) {
      report_audit(outs[k], &found, "mine");
      fputc('\n', outs[k]);
      fflush(outs[k]);
    }
    all_pass &= passes(&found);
  }
  fclose(kept);
  return !all_pass;
}

// Work that is sent to another stream is not captured, and so is missing from the replay.
static bool sums_in_graph(rig *r, size_t n) {
  device *on = r->on;
  void *ones = resize(NULL, n + MARGIN_BEFORE + MARGIN_AFTER, type_bytes(r->type));
  void *x = (void *)offset_by(ones, MARGIN_BEFORE, r->type);
  for (size_t i = 0; i < n + MARGIN_BEFORE + MARGIN_AFTER; i++)
    store_value(ones, i, r->type, 1);
  double sum = 0, seconds;
  call_mine(r, x, n, &sum);
  free(ones);
  uint64_t bits = 0;
  on->copy(on, r->result, &bits, sizeof bits);
  on->capture(on);
  const task work = {
      .x = offset_by(r->memory, MARGIN_BEFORE, r->type), .n = n, .type = r->type, .result = r->result};
  const bool failed = mine_as_peer()->run(on, &work) || on->replay(on, &seconds) ||
                      on->copy(on, &bits, r->result, sizeof bits);
  watch_return();
  return !failed && load_value(&bits, 0, r->type) == (double)n;
}

static int try_graphs(const void *types) {
  for (ulpsum_type t = ULPSUM_F32; t <= ULPSUM_F64; t++) {
    rig r = set_up(t);
    if (((const bool *)types)[t] && (!sums_in_graph(&r, 1 << 10) || !sums_in_graph(&r, 1 << 22)))
      return 1;
  }
  return 0;
}

const char *check_mine(const bool types[ULPSUM_F64 + 1]) {
  const int status = run_watched(audit_types, types, false);
  if (status)
    exit(status);
  peer *mine = mine_as_peer();
  mine->breaks_graphs = mine->on_gpu && run_watched(try_graphs, types, true);
  if (mine->breaks_graphs)
    puts(
        "mine does not run in a CUDA graph, so it is not timed in one. It may allocate, wait, or use another "
        "stream.");
  return shared_report();
}
