// Which of two arrays lies nearer to a third.
#pragma once

#include "analysis/diff/diff.h"

nearness measure_nearness(const readable *a, const readable *b, const readable *reference);
