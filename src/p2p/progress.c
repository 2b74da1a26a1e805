/* p2p/progress.c: the round that moves arrivals, the backlog and the tasks of higher layers. */
#include <sched.h>

#include "p2p/protocol.h"

dn_lock dn_p2p_lock;
size_t dn_p2p_chores;
atomic_uint dn_calls_without_waiting;
void (*dn_on_idle_polls)(void);

static dn_list tasks;
static bool tasks_are_running;
static bool tasks_were_skipped; /* by a thread that may since have gone to sleep */

void dn_task_add(dn_task *task)
{
    dn_lock_acquire(&dn_p2p_lock);
    dn_list_append(&tasks, &task->link);
    dn_p2p_chores++;
    dn_p2p_unlock_and_tell();
}

/* Drops the lock while they run. A task is in no list during its turn, as it may free itself. */
static bool run_tasks(void)
{
    if (tasks_are_running) {
        tasks_were_skipped = true;
        return false;
    }
    dn_list due = tasks, unfinished = {0};
    tasks = (dn_list){0};
    tasks_are_running = true;
    dn_lock_release(&dn_p2p_lock);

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

    dn_lock_acquire(&dn_p2p_lock);
    dn_list_each (link, &tasks)
        dn_list_append(&unfinished, link);
    tasks = unfinished;
    tasks_are_running = false;
    dn_p2p_chores -= finished;
    if (tasks_were_skipped && !dn_list_is_empty(&tasks))
        dn_bell_ring(dn_this_bell);
    tasks_were_skipped = false;
    return moved;
}

static DN_NOINLINE bool progress(size_t *chores)
{
    dn_lock_acquire(&dn_p2p_lock);
    bool moved = dn_incoming_advance();
    if (dn_p2p_chores) {
        if (dn_network_holders)
            moved |= dn_fabric_advance();
        moved |= dn_outgoing_advance();
        moved |= dn_cancel_advance();
        if (!dn_list_is_empty(&tasks))
            moved |= run_tasks();
    }
    *chores = dn_p2p_chores;
    if (moved)
        dn_p2p_unlock_and_tell();
    else
        dn_lock_release(&dn_p2p_lock);
    return moved;
}

bool dn_progress(void)
{
    return progress(&(size_t){0});
}

void dn_progress_poll(void)
{
    /* Even with a core for each rank, threads or other jobs may want this one. */
    enum { POLLS_BETWEEN_YIELDS = 1024, POLLS_BETWEEN_CALLS = 64 };
    static atomic_uint idle_polls;
    unsigned polls = dn_progress() ? 0 : atomic_load_explicit(&idle_polls, memory_order_relaxed) + 1;
    atomic_store_explicit(&idle_polls, polls, memory_order_relaxed);
    if (polls && (dn_crowded || polls % POLLS_BETWEEN_YIELDS == 0))
        sched_yield();
    if (polls % POLLS_BETWEEN_CALLS == POLLS_BETWEEN_CALLS - 1 && dn_on_idle_polls)
        dn_on_idle_polls();
    if (polls && dn_unlikely(dn_profiling))
        dn_on_pause(NULL, 0);
}

void dn_progress_or_pause(dn_waiter *waiter)
{
    size_t chores;
    if (progress(&chores)) {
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
    waiter->need = &need;
    dn_progress_or_pause(waiter);
    waiter->need = NULL;
}

static bool has_drained(void)
{
    bool sends_are_done = dn_requests_sweep();
    dn_lock_acquire(&dn_p2p_lock);
    bool empty = dn_outgoing_is_empty();
    dn_lock_release(&dn_p2p_lock);
    return sends_are_done && empty;
}

void dn_p2p_drain(void)
{
    while (dn_progress()) /* an offer may be waiting for a receive that the user has freed */
        continue;
    dn_wait_for(dn_need_deed(NULL, "receive a message that this rank has sent"), has_drained());
}
