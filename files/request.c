#include "files/request.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "files/messages.h"

static char character_from(const char *text, const char *option, const char *allowed) {
  const char *one = text;
  if (!strcasecmp(text, "tab") || !strcmp(text, "\\t"))
    one = "\t";
  if (!strcasecmp(text, "space"))
    one = " ";
  if (strlen(one) != 1 || !strchr(allowed, *one))
    give_up("--%s cannot be '%s'", option, text);
  return *one;
}

static choice choice_from(const char *text, const char *option) {
  if (!strcasecmp(text, "yes"))
    return YES;
  if (!strcasecmp(text, "no"))
    return NO;
  give_up("--%s takes yes or no, not '%s'", option, text);
}

void set_reading_option(reading *given, const char *option, const char *text) {
  if (!strcmp(option, "separator"))
    given->separator = character_from(text, option, "\t ,;|:&/~^@");
  else if (!strcmp(option, "decimal"))
    given->decimal = character_from(text, option, ".,");
  else if (!strcmp(option, "thousands"))
    given->thousands = character_from(text, option, "., '");
  else if (!strcmp(option, "header"))
    given->header = choice_from(text, option);
  else if (!strcmp(option, "index"))
    given->index = choice_from(text, option);
  else
    given->comments = choice_from(text, option);
  if (given->decimal && given->decimal == given->thousands)
    give_up("the decimal mark and the thousands mark must differ");
  if (given->separator == ' ' && given->thousands == ' ')
    give_up("blanks cannot both separate cells and group thousands");
}

size_t column_number(const char *text) {
  return text[strspn(text, "0123456789")] ? 0 : strtoull(text, NULL, 10);
}

size_t numbered_column(const char *name, const read_request *request, int dims, const size_t *shape) {
  const char *column = request->column;
  if (!column || !strcasecmp(column, "all"))
    return 0;
  const size_t number = column_number(column + (strncmp(column, "number:", 7) ? 0 : 7));
  const size_t columns = dims == 2 ? shape[1] : dims < 2;
  if (number < 1 || number > columns)
    give_up("%s: there is no column '%s': the array has %d dimension%s and %zu numbered column%s", name,
            column, dims, dims == 1 ? "" : "s", columns, columns == 1 ? "" : "s");
  return columns > 1 ? number : 0;
}
