/* A monotonic clock that a test can all but stop, so that no pause of the process ends a burst. */
#pragma once

#include <stdatomic.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define SECOND INT64_C(1000000000)

static _Atomic int64_t slow_time, clock_lead; /* the first is 0 while the clock runs */

static inline int64_t real_time(clockid_t clock)
{
    struct timespec now;
    syscall(SYS_clock_gettime, clock, &now);
    return now.tv_sec * SECOND + now.tv_nsec;
}

/* When slow, each look takes a nanosecond. Another thread may release the clock at any moment. */
static inline int64_t monotonic_time(void)
{
    for (int64_t now = slow_time; now;)
        if (atomic_compare_exchange_weak(&slow_time, &now, now + 1))
            return now + 1;
    return real_time(CLOCK_MONOTONIC) + clock_lead;
}

/* It takes the place of the C library's. */
int clock_gettime(clockid_t clock_id, struct timespec *tp)
{
    int64_t now = clock_id == CLOCK_MONOTONIC ? monotonic_time() : real_time(clock_id);
    *tp = (struct timespec){now / SECOND, now % SECOND};
    return 0;
}

/* The kernel's timers go by the real time, so a lead keeps them from going off. */
static inline void slow_the_clock(int64_t lead)
{
    clock_lead += lead;
    slow_time = real_time(CLOCK_MONOTONIC) + clock_lead;
}

static inline void release_the_clock(void)
{
    slow_time = 0;
}
