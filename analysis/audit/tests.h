// The parts of an audit. Each fills in its own fields.
#pragma once

#include "analysis/audit/probe.h"

// In lengths.c: sums where every order is exact, once at many lengths and then many times at a few.
void try_lengths(prober *p, audit *a);

// In culprits.c: which values a wrong sum lost or repeated.
void find_culprits(prober *p, wrong_sum *w);

// In arithmetic.c.
int accumulator_bits(prober *p);
bool keeps_old_result(prober *p);
void try_special_values(prober *p, audit *a);

// In order.c.
void reveal_order(prober *p, size_t n, revealed_order *order);

// In errors.c.
void count_answers(prober *p, audit *a);
ulpsum_status measure_errors(prober *p, audit *a);
