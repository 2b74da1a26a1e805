/* ranks: 1 */
/* The program stands in for the clock and for sched_yield, so the machine's real load does not matter. */
#include <pthread.h>
#include <sched.h>
#include <sys/syscall.h>
#include <time.h>

#include "check.h"

#include "base/wait.h"
#include "progress/progress.h"

enum { MICROSECOND = 1000, SLICE = 4000 * MICROSECOND, SOON = 100 * MICROSECOND, LATE = 10 * SLICE };
enum { WAITS = 2000, FEW = WAITS / 50 };

static _Thread_local bool pretends;
static _Thread_local int64_t now = DN_SECOND, yield_cost;
static _Thread_local int yields;

int clock_gettime(clockid_t clock_id, struct timespec *tp)
{
    if (!pretends)
        return (int)syscall(SYS_clock_gettime, clock_id, tp);
    now += MICROSECOND;
    *tp = (struct timespec){.tv_sec = now / DN_SECOND, .tv_nsec = now % DN_SECOND};
    return 0;
}

int sched_yield(void)
{
    if (!pretends)
        return (int)syscall(SYS_sched_yield);
    now += yield_cost;
    yields++;
    return 0;
}

/* How many waits did each thing. */
typedef struct {
    int yielded, slept, stayed_awake_for_long;
} tally;

static tally wait_many_times(int64_t answer_after)
{
    tally waits = {0};
    for (int i = 0; i < WAITS; i++) {
        dn_waiter waiter = {0};
        int64_t start = now;
        yields = 0;
        while (now < start + answer_after && !waiter.armed)
            dn_waiter_pause(&waiter);
        waits.yielded += yields > 0;
        waits.slept += waiter.armed != 0;
        waits.stayed_awake_for_long += now - start > 2 * SOON;
    }
    return waits;
}

#define CHECK_FEW(count) \
    ((count) <= FEW ? (void)0 : FAIL("%s is %d, expected at most %d", #count, count, FEW))

static void alone_it_yields_and_sleeps_only_in_long_waits(void)
{
    tally waits = wait_many_times(SOON);
    CHECK_EQUAL(waits.yielded, WAITS);
    CHECK_EQUAL(waits.slept, 0);
    CHECK_EQUAL(wait_many_times(LATE).slept, WAITS);
    CHECK_EQUAL(wait_many_times(SOON).slept, 0);
}

static void beside_a_busy_program_it_keeps_the_core_for_a_prompt_peer(void)
{
    yield_cost = SLICE;
    tally waits = wait_many_times(SOON);
    CHECK_FEW(waits.yielded);
    CHECK_FEW(waits.slept);
}

static void it_keeps_the_core_only_while_that_pays(void)
{
    yield_cost = SLICE;
    tally waits = wait_many_times(LATE);
    CHECK_EQUAL(waits.slept, WAITS);
    CHECK_FEW(waits.stayed_awake_for_long);
    wait_many_times(SOON);
    waits = wait_many_times(SOON);
    CHECK_FEW(waits.slept);
}

static void it_yields_again_once_the_busy_program_has_gone(void)
{
    yield_cost = SLICE;
    wait_many_times(SOON);
    yield_cost = 0;
    for (int i = 0; i < 3; i++)
        wait_many_times(SOON);
    CHECK_EQUAL(wait_many_times(SOON).yielded, WAITS);
}

static void an_oversubscribed_rank_never_keeps_the_core(void)
{
    dn_oversubscribed = true;
    yield_cost = SLICE;
    tally waits = wait_many_times(SOON);
    CHECK_FEW(waits.yielded);
    CHECK_FEW(WAITS - waits.slept);
    dn_oversubscribed = false;
}

typedef void (*scenario)(void);

static void *pretend(void *play)
{
    pretends = true;
    (*(scenario *)play)();
    pretends = false;
    return NULL;
}

/* Each thread learns for itself, so a new one starts afresh. */
static void play_in_new_thread(scenario play)
{
    pthread_t thread;
    CHECK_EQUAL(pthread_create(&thread, NULL, pretend, &play), 0);
    pthread_join(thread, NULL);
}

int main(void)
{
    MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &(int){0});
    play_in_new_thread(alone_it_yields_and_sleeps_only_in_long_waits);
    play_in_new_thread(beside_a_busy_program_it_keeps_the_core_for_a_prompt_peer);
    play_in_new_thread(it_keeps_the_core_only_while_that_pays);
    play_in_new_thread(it_yields_again_once_the_busy_program_has_gone);
    play_in_new_thread(an_oversubscribed_rank_never_keeps_the_core);
    return MPI_Finalize();
}
