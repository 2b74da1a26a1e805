/* Work is done as late as its order allows: by the thread that waits for it, or that has asked often enough.
 */
#include "driver.h"

#include <stdlib.h>

/* Work is due after 2 to 5 queries, so that streams overtake each other. A pause is a millisecond. */
enum { FEWEST_QUERIES = 2, MORE_QUERIES = 4, MOST_PAUSES = 20000 };

void queue_add(stream *on, work *it, bool (*run)(work *))
{
    context *owning = on->owner.context;
    *it = (work){run, on, new_id()};
    it->due = owning->queries + FEWEST_QUERIES + (it->id * 0x9e3779b97f4a7c15U >> 40) % MORE_QUERIES;
    work **end = &owning->pending;
    while (*end)
        end = &(*end)->next;
    *end = it;
}

static bool are_ordered(const stream *first, const stream *second)
{
    return first == second || (first->kind == LEGACY && second->kind == BLOCKING) ||
           (first->kind == BLOCKING && second->kind == LEGACY);
}

/* Runs and frees the work, after all that must precede it. Later work is left as it is. */
static bool attempt(context *owning, work *it, bool is_awaited)
{
    for (work *earlier = owning->pending, *next; earlier != it; earlier = next) {
        next = earlier->next;
        if (are_ordered(earlier->stream, it->stream) && !attempt(owning, earlier, is_awaited))
            return false;
    }
    if ((!is_awaited && owning->queries < it->due) || !it->run(it))
        return false;
    work **link = &owning->pending;
    while (*link != it)
        link = &(*link)->next;
    *link = it->next;
    free(it);
    return true;
}

/* A stream of NULL stands for all. */
static bool attempt_all(context *owning, const stream *on, uint64_t last, bool is_awaited)
{
    for (work *it = owning->pending, *next; it && it->id <= last; it = next) {
        next = it->next;
        bool counts = !on || it->stream == on || (on->kind == LEGACY && it->stream->kind == BLOCKING);
        if (counts && !attempt(owning, it, is_awaited))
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
