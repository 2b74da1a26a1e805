/* support/state.h: what holds for the whole launcher, and changes while it runs. */
#pragma once

#include <signal.h>
#include <stdbool.h>

typedef struct {
    int status;             /* with which it will exit; -1 until something fails */
    bool is_ending;         /* all jobs are being ended */
    bool is_interrupted;    /* by a signal or the time limit */
    int stop_signals;       /* a descriptor that is readable while such a signal is pending */
    sigset_t original_mask; /* the signal mask that it was given, for its children */
} launcher_state;

extern launcher_state launcher;

/* The first failure decides the exit status. */
void note_status(int status);
