// Lays out values, and calls the subject on them.
#pragma once

#include "analysis/audit/audit.h"

enum { LONGEST = 5000011 };

typedef struct {
  const subject *s;
  ulpsum_type type;
  void *x; // room for LONGEST values and the margins
  size_t n;
  uint64_t random;
  double old_result; // what the next call finds in its result
  refusal refused;   // after one, no more calls are made
} prober;

bool open_prober(prober *p, const subject *s);
void close_prober(prober *p);

// `first` may lie in the margin before the values.
void set_values(prober *p, ptrdiff_t first, size_t count, double value);
INLINE void set_value(prober *p, size_t i, double value) { store_value(p->x, i, p->type, value); }

// Makes the array n copies of a value, with NaN in the margins.
void make_array(prober *p, size_t n, double value);

// Writes multiples of `unit`, of both signs, that every order adds exactly, and returns their sum. Where
// the type is too short for that, most places keep their values, which must be 0.
double set_exact_values(prober *p, size_t first, size_t count, double unit);

// Makes the array n values in [0, 1).
void make_uniform_array(prober *p, size_t n);

// NaN after a refusal.
double call(prober *p);

INLINE bool is_refused(const prober *p) { return *p->refused.why; }
