#include "progress/background.h"

#include <errno.h>
#include <poll.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "base/counters.h"
#include "base/error.h"
#include "base/float_mode.h"
#include "base/threaded.h"
#include "progress/absence.h"
#include "progress/progress.h"
#include "progress/source.h"
#include "progress/thread.h"
#include "topology/cpus.h"
#include "topology/node.h"

enum {
    /* Without a round for this long, the program is absent. Standing in takes a twentieth of that. */
    ABSENCE_NANOSECONDS = 1000 * 1000,
    /* The pause between two looks doubles up to this, at which they disturb less than the kernel's tick. */
    LONGEST_PAUSE_NANOSECONDS = 16 * 1000 * 1000,
    /* A peer's next packet comes within this, even over TCP, if it was waiting only for the last answer. */
    LINGER_NANOSECONDS = 40 * 1000,
    /* After this, the caller may well have what it waited for, and want its core back. */
    LONGEST_LOAN_NANOSECONDS = 1000 * 1000,
};

dn_background_state dn_background = {.state = DN_HELPER_BARRED};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER; /* for starting and stopping */
static pthread_t thread;
static pid_t owner;
static atomic_bool exists, sleeps_without_limit, is_in_round;
static dn_cpus home;
static _Atomic uint64_t float_mode;

/* Only with a network. */
static atomic_int timer = -1;
static dn_wake_socket wake_socket;

static dn_helper_block *own_block(void)
{
    return &dn_this_peer->control_block->helper;
}

static bool change_state(unsigned char from, dn_helper_state to)
{
    return atomic_compare_exchange_strong(&dn_background.state, &from, to);
}

/* ---- Standing in ---- */

/* A tool that listens for unexpected messages has code that would run in the round. */
static bool has_listening_tool(void)
{
    return dn_observer.listeners[DN_EVENT_UNEXPECTED_MESSAGE];
}

static bool is_unwanted(void)
{
    return dn_background.sleepers > 0 || has_listening_tool();
}

static bool must_step_back(void)
{
    return !dn_background.is_asked || dn_background.state == DN_HELPER_BARRED || is_unwanted();
}

static bool make_round(dn_look look)
{
    is_in_round = true;
    bool moved = dn_progress_round_of_helper(look);
    if (moved)
        dn_counter_add(DN_COUNT_BACKGROUND_ROUNDS, 1);
    is_in_round = false;
    return moved;
}

static void go_home(void)
{
    if (atomic_exchange(&own_block()->lent_core, 0))
        dn_cpus_bind(&home);
}

/* Makes rounds until nothing moves. On a lent core, or if packets have been coming in quick succession, it
 * waits a little for the next. True if anything moved. */
static bool work(bool shares_core)
{
    static int64_t last_move;
    bool moved = false, lingers = shares_core || dn_now() - last_move < 4 * (int64_t)LINGER_NANOSECONDS;
    if (!shares_core)
        go_home();
    dn_thread_be_prompt(false);
    for (int64_t start = dn_now(); !must_step_back();) {
        if (shares_core && last_move - start > LONGEST_LOAN_NANOSECONDS) {
            own_block()->call = DN_NO_CALL;
            shares_core = false;
            go_home();
        }
        bool may_wait = moved && lingers && dn_now() - last_move < LINGER_NANOSECONDS;
        if (make_round(DN_LOOK_WIDELY) || (!may_wait && make_round(DN_LOOK_BEFORE_SLEEP))) {
            moved = true;
            last_move = dn_now();
        } else if (!may_wait) {
            break;
        } else if (shares_core) {
            sched_yield(); /* to the caller, whose turn it is */
        }
    }
    dn_thread_be_prompt(true);
    return moved;
}

/* The state changes before the look, so whoever adds work after that changes it back. */
static bool has_work_left(void)
{
    change_state(DN_HELPER_WATCHES, DN_HELPER_RESTS);
    bool has_work = dn_sources_have_work();
    if (has_work)
        change_state(DN_HELPER_RESTS, DN_HELPER_WATCHES);
    return has_work;
}

