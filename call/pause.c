/* call/pause.c: the pause between two looks. */
#include "pause.h"

#include <sched.h>
#include <time.h>

/* In seconds. The shortest sleep takes 60 µs, which is a sixteenth of the time of yielding. */
static const double SPINNING = 20e-6, YIELDING = 1e-3, LONGEST_SLEEP = 1e-3, LONGEST_STEP = 10e-3;

double dn_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

void dn_pause_once(dn_pause *pause)
{
    double now = dn_now(), step = pause->latest > 0 ? now - pause->latest : 0;
    pause->latest = now;
    pause->waited += step < LONGEST_STEP ? step : LONGEST_STEP;
    double sleep = pause->waited / 16 < LONGEST_SLEEP ? pause->waited / 16 : LONGEST_SLEEP;
    if (pause->waited >= YIELDING)
        nanosleep(&(struct timespec){.tv_nsec = (long)(sleep * 1e9)}, NULL);
    else if (pause->waited >= SPINNING)
        sched_yield();
}
