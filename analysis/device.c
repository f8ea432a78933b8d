// The CPU as a device.
#include "analysis/device.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "algorithms/formats.h"
#include "analysis/clock.h"

// The rest of the first line of a kernel's file that starts with `key`, or "".
static const char *kernel_fact(const char *path, const char *key, char *line, int size) {
  FILE *file = fopen(path, "r");
  bool found = false;
  while (file && !found && fgets(line, size, file))
    found = !strncmp(line, key, strlen(key));
  if (file)
    fclose(file);
  if (!found)
    return "";
  line[strcspn(line, "\n")] = 0;
  return line + strlen(key) + strspn(line + strlen(key), " \t:");
}

static size_t kernel_number(const char *path, const char *key, size_t if_absent) {
  char line[256];
  const size_t number = strtoull(kernel_fact(path, key, line, sizeof line), NULL, 10);
  return number ? number : if_absent;
}

// Linux grants more than it has and kills the process later, so ask first. A container has its own limit.
static size_t cpu_free_bytes(void) {
  const size_t machine = kernel_number("/proc/meminfo", "MemAvailable", SIZE_MAX / 1024) * 1024;
  const size_t used = kernel_number("/sys/fs/cgroup/memory.stat", "anon ", 0);
  const size_t container = kernel_number("/sys/fs/cgroup/memory.max", "", SIZE_MAX);
  return MIN(machine, container - MIN(used, container));
}

static void *cpu_allocate(size_t bytes) {
  enum { HUGE_PAGE = 2 << 20 };
  void *memory;
  if (posix_memalign(&memory, bytes < HUGE_PAGE ? 64 : HUGE_PAGE, MAX(bytes, 1)))
    return NULL;
  if (bytes >= HUGE_PAGE)
    madvise(memory, bytes, MADV_HUGEPAGE);
  return memory;
}

static ulpsum_status cpu_run(device *cpu, const task *t) { return (void)cpu, run_on_cpu(t); }

static ulpsum_status cpu_copy(device *cpu, void *to, const void *from, size_t bytes) {
  (void)cpu;
  memcpy(to, from, bytes);
  return ULPSUM_OK;
}

static double started;

static void cpu_start(device *cpu, bool cold) {
  (void)cpu, (void)cold;
  started = wall_seconds();
}

static ulpsum_status cpu_stop(device *cpu, double *seconds) {
  (void)cpu;
  *seconds = wall_seconds() - started;
  return ULPSUM_OK;
}

device *cpu_device(void) {
  static device cpu = {.name = "cpu",
                       .run = cpu_run,
                       .scratch_bytes = ulpsum_scratch_bytes,
                       .free_bytes = cpu_free_bytes,
                       .allocate = cpu_allocate,
                       .release = free,
                       .copy = cpu_copy,
                       .start = cpu_start,
                       .stop = cpu_stop};
  return &cpu;
}

const char *cpu_model(void) {
  static char text[256];
  char line[200];
  const char *model = kernel_fact("/proc/cpuinfo", "model name", line, sizeof line);
  snprintf(text, sizeof text, "%s (%s)", *model ? model : "CPU", ulpsum_instruction_set());
  return text;
}

static size_t array_count(const ulpsum_array *array) {
  size_t count = 1;
  for (int d = 0; d < array->dims; d++)
    count *= array->shape[d];
  return count;
}

static size_t key_count(const task *work) {
  const ulpsum_reduction r = describe_task(work);
  if (r.grouping.kind != ULPSUM_KEYS)
    return r.grouping.kind == ULPSUM_SEGMENTS ? r.grouping.groups + 1 : 0;
  return r.values.shape[r.axes ? MIN(__builtin_ctzll(r.axes), r.values.dims - 1) : 0];
}

ulpsum_status run_from_host(device *on, const task *work) {
  if (!on->is_gpu)
    return on->run(on, work);
  task moved = *work;
  ulpsum_grouping *grouping = &moved.grouping;
  ulpsum_status verdict = ULPSUM_OK;
  grouping->verdict = grouping->kind ? &verdict : NULL;
  grouping->scratch_bytes = on->scratch_bytes((ulpsum_reduction[]){describe_task(work)}, &work->options);
  grouping->scratch = grouping->scratch_bytes ? on->allocate(grouping->scratch_bytes) : NULL;
  const size_t bytes = work->n * type_bytes(work->type);
  const struct {
    const void **place;
    size_t bytes;
  } parts[] = {{&moved.x, bytes},
               {&moved.y, bytes},
               {&moved.weights.data, array_count(&work->weights) * type_bytes(work->weights.type)},
               {&moved.mask.data, array_count(&work->mask)},
               {&grouping->keys.data, key_count(work) * (size_t)grouping->keys.bytes},
               {(const void **)&grouping->verdict, sizeof verdict},
               {(const void **)&moved.result, result_bytes(work)}};
  void *copies[LENGTH(parts)] = {0};
  ulpsum_status status = grouping->scratch_bytes && !grouping->scratch ? ULPSUM_NO_MEMORY : ULPSUM_OK;
  for (size_t k = 0; k < LENGTH(parts) && !status; k++) {
    if (!*parts[k].place)
      continue;
    copies[k] = on->allocate(parts[k].bytes);
    status = copies[k] ? on->copy(on, copies[k], *parts[k].place, parts[k].bytes) : ULPSUM_NO_MEMORY;
    *parts[k].place = copies[k];
  }
  if (!status)
    status = on->run(on, &moved);
  if (!status)
    status = on->copy(on, work->result, moved.result, result_bytes(work));
  if (!status && grouping->verdict)
    status = on->copy(on, &verdict, grouping->verdict, sizeof verdict);
  for (size_t k = 0; k < LENGTH(parts); k++)
    on->release(copies[k]);
  on->release(grouping->scratch);
  return status ? status : verdict;
}
