// C's way into fast_float.
#include <fast_float/fast_float.h>

template <class Real> static bool parse(const char *text, size_t length, char decimal, Real *value) {
  const fast_float::parse_options options(fast_float::chars_format::general, decimal);
  const auto parsed = fast_float::from_chars_advanced(text, text + length, *value, options);
  return parsed.ec == std::errc() && parsed.ptr == text + length;
}

extern "C" bool parse_plain_double(const char *text, size_t length, char decimal, double *value) {
  return parse(text, length, decimal, value);
}

extern "C" bool parse_plain_float(const char *text, size_t length, char decimal, float *value) {
  return parse(text, length, decimal, value);
}
