/* Work is done as late as its order allows: by the thread that waits for it, or that has asked often enough.
 */
#include "driver.h"

#include <stdlib.h>

/* Work is due after 2 to 5 queries, so that streams overtake each other. A pause is a millisecond. */
enum { FEWEST_QUERIES = 2, MORE_QUERIES = 4, MOST_PAUSES = 20000 };

void queue_add(stream *on, work *it, bool (*run)(work *))
{
    context *owning = on->owner.context;
    *it = (work){run, new_id()};
    it->due = owning->queries + FEWEST_QUERIES + (it->id * 0x9e3779b97f4a7c15U >> 40) % MORE_QUERIES;
    *(on->oldest ? &on->newest->next : &on->oldest) = it;
    on->newest = it;
}

static bool are_ordered(const stream *first, const stream *second)
{
    return (first->kind == LEGACY && second->kind == BLOCKING) ||
           (first->kind == BLOCKING && second->kind == LEGACY);
}

/* Runs a stream's work up to an id, each after what must precede it on other streams. */
static bool attempt(stream *on, uint64_t last, bool is_awaited)
{
    context *owning = on->owner.context;
    for (work *it; (it = on->oldest) && it->id <= last; free(it)) {
        for (stream *other = &owning->legacy; other; other = other->next)
            if (are_ordered(other, on) && !attempt(other, it->id - 1, is_awaited))
                return false;
        if ((!is_awaited && owning->queries < it->due) || !it->run(it))
            return false;
        on->oldest = it->next;
    }
    return true;
}

/* A stream of NULL stands for all. */
static bool attempt_all(context *owning, const stream *on, uint64_t last, bool is_awaited)
{
    for (stream *each = &owning->legacy; each; each = each->next) {
        bool counts = !on || each == on || (on->kind == LEGACY && each->kind == BLOCKING);
        if (counts && !attempt(each, last, is_awaited))
            return false;
    }
    return true;
}

static void wait_for(context *owning, const stream *on, uint64_t last)
{
    for (int pauses = 0; !attempt_all(owning, on, last, true); pauses++) {
        if (pauses == MOST_PAUSES)
            die("a call waits for %s, which the program holds up", on ? "a stream" : "the whole context");
        pause_unlocked();
    }
}

bool queue_query(stream *on, uint64_t last)
{
    on->owner.context->queries++;
    return attempt_all(on->owner.context, on, last, false);
}

void queue_wait(stream *on, uint64_t last)
{
    wait_for(on->owner.context, on, last);
}

void queue_wait_for_all(context *owning)
{
    wait_for(owning, NULL, new_id());
}
