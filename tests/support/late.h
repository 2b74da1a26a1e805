/* Whether a call holds the ranks until a late one has entered it. Pretended machines share one clock, and a
 * correct call passes however slow the machine is. */
#pragma once

#include <time.h>

#include "check.h"

enum { LATENESS_MICROSECONDS = 20 * 1000 };

static inline int64_t nanoseconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 * 1000 * 1000 + now.tv_nsec;
}

/* Gives the time of entry. */
static inline int64_t arrive(bool is_late)
{
    if (is_late)
        usleep(LATENESS_MICROSECONDS);
    return nanoseconds_now();
}

/* Collective over MPI_COMM_WORLD, straight after the call. */
static inline void check_all_had_entered(const char *call, int64_t entered)
{
    int64_t left = nanoseconds_now();
    MPI_Allreduce(MPI_IN_PLACE, &entered, 1, MPI_INT64_T, MPI_MAX, MPI_COMM_WORLD);
    if (left < entered)
        FAIL("%s returned %lld ns before the last rank entered it", call, (long long)(entered - left));
}
