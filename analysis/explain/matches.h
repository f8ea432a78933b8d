// Finds the known orders that give a result, and whether that is more than chance.
#pragma once

#include "analysis/explain/judge.h"

// Every value that prints as the claim does lies within this of given.value: from lowest() to highest().
double print_margin(const judgement *j);
INLINE double lowest(const judgement *j) { return fmin(j->value, j->given.value - print_margin(j)); }
INLINE double highest(const judgement *j) { return fmax(j->value, j->given.value + print_margin(j)); }

// "0" or "7" could stand for too much to count as a match, though the proof must still allow for it.
double match_margin(const judgement *j);
bool prints_alike(const judgement *j, double v);

// Lists the name, with the suffix, if `v` is the result. Returns whether it did.
bool note_match(inquiry *q, judgement *j, double v, const char *name, const char *suffix);

// Also sets the explanation's worst_error.
void match_orders(inquiry *q, judgement *j);

// Takes back all matches.
void free_orders(judgement *j);
