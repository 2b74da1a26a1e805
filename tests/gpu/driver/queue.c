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

static bool attempt_all(backlog it, bool is_awaited)
{
    for (stream *each = &it.context->legacy; each; each = each->next) {
        bool counts =
            !it.stream || each == it.stream || (it.stream->kind == LEGACY && each->kind == BLOCKING);
        if (counts && !attempt(each, it.last, is_awaited))
            return false;
    }
    return true;
}

backlog backlog_of(const stream *on)
{
    return (backlog){on->owner.context, on, new_id()};
}

backlog backlog_of_all(context *owning)
{
    return (backlog){owning, NULL, new_id()};
}

bool queue_is_done(backlog it)
{
    it.context->queries++;
    return attempt_all(it, false);
}

void queue_wait(backlog it)
{
    for (int pauses = 0; !attempt_all(it, true); pauses++) {
        if (pauses == MOST_PAUSES)
            die("a call waits for %s, which the program holds up",
                it.stream ? "a stream" : "the whole context");
        pause_unlocked();
    }
}
