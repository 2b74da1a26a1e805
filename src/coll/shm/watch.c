#include "coll/shm/watch.h"

#include <sched.h>

#include "base/threaded.h"
#include "topology/cpus.h"

/* Cores are hints, so all accesses to them are relaxed. */
static int core_of(const dn_team *team, int member)
{
    return atomic_load_explicit(&team->cores[team->members[member].place], memory_order_relaxed);
}

static int members_on(const dn_team *team, int core)
{
    int count = 0;
    for (int member = 0; member < team->size; member++)
        count += core_of(team, member) == core;
    return count;
}

/* The thread may run wherever it could before. */
static void move_to(int core)
{
    dn_cpus allowed, only = {0};
    dn_cpus_of_process(0, &allowed);
    if (core < 0 || !dn_cpus_have(&allowed, core))
        return;
    dn_cpus_add(&only, core);
    if (dn_cpus_bind(&only))
        dn_cpus_bind(&allowed);
}

/* Ranks in lockstep go at the pace of the most crowded core, and Linux leaves threads that keep yielding
 * where they woke up: an allreduce of 8 ranks on 2 cores takes 4.8 microseconds with 4 on each, and 8 with 6
 * on one. So the last member on that core moves, but never to a core without members, which may be another
 * program's. */
static DN_COLD void even_out(const dn_team *team)
{
    int crowded = 0, most = 0, sparse = 0, fewest = team->size;
    for (int member = 0; member < team->size; member++) {
        int count = members_on(team, core_of(team, member));
        if (count >= most) {
            crowded = member;
            most = count;
        }
        if (count < fewest) {
            sparse = member;
            fewest = count;
        }
    }
    if (crowded == team->rank && most > fewest + 1)
        move_to(core_of(team, sparse));
}

DN_NOINLINE void dn_stream_note_core(const dn_stream *stream)
{
    enum { ROUNDS_BETWEEN_MOVES = 128 }; /* counting is then a small part of their time, at any width */
    const dn_team *team = stream->team;
    if (!team->has_segments || dn_is_helper)
        return;
    bool is_in_lockstep = team->size == dn_local_count &&
                          (stream->round - stream->settled) % DN_REALIGNMENT <= 1 &&
                          stream->settled_by == team->others;
    if (stream->round % ROUNDS_BETWEEN_MOVES == 0 && is_in_lockstep)
        even_out(team);
    int16_t core = (int16_t)sched_getcpu();
    if (core_of(team, team->rank) != core)
        atomic_store_explicit(&team->cores[team->members[team->rank].place], core, memory_order_relaxed);
}

/* A rank that yields gets its core back only after all the others there have had a turn. That is a waste if
 * they all wait for the same post: the last of them to arrive had better stay, and be the first to go on. */
DN_NOINLINE int dn_looks_worth_core(const dn_stream *stream, int member, bool all_wait)
{
    const dn_team *team = stream->team;
    int core = sched_getcpu();
    if (!team->has_segments || core_of(team, member) == core)
        return 0;
    /* The first member has just left a barrier ahead of this rank, and so has a core. IMB's small broadcast
     * on 8 ranks and 2 cores then takes 0.1 microseconds, where one turn of a core takes 5. */
    if (!all_wait)
        return member == 0 && stream->settled + 1 == stream->round ? DN_EAGER_LOOKS : 0;
    if (team->size < dn_local_count)
        return 0;
    dn_members_each (other, team->others)
        if (core_of(team, other) == core &&
            !dn_flag_is_current(dn_slot_flag(stream, stream->round, other), stream))
            return 0;
    return DN_EAGER_LOOKS * team->size; /* longer than a turn of the other cores */
}
