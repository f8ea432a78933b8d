// Whether other work is taking the processors.
#pragma once

#include <stdbool.h>

// Spins on that many threads for a moment, and sees how much processor time they got.
bool is_machine_busy(int threads);
