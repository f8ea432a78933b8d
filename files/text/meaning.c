#include "files/text/meaning.h"

#include <ctype.h>
#include <stdio.h>
#include <strings.h>

#define DIGITS "0123456789"

static bool is_among(const char *text, size_t length, const char *const *words, size_t count) {
  for (size_t w = 0; w < count; w++)
    if (length == strlen(words[w]) && (!length || (*text | 0x20) == (*words[w] | 0x20)) &&
        !strncasecmp(text, words[w], length))
      return true;
  return false;
}

bool marks_a_gap(const char *text, size_t length) {
  static const char *const marks[] = {"", "NA", "N/A", "null"};
  return is_among(text, length, marks, LENGTH(marks));
}

// The bytes of the thousands mark at the start of the text, or 0.
static size_t mark_length(const char *text, size_t length, char mark) {
  static const char *const spaces[] = {"\u00a0", "\u202f", "\u2009"};
  for (size_t s = 0; mark == ' ' && s < LENGTH(spaces); s++)
    if (length >= strlen(spaces[s]) && !memcmp(text, spaces[s], strlen(spaces[s])))
      return strlen(spaces[s]);
  return length && *text == mark;
}

static size_t count_digits(const char *text, const char *end) {
  const char *p = text;
  while (p < end && isdigit(*p))
    p++;
  return (size_t)(p - text);
}

size_t ungroup(const char *text, size_t length, number_style style, char plain[MAX_GROUPED]) {
  if (!style.thousands || !length || length > MAX_GROUPED)
    return 0;
  const char *end = text + length, *first = text + (*text == '-' || *text == '+');
  const size_t leading = count_digits(first, end);
  if (leading < 1 || leading > 3 || *first == '0')
    return 0;
  const char *p = first + leading;
  char *out = mempcpy(plain, text, (size_t)(p - text));
  for (size_t mark; (mark = mark_length(p, (size_t)(end - p), style.thousands)); p += mark + 3) {
    if (count_digits(p + mark, end) != 3)
      return 0;
    out = mempcpy(out, p + mark, 3);
  }
  const bool ends_well = p == end || (*p == style.decimal && p + 1 + count_digits(p + 1, end) == end);
  if (p == first + leading || !ends_well)
    return 0;
  return (size_t)((char *)mempcpy(out, p, (size_t)(end - p)) - plain);
}

// Placeholders that might stand for a value, unlike those of marks_a_gap().
static bool is_placeholder(const char *text) {
  static const char *const marks[] = {"none", "-", "?", ".", "...", "<NA>"};
  const bool is_overflow = strlen(text) > 2 && !text[strspn(text, "*")];          // Fortran's
  const bool is_error = *text == '#' && isupper(text[1]) && strpbrk(text, "/!?"); // a spreadsheet's
  return is_overflow || is_error || !strcmp(text, "#NV") ||
         is_among(text, strlen(text), marks, LENGTH(marks));
}

// 2024-01-02, 12:30, 1/2/24, 02.01.2024 or 2Jan2024.
static bool is_date_or_time(const char *text) {
  int day, month, year;
  if (sscanf(text, "%2d.%2d.%4d", &day, &month, &year) == 3 && year > 999) // NOLINT(*-unchecked-*)
    return true;
  const char *after = text + strspn(text, "[" DIGITS);
  if (after == text)
    return false;
  if (*after && strchr("-/:", *after))
    return isalnum(after[1]);
  return isalpha(after[0]) && isalpha(after[1]) && isalpha(after[2]) && isdigit(after[3]);
}

static bool is_spoiled(const char *text) {
  enum { UNIT_LETTERS = 3 }; // at most
  const bool is_full_width_digit = !strncmp(text, "\xef\xbc", 2) && (text[2] & 0xf0) == 0x90;
  if (is_full_width_digit || is_placeholder(text))
    return true;
  const char *digits = text + strcspn(text, DIGITS);
  if (!*digits || is_date_or_time(text))
    return false;
  if (strchr(text, '[') && !strchr(text, ']') && strchr(text, '[') < digits) // a piece of a printed array
    return true;
  size_t letters = 0;
  for (const char *p = text; *p; p++) {
    if (isalpha(*p) && p < digits)
      return false;
    letters += isalpha(*p) != 0;
  }
  return letters <= UNIT_LETTERS;
}

meaning meaning_of(const char *text, number_style style, double *value, bool *grouped) {
  const size_t length = strlen(text);
  char plain[MAX_GROUPED];
  const size_t plain_length = ungroup(text, length, style, plain);
  *grouped = plain_length;
  uint64_t bits = 0;
  if (parse_number(*grouped ? plain : text, *grouped ? plain_length : length, style.decimal, ULPSUM_F64,
                   &bits) != NOT_A_NUMBER) {
    *value = bits_double(bits);
    return NUMBER;
  }
  if (marks_a_gap(text, length))
    return EMPTY;
  return is_spoiled(text) ? SPOILED : WORD;
}

bool is_bare_integer(const char *text) {
  text += *text == '-';
  return *text && !text[strspn(text, DIGITS)];
}

bool is_padded(const char *text, char decimal) {
  const char *point = strchr(text, decimal);
  const size_t decimals = point ? strspn(point + 1, DIGITS) : 0;
  return decimals && point[decimals] == '0';
}

bool hides_a_number(const char *text, const char *marks) {
  if (!strpbrk(text, marks))
    return false;
  for (const char *piece = text;; piece += strcspn(piece, marks) + 1) {
    const size_t length = strcspn(piece, marks), blanks = strspn(piece, " ");
    if (is_number(piece + blanks, length - blanks, '.'))
      return true;
    if (!piece[length])
      return false;
  }
}

bool labels_a_total(const char *text, size_t length) {
  static const char *const labels[] = {"total",   "totals", "sum",    "grand total", "subtotal", "sub-total",
                                       "overall", "summe",  "gesamt", "totaal",      "totale"};
  if (length == 3 && !memcmp(text, "All", 3)) // pandas' margins. ALL is a currency
    return true;
  const char *bracket = memchr(text, '(', length); // Total (EUR)
  length = bracket ? (size_t)(bracket - text) : length;
  while (length && (text[length - 1] == ':' || text[length - 1] == ' '))
    length--;
  return is_among(text, length, labels, LENGTH(labels));
}
