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

/* ---- Abstaining from a kind of pause that has turned out to be costly ---- */

typedef struct {
    unsigned refusals_left;
    unsigned next; /* the refusals that the next costly pause will bring */
} abstinence;

static bool refuses(abstinence *self)
{
    if (self->refusals_left == 0)
        return false;
    self->refusals_left--;
    return true;
}

/* How the number of refusals grows with each costly pause. The first brings none. */
typedef struct {
    unsigned fewest, factor, most;
} growth;

static void abstain(abstinence *self, growth refusals)
{
    self->refusals_left = self->next;
    self->next = dn_min(refusals.factor * self->next + refusals.fewest, refusals.most);
}

/* ---- Yielding ---- */

bool dn_yield(void)
{
    enum {
        /* A cheap yield forgives one part in so many. With 64, 8 ranks on 2 cores take half as long again
         * beside one busy program. */
        FORGIVENESS = 8,
        YIELDS_BETWEEN_TIMINGS = 7, /* where ranks take turns, and each message waits for a yield */
    };
    /* A rank that can spin instead loses little by abstaining, and a slice by each try. One that must sleep
     * instead loses much: with the steep growth, those 8 ranks are slowed as much. */
    static const growth steep = {.fewest = 16, .factor = 4, .most = 4096};
    static const growth gentle = {.fewest = 4, .factor = 2, .most = 4096};
    static _Thread_local abstinence from_yielding;
    static _Thread_local unsigned yields;
    if (refuses(&from_yielding))
        return false;
    if (dn_oversubscribed && !from_yielding.next && ++yields % YIELDS_BETWEEN_TIMINGS != 0)
        return sched_yield() == 0;
    int64_t before = dn_now();
    sched_yield();
    if (dn_now() - before < costly_yield)
        from_yielding.next -= (from_yielding.next + FORGIVENESS - 1) / FORGIVENESS;
    else
        abstain(&from_yielding, dn_oversubscribed ? gentle : steep);
    return true;
}

/* ---- Keeping the core ---- */

enum {
    /* With 1 ms, two jobs on the same cores whose steps take 0.5 to 1.5 ms would slow each other by 8%. */
    KEEP_NANOSECONDS = 300 * 1000,
    /* A longer time between two looks was spent off the core, and most likely the peer was off its own. */
    LONGEST_LOOK_NANOSECONDS = 50 * 1000,
};

/* Where keeping never pays, it adds about a microsecond to the average wait. */
static const growth refusals_to_keep = {.fewest = 1, .factor = 4, .most = 256};

static _Thread_local struct {
    abstinence abstinence;
    int64_t last_look, spent; /* of this thread's latest spin */
} keeping;

bool dn_start_keeping_core(void)
{
    if (dn_oversubscribed || refuses(&keeping.abstinence))
        return false;
    if (keeping.spent < KEEP_NANOSECONDS)
        keeping.abstinence.next = 0;
    keeping.spent = 0;
    keeping.last_look = dn_now();
    return true;
}

bool dn_keep_core(void)
{
    int64_t now = dn_now();
    keeping.spent += dn_min(now - keeping.last_look, LONGEST_LOOK_NANOSECONDS);
    keeping.last_look = now;
    if (keeping.spent >= KEEP_NANOSECONDS) {
        abstain(&keeping.abstinence, refusals_to_keep);
        return false;
    }
    dn_relax();
    return true;
}

/* ---- Backing off ---- */

void dn_back_off(unsigned *tries)
{
    enum { SPINS = 64, YIELDS = 1024, NAP_MICROSECONDS = 50 };
    if (++*tries < SPINS && !dn_oversubscribed)
        dn_relax();
    else if (*tries >= SPINS + YIELDS || !dn_yield())
        usleep(NAP_MICROSECONDS);
}
