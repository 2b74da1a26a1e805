#include "base/wait.h"

#include <sched.h>
#include <time.h>
#include <unistd.h>

enum { TIME_SLICE_NANOSECONDS = 500 * 1000 }; /* Linux gives at least 0.7 ms */

bool dn_oversubscribed;
static int64_t costly_yield = TIME_SLICE_NANOSECONDS;

int64_t dn_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * DN_SECOND + now.tv_nsec;
}

void dn_waiting_start(int ranks, int cores)
{
    /* With many ranks on a core, a yield takes long even when all of them are ours. Sleeping instead would
     * cost 2.5 microseconds for each pair of ranks in a collective, so a yield is costly only at ten times
     * that. */
    enum { TEN_TIMES_A_PAIR = 25 * 1000 };
    dn_oversubscribed = ranks > cores;
    if (dn_oversubscribed)
        costly_yield = TIME_SLICE_NANOSECONDS + (int64_t)ranks * ranks * TEN_TIMES_A_PAIR;
}

bool dn_yield(void)
{
    enum { LONGEST_ABSTINENCE = 4096, YIELDS_BETWEEN_TIMINGS = 7 };
    static _Thread_local unsigned yields, abstinence, refusals_left;
    if (refusals_left > 0) {
        refusals_left--;
        return false;
    }
    if (!abstinence && ++yields % YIELDS_BETWEEN_TIMINGS != 0)
        return sched_yield() == 0;
    int64_t before = dn_now();
    sched_yield();
    if (dn_now() - before < costly_yield) {
        abstinence -= (abstinence + 7) / 8;
    } else {
        refusals_left = abstinence;
        abstinence = dn_min(2 * abstinence + 4, LONGEST_ABSTINENCE);
    }
    return true;
}

void dn_back_off(unsigned *tries)
{
    enum { SPINS = 64, YIELDS = 1024, NAP_MICROSECONDS = 50 };
    if (++*tries < SPINS && !dn_oversubscribed)
        dn_relax();
    else if (*tries >= SPINS + YIELDS || !dn_yield())
        usleep(NAP_MICROSECONDS);
}
