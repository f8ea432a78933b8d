// The kinds of arithmetic that diff knows, and how far apart their rounding can put two results.
#pragma once

#include "analysis/table.h"

// The four types, under their own numbers, and TF32: f32 whose products keep 11 bits of each factor.
typedef enum {
  GRADE_F16 = ULPSUM_F16,
  GRADE_BF16 = ULPSUM_BF16,
  GRADE_F32 = ULPSUM_F32,
  GRADE_F64 = ULPSUM_F64,
  GRADE_TF32,
  GRADES = GRADE_TF32
} grade;

#define GRADE_NAMES "tf32, bf16, f16, f32, f64"
const char *grade_name(grade g);
grade parse_grade(const char *text); // 0 if it names none

double epsilon_of(grade g);
double least_normal_of(grade g);

// The one whose rounding moves values further. Either may be 0.
grade coarser(grade a, grade b);

// Limits on a gap over its scale, in epsilons. `make bench-verdicts` measures how they fare.
typedef struct {
  double noise;   // for the root mean square of many gaps
  double lone;    // for the gap between two lone numbers
  double outlier; // any one gap may reach this,
  double spread;  // or this many times the gap that nine in ten stay under
  double common;  // for a factor or an offset that all values share
} limits;

const limits *limits_of(grade g);
