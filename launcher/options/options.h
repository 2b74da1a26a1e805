/* options/options.h: the options that hold for every job that this launcher runs. */
#pragma once

#include <stdbool.h>

#define USUAL_REMOTE_SHELL "ssh -x -T -o BatchMode=yes"

enum { USUAL_LINK_SECONDS = 30 };

typedef struct {
    const char *label; /* starts each line of output, with %r for the rank; or NULL */
    bool merge_errors;
    double time_limit;     /* seconds, or 0 */
    int grace_seconds;     /* from a signal that is passed on, to SIGKILL */
    int link_seconds;      /* within which a silent host ends the job */
    int universe_size;     /* or 0, which leaves it to the library */
    char *remote_shell;    /* or NULL for ssh, and in an allocation for the scheduler's own way */
    char *shell_arguments; /* for that or ssh; or NULL */
} launcher_options;

extern launcher_options options;
