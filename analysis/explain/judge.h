// The verdict on one result, taken as one statistic.
#pragma once

#include "analysis/explain/explain.h"
#include "analysis/explain/orders.h"

typedef struct {
  const table *values;
  explanation *e;
  catalogue known; // its status is that of the whole inquiry
} inquiry;

judgement judge(inquiry *q, claim given, statistic of);
