#include "analysis/diff/fit.h"

// Least squares of y on x, with both over the pick's scale: y is the gap, and x is A's value, or `unit`
// for an offset.
typedef struct {
  double x, y;
} point;

static point point_of(const pick *p, double unit) {
  const double scale = fmax(p->scale, fabs(p->a));
  return (point){(unit > 0 ? unit : p->a) / scale, (p->b - p->a) / scale};
}

static fit fit_line(const sample *drawn, double unit, bool has_few_rows) {
  const pick *end = drawn->picks + drawn->count;
  double xx = 0, xy = 0, x4 = 0;
  for (const pick *p = drawn->picks; p < end; p++) {
    const point v = point_of(p, unit);
    xx += v.x * v.x;
    xy += v.x * v.y;
    x4 += v.x * v.x * v.x * v.x;
  }
  const double slope = xy / xx, n = (double)drawn->count;
  double left = 0, weighted = 0, lagged = 0, previous = 0;
  for (const pick *p = drawn->picks; p < end; p++) {
    const point v = point_of(p, unit);
    const double residual = v.y - slope * v.x;
    left += residual * residual;
    weighted += v.x * v.x * residual * residual;
    lagged += residual * previous;
    previous = residual;
  }
  const double explained = slope * slope * xx, error = sqrt(weighted) / xx;
  const double witnesses = xx * xx / x4; // how many values bear on the slope
  const bool drifts = has_few_rows && n >= 32 && lagged > left / 2;
  fit f = {.is_offset = unit > 0, .scatter = sqrt(left / n)};
  f.amount = f.is_offset ? slope * unit : slope;
  f.error = f.is_offset ? error * unit : error;
  f.effect = f.is_offset ? sqrt(explained / n) : fabs(slope);
  if (witnesses > 2.5 && explained > (drifts || witnesses < 16 ? 1000 : 16) * left)
    f.quality = CLOSE_FIT;
  else if (witnesses >= 16 && !drifts && explained > left && fabs(slope) > 8 * error)
    f.quality = LOOSE_FIT;
  return f;
}

fit find_fit(const sample *drawn, bool has_few_rows) {
  if (distinct_values(drawn, 3) < 3)
    return (fit){0};
  double least_scale = INFINITY;
  for (const pick *p = drawn->picks; p < drawn->picks + drawn->count; p++)
    least_scale = fmin(least_scale, fmax(p->scale, fabs(p->a)));
  const fit factor = fit_line(drawn, 0, has_few_rows), offset = fit_line(drawn, least_scale, has_few_rows);
  const bool wipes_out = factor.amount == -1;
  if (wipes_out)
    return (fit){0};
  return offset.quality && (!factor.quality || offset.scatter < factor.scatter) ? offset : factor;
}

bool follows(const fit *f, double a, double b, double scale) {
  const double predicted = f->is_offset ? f->amount : f->amount * a;
  return fabs(b - a - predicted) <= fabs(predicted) / 2 + 8 * f->scatter * fmax(scale, fabs(a));
}

// The factor must pin n down, so that a whole number is unlikely to lie so near by chance. A power of two
// is the rarer, and may lie further off.
static double count_for(double ratio, double error) {
  const double n = ratio / (ratio - 1), doubt = 4 * n * n * error + 1e-6 * n;
  const double power = exp2(round(log2(n)));
  if (n > 60 && fabs(n - power) <= doubt && doubt < n / 64)
    return power;
  return n > 2.5 && fabs(n - round(n)) <= doubt && doubt < 0.05 ? round(n) : 0;
}

miscount find_miscount(const fit *f) {
  if (f->is_offset || f->quality != CLOSE_FIT || f->amount <= -1)
    return (miscount){0};
  const double ratio = fmax(1 + f->amount, 1 / (1 + f->amount));
  // The roundings of a divisor that many values share do not average out.
  const double error = fmax(f->error, f->scatter / 4);
  return (miscount){count_for(ratio, error), count_for(ratio * ratio, 2 * error)};
}

bool is_miscount(const fit *f) {
  const miscount m = find_miscount(f);
  return m.plain > 0 || m.root > 0;
}
