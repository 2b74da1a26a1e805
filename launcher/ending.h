/* ending.h: signals, the time limit, and how everything is stopped after a failure. */
#pragma once

#include <signal.h>
#include <stdbool.h>

/* Ranks often fail together, and the one that explains why may be the last. So after a failure the others get
 * a moment to end by themselves, then SIGTERM, then SIGKILL. In milliseconds: */
enum { LAST_WORDS = 200, CLEANING_UP = 1000 };

/* Takes over the signals and starts the time limit. Call it before any rank starts. */
void ending_prepare(void);

/* The signal mask that the launcher was given, for the ranks. */
const sigset_t *original_signal_mask(void);

/* Ends every job. The first failure decides the exit status, and only it is reported. */
__attribute__((format(printf, 2, 3))) void fail(int status, const char *pattern, ...);

/* A failure that need not end the others. */
void note_status(int status);

int exit_status(void);
bool is_ending(void);

/* Whether a rank's death by that signal may be mpiexec's own doing. A rank that is asked to end may die of
 * anything but SIGKILL. */
bool may_have_killed_by(int signal);

/* Whether a signal or the time limit has come; and a descriptor that is readable while one is pending. */
bool is_interrupted(void);
int stop_signals(void);