/* True if it was of use. */
static bool stand_in(dn_call_kind call)
{
    dn_helper_block *own = own_block();
    own->stands_in = true;
    dn_background.is_asked = true;
    dn_helper_enter();
    bool was_of_use = work(call == DN_CALL_WITH_CORE);
    own->call = DN_NO_CALL;
    for (dn_waiter waiter = {0}; !must_step_back() && has_work_left(); own->call = DN_NO_CALL) {
        waiter.armed = dn_doorbell_arm_and_linger(dn_this_doorbell);
        if (work(false)) {
            waiter.nap = 0;
        } else if (!must_step_back()) {
            dn_sources[DN_SOURCE_QUEUES]->call_absent(DN_CALLER_SLEEPS);
            dn_waiter_nap(&waiter, DN_SECOND);
        }
        was_of_use |= !must_step_back(); /* even if nothing has moved, since a provider serves RMA unseen */
    }
    dn_helper_leave();
    own->stands_in = false;
    dn_doorbell_ring(
        dn_this_doorbell); /* it may have taken a wake-up of the network's that was a sleeper's */
    return was_of_use;
}

/* ---- Resting and watching ---- */

/* A reminder that is due counts as a call. */
static void nap(uint32_t armed, int64_t nanoseconds)
{
    dn_doorbell *doorbell = &own_block()->doorbell;
    struct pollfd descriptors[2] = {[1] = {.fd = timer, .events = POLLIN}};
    if (descriptors[1].fd < 0)
        dn_doorbell_sleep(doorbell, armed, nanoseconds);
    else
        dn_doorbell_sleep_polling(doorbell, armed, nanoseconds, &wake_socket, descriptors, 2);
    if (descriptors[1].revents && read(timer, &(uint64_t){0}, sizeof(uint64_t)) > 0)
        atomic_compare_exchange_strong(&own_block()->call, &(unsigned char){DN_NO_CALL}, DN_CALL);
}

static bool has_reason_to_watch(void)
{
    return dn_background.state != DN_HELPER_RESTS && !is_unwanted();
}

/* Sleeps for that long, or with 0 until there is a reason to watch. Gives the call that ends it sooner. */
static dn_call_kind rest(int64_t nanoseconds)
{
    dn_helper_block *own = own_block();
    sleeps_without_limit = !nanoseconds;
    for (int64_t end = dn_now() + nanoseconds;;) {
        uint32_t armed = dn_doorbell_arm(&own->doorbell);
        dn_call_kind call = own->call;
        int64_t left = nanoseconds ? end - dn_now() : has_reason_to_watch() ? 0 : INT64_MAX;
        if (call || left <= 0 || dn_background.state == DN_HELPER_BARRED)
            return call;
        nap(armed, left);
    }
}

/* Gives the next pause. */
static int64_t watch_once(int64_t pause)
{
    /* An oversubscribed rank is often off its core for milliseconds, which is no absence. */
    int64_t absence = dn_oversubscribed ? LONGEST_PAUSE_NANOSECONDS : ABSENCE_NANOSECONDS;
    dn_call_kind call = pause ? rest(pause) : DN_NO_CALL;
    if (!call) {
        dn_background.is_asked = true;
        call = rest(absence);
    }
    if (call || (dn_background.is_asked && has_reason_to_watch())) {
        if (stand_in(call))
            return 0;
    } else if (pause == LONGEST_PAUSE_NANOSECONDS && has_reason_to_watch()) {
        dn_helper_enter();
        has_work_left();
        dn_helper_leave();
    }
    return dn_min(2 * pause + absence, LONGEST_PAUSE_NANOSECONDS);
}

static void *run(void *nothing)
{
    dn_is_helper = true;
    pthread_setname_np(pthread_self(), "dunlin-helper");
    dn_thread_be_prompt(true);
    dn_threading_prepare();
    dn_cpus_of_process(0, &home);
    own_block()->thread = gettid();
    for (int64_t pause = 0; dn_background.state != DN_HELPER_BARRED;) {
        pause = watch_once(pause);
        /* It goes on for a while after the work has ended, which spares the program waking it. */
        if (is_unwanted() || (pause == LONGEST_PAUSE_NANOSECONDS && !has_reason_to_watch())) {
            rest(0);
            pause = 0;
        }
    }
    own_block()->thread = 0;
    return nothing;
}

