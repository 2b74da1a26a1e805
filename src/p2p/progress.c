/* p2p/progress.c: the round that moves arrivals, the backlog and the tasks of higher layers. */
#include "p2p/protocol.h"

dn_channel dn_channels[DN_CHANNELS];
_Thread_local dn_interests dn_thread_interests;
_Thread_local unsigned dn_calls_without_waiting;
void (*dn_on_idle_polls)(void);

static dn_list tasks;
static bool tasks_are_running;
static bool tasks_were_skipped; /* by a thread that may since have gone to sleep */

void dn_p2p_start(void)
{
    for (unsigned number = 0; number < DN_CHANNELS; number++) {
        dn_channel *channel = &dn_channels[number];
        channel->number = number;
        dn_matcher_init(&channel->matcher);
        dn_inlet_open(&channel->inlet, number);
    }
    dn_channel_open(DN_MAIN_CHANNEL);
}

void dn_task_add(dn_task *task)
{
    dn_channel_enter(dn_main_channel);
    dn_list_append(&tasks, &task->link);
    dn_main_channel->chores++;
    dn_channel_leave_and_tell(dn_main_channel);
}

/* Drops the main channel's lock while they run. A task is in no list during its turn, as it may free itself.
 */
static bool run_tasks(void)
{
    if (tasks_are_running) {
        tasks_were_skipped = true;
        return false;
    }
    dn_list due = tasks, unfinished = {0};
    tasks = (dn_list){0};
    tasks_are_running = true;
    dn_lock_release(&dn_main_channel->lock);

    bool moved = false;
    size_t finished = 0;
    dn_list_each (link, &due) {
        dn_task *task = dn_container_of(link, dn_task, link);
        dn_task_state state = task->advance(task);
        moved |= state != DN_TASK_IDLE;
        if (state == DN_TASK_DONE)
            finished++;
        else
            dn_list_append(&unfinished, link);
    }

    dn_lock_acquire(&dn_main_channel->lock);
    dn_list_each (link, &tasks)
        dn_list_append(&unfinished, link);
    tasks = unfinished;
    tasks_are_running = false;
    dn_main_channel->chores -= finished;
    if (tasks_were_skipped && !dn_list_is_empty(&tasks))
        dn_bell_ring(dn_this_bell);
    tasks_were_skipped = false;
    return moved;
}

static DN_NOINLINE bool do_chores(dn_channel *channel)
{
    bool is_main = channel == dn_main_channel;
    bool moved = is_main && dn_network_holders && dn_fabric_advance();
    moved |= !dn_list_is_empty(&channel->outlets_with_backlog) && dn_outgoing_advance(channel);
    moved |= !dn_list_is_empty(&channel->sends_asked_back) && dn_cancel_advance(channel);
    if (is_main && !dn_list_is_empty(&tasks))
        moved |= run_tasks();
    return moved;
}

/* Adds up the chores that are left. */
static DN_NOINLINE bool advance(unsigned channels, size_t *chores)
{
    bool any_moved = false;
    dn_channels_each (channel, channels) {
        if (dn_unlikely(!dn_lock_try(&channel->lock))) {
            /* Another thread works here, so this one withdraws to where it last had business. */
            dn_thread_interests.all = dn_thread_interests.latest;
            dn_lock_contend(&channel->lock);
        }
        bool moved = dn_incoming_advance(channel);
        if (channel->chores) {
            moved |= do_chores(channel);
            *chores += channel->chores;
        }
        if (!moved) {
            dn_lock_release(&channel->lock);
            continue;
        }
        dn_thread_interests.all |= 1U << channel->number; /* it may have no thread of its own */
        dn_channel_leave_and_tell(channel);
        any_moved = true;
    }
    return any_moved;
}

/* A thread that is about to sleep looks everywhere. */
static inline unsigned channels_due(bool is_last_look)
{
    enum { ROUNDS_BETWEEN_SWEEPS = 64 };
    static _Thread_local unsigned rounds;
    unsigned open = dn_open_channels;
    if (!dn_is_threaded() || open == 1U << DN_MAIN_CHANNEL || is_last_look ||
        ++rounds % ROUNDS_BETWEEN_SWEEPS == 0)
        return open;
    return dn_thread_interests.all;
}

bool dn_progress(void)
{
    return advance(dn_open_channels, &(size_t){0});
}

bool dn_progress_own(void)
{
    return advance(channels_due(false), &(size_t){0});
}

bool dn_progress_beside(const dn_channel *channel, const dn_waiter *waiter)
{
    unsigned others = channels_due(waiter->armed) & ~(1U << channel->number);
    return others && advance(others, &(size_t){0});
}

void dn_progress_poll(void)
{
    /* Even with a core for each rank, threads or other jobs may want this one. */
    enum { POLLS_BETWEEN_YIELDS = 1024, POLLS_BETWEEN_CALLS = 64 };
    static _Thread_local unsigned polls; /* in a row that found nothing */
    polls = dn_progress_own() ? 0 : polls + 1;
    if (polls && dn_crowded)
        dn_back_off(&(unsigned){0});
    else if (polls && polls % POLLS_BETWEEN_YIELDS == 0)
        dn_yield();
    if (polls % POLLS_BETWEEN_CALLS == POLLS_BETWEEN_CALLS - 1) {
        dn_trim_if_due();
        if (dn_on_idle_polls)
            dn_on_idle_polls();
    }
    if (polls && dn_unlikely(dn_profiling))
        dn_on_pause(NULL, 0);
}

void dn_progress_or_pause(dn_waiter *waiter)
{
    size_t chores = 0;
    if (advance(channels_due(waiter->armed), &chores)) {
        *waiter = (dn_waiter){0};
        return;
    }
    dn_waiter_pause(waiter, dn_this_bell);
    /* Spinning is counted in looks, and each chore makes a look that much longer. */
    if (!dn_crowded)
        waiter->rounds += (unsigned)chores;
}

void dn_progress_or_sleep(dn_need need, dn_waiter *waiter)
{
    if (waiter->armed)
        dn_trim_if_due();
    waiter->need = &need;
    dn_progress_or_pause(waiter);
    waiter->need = NULL;
}
