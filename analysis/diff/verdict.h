// The rules that turn measured gaps into a verdict.
#pragma once

#include "analysis/diff/gaps.h"

// Call after measure_gaps(). *limit is the gap over its scale from which a value is at fault.
finding reach_verdict(const examination *e, double *limit);
