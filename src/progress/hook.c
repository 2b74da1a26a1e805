#include "progress/hook.h"

#include "base/lock.h"
#include "progress/progress.h"
#include "transport/transport.h"

enum {
    IDLE_HOOKS_IN_A_ROUND = 4,
    IDLE_HOOK_NANOSECONDS = 20, /* what one costs to advance */
};

static dn_lock lock; /* for these three */
static dn_list added;
static bool is_running;
static bool was_skipped; /* by a thread that may since have gone to sleep */

/* Only the running thread touches these. */
static dn_list hooks;
static dn_list_link *next_in_turn;
static int64_t last_turns_ended, next_full_pass;
static bool has_moved_since_full_pass;

/* Advances hooks from `link` on, until that many have been idle. Gives the one at which it stopped. */
static dn_list_link *advance_from(dn_list_link *link, size_t *idle_left, bool *moved)
{
    while (link && *idle_left > 0) {
        dn_list_link neighbors = *link; /* a hook that is done may be freed, or added anew */
        dn_progress_hook *hook = dn_container_of(link, dn_progress_hook, link);
        dn_hook_state state = hook->needs_program && dn_is_helper ? DN_HOOK_IDLE : hook->advance(hook);
        if (state == DN_HOOK_DONE) {
            dn_list_remove(&hooks, &neighbors);
            if (next_in_turn == link)
                next_in_turn = neighbors.next;
        }
        *idle_left -= state == DN_HOOK_IDLE;
        *moved |= state != DN_HOOK_IDLE;
        link = neighbors.next;
    }
    return link;
}

/* With the lock held. */
static bool has_hooks(void)
{
    return !dn_list_is_empty(&added) || is_running || !dn_list_is_empty(&hooks);
}

/* With the lock held. Relaxed: it is only advice to peers that wait. */
static void tell_peers(void)
{
    static uint32_t changes;
    uint32_t sign = !is_running && has_hooks() ? ++changes : 0;
    atomic_store_explicit(&dn_this_peer->control_block->helper.idle_hooks, sign, memory_order_relaxed);
}

static bool begin_running(void)
{
    dn_lock_acquire(&lock);
    bool begins = !is_running;
    is_running = true;
    was_skipped |= !begins;
    /* Not as soon as the last is done: the next often follows at once, and closing takes an atomic
     * instruction. */
    if (begins && dn_list_is_empty(&hooks) && dn_list_is_empty(&added))
        dn_source_close(DN_SOURCE_HOOKS);
    if (begins) {
        dn_list_each (link, &added)
            dn_list_append(&hooks, link);
        added = (dn_list){0};
        tell_peers();
    }
    dn_lock_release(&lock);
    return begins;
}

static void end_running(bool moved)
{
    dn_lock_acquire(&lock);
    bool has_news = was_skipped || (moved && dn_is_threaded());
    is_running = was_skipped = false;
    tell_peers();
    dn_lock_release(&lock);
    if (has_news)
        dn_doorbell_ring(dn_this_doorbell);
}

/* They may take as long as all else has since their last turns. So a program that computes between its calls
 * advances them all in each, and many pending hooks at most double the time of a loop of calls. */
static void give_turns(dn_list_link *first, bool *moved)
{
    size_t turns = IDLE_HOOKS_IN_A_ROUND + (size_t)(dn_now() - last_turns_ended) / IDLE_HOOK_NANOSECONDS;
    bool is_resumed = next_in_turn;
    next_in_turn = advance_from(is_resumed ? next_in_turn : first, &turns, moved);
    if (!next_in_turn && is_resumed)
        next_in_turn = advance_from(hooks.first, &turns, moved);
    last_turns_ended = dn_now();
}

/* While the oldest hooks are getting on, a thread may sleep often, and a pass over very many would be most of
 * its work. So such passes take a tenth of the time at most, and a sleep ends when the next is due. */
static void advance_all(dn_list_link *first, bool may_put_off, bool *moved)
{
    if (may_put_off && (*moved || (has_moved_since_full_pass && !dn_deadline_has_passed(next_full_pass))))
        return;
    int64_t start = dn_now();
    advance_from(first, &(size_t){SIZE_MAX}, moved);
    next_full_pass = start + 10 * (dn_now() - start);
    has_moved_since_full_pass = false;
}

static bool run(dn_look look)
{
    for (unsigned tries = 0; !begin_running(); dn_back_off(&tries))
        if (look != DN_LOOK_AT_ALL)
            return false;
    bool moved = false;
    dn_list_link *rest = advance_from(hooks.first, &(size_t){IDLE_HOOKS_IN_A_ROUND}, &moved);
    if (rest && look >= DN_LOOK_BEFORE_SLEEP)
        advance_all(rest, look == DN_LOOK_BEFORE_SLEEP, &moved);
    else if (rest)
        give_turns(rest, &moved);
    has_moved_since_full_pass |= moved;
    end_running(moved);
    return moved;
}

static bool has_work(void)
{
    dn_lock_acquire(&lock);
    bool has_any = has_hooks();
    dn_lock_release(&lock);
    return has_any;
}

void dn_progress_hook_add(dn_progress_hook *hook)
{
    static const dn_source source = {.poll = run, .has_work = has_work};
    dn_lock_acquire(&lock);
    if (!(dn_open_sources & 1U << DN_SOURCE_HOOKS))
        dn_source_open(DN_SOURCE_HOOKS, &source);
    dn_list_append(&added, &hook->link);
    tell_peers();
    dn_lock_release(&lock);
    dn_background_note_work();
    dn_source_expect(DN_SOURCE_HOOKS);
    /* A thread that sleeps must carry on with it if this one leaves. */
    if (dn_is_threaded())
        dn_doorbell_ring(dn_this_doorbell);
}
