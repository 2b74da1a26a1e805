/* tools/deadlock/watch.c: what a waiting thread does before it sleeps.
 *
 * A wait never says that it is over, which would cost the fast path. Instead a thread counts as blocked only
 * while it sleeps here, and a process counts its spells: a wait starts a new one with its first sleep, and
 * with the first after anything has moved. So a process whose threads all sleep here, and whose count has not
 * changed, has done nothing. The helper thread steps back from a sleeper; what it still does is a spell too.
 */
#include <pthread.h>
#include <time.h>

#include "base/hash.h"
#include "base/lock.h"
#include "base/settings.h"
#include "p2p/network.h"
#include "p2p/request.h"
#include "progress/progress.h"
#include "tools/deadlock/deadlock.h"
#include "tools/deadlock/deaths.h"
#include "tools/deadlock/survey.h"
#include "tools/deadlock/wave.h"
#include "topology/node.h"

/* A wait that is shorter takes no part in waves. */
#define QUIET (250 * DN_MILLISECOND)
/* No doorbell announces that a process has ended. */
#define LONGEST_NAP (500 * DN_MILLISECOND)
/* For the other threads to look again. */
#define MOMENT (50 * DN_MILLISECOND)

static _Atomic uint64_t spells;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

/* All that is known since the latest wave came. */
static struct {
    uint32_t wave;
    int64_t since;
    int sleepers; /* that have looked again in vain */
    uint64_t turn;
    dn_statements statements;
} roll;

/* This thread's wait, since anything last moved. */
static _Thread_local struct {
    int64_t since;
    uint32_t wave; /* the latest that it has looked again for */
    int waves;
} spell;

/* Threads that compute may yet send, and are no ground even for a suspicion. On an oversubscribed node they
 * get only a few hundredths of the time. */
static bool other_threads_have_run(void)
{
    static int64_t last_time, last_use;
    int64_t now = dn_now(), use = (int64_t)clock() * (DN_SECOND / CLOCKS_PER_SEC);
    if (now - last_time < QUIET)
        return false;
    bool have_run = use - last_use > (now - last_time) / 100;
    last_time = now;
    last_use = use;
    return have_run;
}

/* False if the other threads deserve another moment to come. */
static bool answer(void)
{
    int threads = dn_threads_may_call() ? dn_node_threads() - dn_background_threads() : 1;
    if (roll.sleepers != threads && dn_now() - roll.since < MOMENT)
        return false;
    bool is_doubtful = roll.sleepers != threads || dn_generalized_pending > 0;
    if (dn_background_has_worked() || (is_doubtful && other_threads_have_run()))
        spells++;
    dn_waves_answer((dn_wave_tally){.signature = dn_hash_pair(dn_hash_pair(dn_this_peer->name, spells),
                                                              (uint64_t)threads),
                                    .balance = dn_network_balance(),
                                    .reporter = dn_is_leader() ? dn_reporter_key() : UINT64_MAX,
                                    .is_doubtful = is_doubtful,
                                    .turn = roll.turn},
                    &roll.statements);
    return true;
}

/* True if a wave has come since the waiter's last look began. */
static bool must_look_again(dn_waiter *waiter)
{
    if (roll.wave != dn_waves_seen) {
        roll.wave = dn_waves_seen;
        roll.since = dn_now();
        roll.sleepers = 0;
        roll.turn = DN_NO_TURN;
        roll.statements.count = 0;
        if (dn_program_has_threads())
            dn_doorbell_ring(dn_this_doorbell);
    }
    if (spell.wave == roll.wave)
        return false;
    spell.wave = roll.wave;
    spell.waves++;
    if (waiter->reason->failure == DN_FAILS_IF_ALL_ARE_STUCK)
        roll.turn = dn_min(roll.turn, waiter->reason->turn);
    if (dn_waves_question() == DN_ASKED_STATEMENTS) {
        dn_statement statement = dn_statement_make(waiter->reason);
        dn_statements_add(&roll.statements, 1, &statement);
    }
    return true;
}

/* Only if this very wait was in the two waves that proved the standstill. */
static bool is_told_to_give_up(const dn_waiter *waiter)
{
    return waiter->reason->failure == DN_FAILS_IF_ALL_ARE_STUCK && spell.waves >= 2 &&
           dn_wave_to_give_up > spell.wave && dn_turn_to_give_up == waiter->reason->turn;
}

/* With the mutex held, which it lets go of while it sleeps. */
static int take_part(dn_waiter *waiter)
{
    dn_waves_listen();
    dn_verdict_seek();
    if (is_told_to_give_up(waiter)) {
        dn_waves_advance();
        return MPI_ERR_PENDING;
    }
    if (must_look_again(waiter))
        return MPI_SUCCESS;

    roll.sleepers++;
    bool has_answered = dn_waves_question() == DN_ASKED_NOTHING || answer();
    dn_waves_advance();
    int64_t nap = dn_verdict_seek();
    if (roll.wave == dn_waves_seen) {
        pthread_mutex_unlock(&mutex);
        dn_waiter_sleep(waiter, dn_min(nap, has_answered ? LONGEST_NAP : MOMENT));
        pthread_mutex_lock(&mutex);
    }
    if (spell.wave == roll.wave)
        roll.sleepers--;
    return MPI_SUCCESS;
}

static int sleep_watchfully(dn_waiter *waiter, bool is_first)
{
    dn_survey_answer(DN_STATE_WAITS, waiter->reason);
    dn_deaths_announce();
    int64_t now = dn_now();
    if (is_first) {
        spell.since = now;
        spell.wave = spell.waves = 0;
        spells++;
    }
    int code = MPI_SUCCESS;
    if (now - spell.since < QUIET) {
        dn_waiter_sleep(waiter, spell.since + QUIET - now);
    } else if (!dn_setting_value(DN_SETTING_DETECT_DEADLOCK) || waiter->reason->kind == DN_REASON_DELAY) {
        dn_waiter_sleep(waiter, LONGEST_NAP);
    } else {
        pthread_mutex_lock(&mutex);
        code = take_part(waiter);
        pthread_mutex_unlock(&mutex);
    }
    return code;
}

static void poll_watchfully(void)
{
    dn_survey_answer(DN_STATE_POLLS, NULL);
    dn_deaths_announce();
}

void dn_deadlock_start(void)
{
    dn_observer.polls_in_vain = poll_watchfully;
    dn_observer.sleep = sleep_watchfully;
}
