// The user's own sum, from a shared library that `make bench MINE=...` has built.
#pragma once

#include "bench/peers.h"

// Gives up unless the library defines one of the functions of docs/audit.md. Sets types[t] for each.
void load_mine(const char *path, bool types[ULPSUM_F64 + 1]);

// Null if none was loaded.
peer *mine_as_peer(void);

// Why the last call failed, or null.
const char *mine_error(void);

// In check.c. Audits it, printing the report, and tries it in a CUDA graph. Exits with 1 on a fault.
// Returns the report.
const char *check_mine(const bool types[ULPSUM_F64 + 1]);
