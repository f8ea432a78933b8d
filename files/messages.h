// Messages for the user, on standard error, after the program's name.
#pragma once

// Exits with status 2.
__attribute__((noreturn, format(printf, 1, 2))) void give_up(const char *format, ...);

__attribute__((format(printf, 1, 2))) void remark(const char *format, ...);
