/* call/pause.h: waiting with a time limit. MPI has no such wait, so a rank looks, pauses and looks again. */
#pragma once

/* Starts as {0}. */
typedef struct {
    double latest;
    double waited; /* in seconds, without the times in which this process was held up */
} dn_pause;

/* Seconds since some moment in the past. */
double dn_now(void);

/* Spins at first, and then sleeps for a sixteenth of the time so far, up to 1 ms. */
void dn_pause_once(dn_pause *pause);
