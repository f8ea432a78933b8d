#include "analysis/diff/grades.h"

#include <strings.h>

#include "analysis/names.h"

const char *grade_name(grade g) { return g == GRADE_TF32 ? "tf32" : ulpsum_type_name((ulpsum_type)g); }

grade parse_grade(const char *text) {
  return strcasecmp(text, "tf32") ? (grade)parse_type(text) : GRADE_TF32;
}

double epsilon_of(grade g) {
  return ldexp(1, 1 - type_precision(g == GRADE_TF32 ? ULPSUM_F16 : (ulpsum_type)g));
}

double least_normal_of(grade g) {
  return ldexp(1, 1 - type_bias(g == GRADE_TF32 ? ULPSUM_F32 : (ulpsum_type)g));
}

// Long sums and solves are run in the wide types, so those are allowed many roundings. The 16-bit types
// are mostly stored, and added up in f32.
const limits *limits_of(grade g) {
  static const limits by_grade[] = {
      [GRADE_F64] = {.noise = 0x1p22, .lone = 0x1p24, .outlier = 0x1p22, .spread = 16, .common = 0x1p18},
      [GRADE_F32] = {.noise = 300, .lone = 1000, .outlier = 512, .spread = 16, .common = 128},
      [GRADE_TF32] = {.noise = 1.5, .lone = 4, .outlier = 8, .spread = 8, .common = 2},
      [GRADE_F16] = {.noise = 6, .lone = 12, .outlier = 8, .spread = 8, .common = 2},
      [GRADE_BF16] = {.noise = 3, .lone = 4, .outlier = 4, .spread = 6, .common = 1.25}};
  return &by_grade[g];
}

static double noise_allowed(grade g) { return g ? limits_of(g)->noise * epsilon_of(g) : 0; }

grade coarser(grade a, grade b) { return noise_allowed(a) > noise_allowed(b) ? a : b; }
