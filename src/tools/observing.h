/* tools/observing.h: whether the user has asked for a profile, or for the checking mode. Set at start-up. */
#pragma once

#include <stdbool.h>

#include "base/compiler.h"

extern bool dn_profiling, dn_checking;

/* Either of them, so that an entry point tests one word. */
extern bool dn_observing;

/* For an entry point of Fortran or of another ABI, which calls the standard ABI's. Until the block ends, it
 * tells the tools where the program called from. They would otherwise walk the stack, for 1.7 µs a call. */
#define DN_NOTE_CALLER()                                                         \
    const bool is_caller_noted __attribute__((cleanup(dn_caller_end), unused)) = \
        dn_unlikely(dn_observing) && dn_caller_note(__builtin_return_address(0))

/* False if an outer entry point has noted its own. */
DN_COLD bool dn_caller_note(const void *return_address);
DN_COLD void dn_caller_forget(void);

DN_INLINE void dn_caller_end(const bool *is_noted)
{
    if (dn_unlikely(*is_noted))
        dn_caller_forget();
}
