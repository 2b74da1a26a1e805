#include "coll/shm/watch.h"

#include <sched.h>

/* Cores are hints, so all accesses to them are relaxed. */
static int core_of(const dn_team *team, int member)
{
    return atomic_load_explicit(&team->cores[team->members[member].place], memory_order_relaxed);
}

DN_NOINLINE void dn_team_note_core(const dn_team *team)
{
    int16_t core = (int16_t)sched_getcpu();
    if (team->has_segments && core_of(team, team->rank) != core)
        atomic_store_explicit(&team->cores[team->members[team->rank].place], core, memory_order_relaxed);
}

/* A rank that yields gets its core back only after all the others there have had a turn. That is a waste if
 * they all wait for the same post: the last of them to arrive had better stay, and be the first to go on. */
DN_NOINLINE int dn_looks_worth_core(const dn_stream *stream, int member, bool all_wait)
{
    /* Enough for a root that left a barrier just before: IMB's small broadcast on 8 ranks and 2 cores takes
     * 0.1 microseconds, where one turn of a core takes 5. */
    enum { BRIEF_LOOKS = 48 };
    const dn_team *team = stream->team;
    int core = sched_getcpu();
    if (!team->has_segments || core_of(team, member) == core)
        return 0;
    if (!all_wait)
        return stream->settled + 1 == stream->round ? BRIEF_LOOKS : 0;
    if (team->size < dn_local_count)
        return 0;
    dn_members_each (other, team->others)
        if (core_of(team, other) == core &&
            !dn_flag_is_current(dn_slot_flag(stream, stream->round, other), stream))
            return 0;
    return DN_EAGER_LOOKS * team->size; /* longer than a turn of the other cores */
}
