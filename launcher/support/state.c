/* support/state.c: the launcher's state, and its exit status. */
#include "support/state.h"

launcher_state launcher = {.status = -1, .stop_signals = -1};

void note_status(int status)
{
    if (launcher.status < 0)
        launcher.status = status;
}