/* ---- The program's side ---- */

static void wake_if_it_must_watch(void)
{
    if (sleeps_without_limit && dn_background.state == DN_HELPER_WATCHES)
        dn_doorbell_wake(&own_block()->doorbell);
}

void dn_background_watch(void)
{
    change_state(DN_HELPER_RESTS, DN_HELPER_WATCHES);
    wake_if_it_must_watch();
}

void dn_background_answer(void)
{
    dn_background.is_asked = false;
    if (own_block()->stands_in)
        dn_doorbell_wake(dn_this_doorbell);
}

void dn_background_note_sleep(bool begins)
{
    dn_background.sleepers += begins ? 1 : -1;
    if (!begins)
        wake_if_it_must_watch();
}

/* A forked child has no helper, and must not speak for its parent. `limit` may be NULL. */
static void end_thread(const struct timespec *limit)
{
    if (getpid() != owner || dn_is_helper || !atomic_exchange(&exists, false))
        return;
    dn_doorbell_wake(&own_block()->doorbell);
    dn_doorbell_wake(dn_this_doorbell);
    pthread_timedjoin_np(thread, NULL, limit);
}

/* The helper must not run beside libfabric's destructors. But a program that exits from a signal handler may
 * hold a lock that the helper waits for. */
static void stop_at_exit(void)
{
    dn_background.state = DN_HELPER_BARRED;
    end_thread(&(struct timespec){.tv_sec = time(NULL) + 2});
}

static void start_thread(void)
{
    if (!owner)
        atexit(stop_at_exit);
    owner = getpid();
    if (dn_node_threads() == 1)
        dn_threading_prepare();
    float_mode = dn_float_mode();
    dn_background.state = DN_HELPER_WATCHES;
    exists = dn_thread_start(&thread, run);
    if (!exists)
        dn_background.state = DN_HELPER_BARRED;
}

void dn_background_start(void)
{
    if (!dn_helper_is(DN_HELPER_UNSTARTED) || dn_process_is_alone())
        return;
    pthread_mutex_lock(&mutex);
    if (dn_background.state == DN_HELPER_UNSTARTED)
        start_thread();
    pthread_mutex_unlock(&mutex);
}

void dn_background_allow(void)
{
    change_state(DN_HELPER_BARRED, DN_HELPER_UNSTARTED);
}

void dn_background_stop(void)
{
    pthread_mutex_lock(&mutex);
    dn_background.state = DN_HELPER_BARRED;
    end_thread(NULL);
    pthread_mutex_unlock(&mutex);
}

int dn_background_open_timer(void)
{
    dn_try(dn_wake_socket_open(&wake_socket));
    if (timer < 0)
        timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
    if (timer < 0)
        return dn_error(MPI_ERR_OTHER, "cannot make a timer: %s", strerror(errno));
    dn_doorbell_wake(&own_block()->doorbell);
    return MPI_SUCCESS;
}

bool dn_background_remind(int64_t deadline)
{
    if (dn_is_helper || has_listening_tool())
        return false;
    dn_background_start();
    if (!exists)
        return false;
    dn_background_note_presence(); /* a helper that stands in does not see the timer */
    struct itimerspec once = {.it_value = {deadline / DN_SECOND, deadline % DN_SECOND}};
    return timerfd_settime(timer, TFD_TIMER_ABSTIME, &once, NULL) == 0;
}

bool dn_background_computes_alike(void)
{
    return dn_background.state == DN_HELPER_UNSTARTED || float_mode == dn_float_mode();
}

int dn_background_threads(void)
{
    return exists;
}

bool dn_background_has_worked(void)
{
    static _Atomic int64_t rounds_before;
    if (is_in_round)
        return true;
    int64_t rounds = dn_counter_read(DN_COUNT_BACKGROUND_ROUNDS);
    return atomic_exchange(&rounds_before, rounds) != rounds;
}
