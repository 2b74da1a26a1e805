/* tools/observing.h: whether the user has asked for a profile, or for the checking mode. Set at start-up. */
#pragma once

#include <stdbool.h>

extern bool dn_profiling, dn_checking;

/* Either of them, so that an entry point tests one word. */
extern bool dn_observing;
