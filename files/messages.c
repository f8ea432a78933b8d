#include "files/messages.h"

#include <err.h>
#include <stdarg.h>

void give_up(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  verrx(2, format, arguments);
}

void remark(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vwarnx(format, arguments);
  va_end(arguments);
}
