// An audit in plain words.
#pragma once

#include "analysis/audit/audit.h"
#include "report/words.h"

enum { MAX_FINDINGS = 16 };

// Faults come first.
typedef struct {
  phrase all[MAX_FINDINGS];
  size_t count;
} findings;

findings list_findings(const audit *a);
void report_audit(FILE *out, const audit *a, const char *name);

// In order.c.
phrase order_in_words(const revealed_order *order);
void draw_order(FILE *out, const revealed_order *order);
