/* base/spelling.h: warning of DUNLIN_ variables that are no setting.
 *
 * A job hears of each once. mpiexec checks all that it hands out, and lists what it has warned of in
 * DN_WARNED_VARIABLE. Rank 0 checks its own environment, which covers other launchers and scripts. */
#pragma once

#include <stdbool.h>

/* Names, each followed by a space. */
#define DN_WARNED_VARIABLE "DUNLIN_WARNED"

/* That variable's value, or "". */
const char *dn_spelling_warned(void);

/* Takes NAME=VALUE. Warns, and says so, if the name is mistyped and is not in the list `warned`. */
bool dn_spelling_check(const char *entry, const char *warned);

void dn_spelling_check_environment(void);
