// A reduction as Python describes it, with its operands open.
#pragma once

#include "python/core/core.h"

typedef struct {
  task work; // all but its values and its result
  given_array x, weights, mask, keys;
  PyObject *allocate; // borrowed
} job;

// Call end_job() afterwards, whatever fails in between.
void begin_job(job *j);
void end_job(job *j);

// From None or a Details. Precondition: j->x is open.
bool read_details(PyObject *details, job *j);

// The whole task.
static inline task task_of(const job *j, void *result) {
  task work = j->work;
  work.x = j->x.array.data;
  work.n = j->x.n;
  work.type = j->x.array.type;
  work.layout = j->x.array;
  work.result = result;
  return work;
}
