/* The calls that end a buffer, a communicator, a session or the world, with work still under way. */
#include "stress.h"

#include <fcntl.h>

static void flush_and_detach(actor *actor, MPI_Comm comm)
{
    MPI_Request request;
    int way = random_between(&actor->whim, 0, 2);
    if (way == 0)
        MPI_Comm_flush_buffer(comm);
    if (way == 1) {
        MPI_Comm_iflush_buffer(comm, &request);
        await(actor, &request, MPI_STATUS_IGNORE);
    }
    MPI_Comm_detach_buffer(comm, &(void *){0}, &(int){0});
}

void step_buffer(actor *actor, team *parent)
{
    team team = team_duplicate(parent);
    leftovers *messages = leftovers_start(actor, &team, (holder){.kind = COMMUNICATOR}, false);
    flush_and_detach(actor, team.comm);
    leftovers_check(messages);
    team_free(&team);
}

void step_disconnect(actor *actor, team *parent)
{
    team team = team_duplicate(parent);
    leftovers *messages = leftovers_start(actor, &team, (holder){.kind = COMMUNICATOR}, true);
    MPI_Comm_disconnect(&team.comm);
    leftovers_check(messages);
}

typedef struct {
    MPI_Session handle;
    team team;
} session;

static session session_open(actor *actor, const team *members)
{
    session made = {.team = *members};
    MPI_Group world, group;
    char tag[64];
    snprintf(tag, sizeof tag, "%llx", (unsigned long long)random_next(&actor->plan));
    come_late(actor, 4);
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &made.handle);
    MPI_Group_from_session_pset(made.handle, "mpi://WORLD", &world);
    MPI_Group_incl(world, members->size, members->members, &group);
    MPI_Comm_create_from_group(group, tag, MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &made.team.comm);
    MPI_Group_free(&group);
    MPI_Group_free(&world);
    return made;
}

static void session_work(actor *actor, session *session)
{
    static step_function *const steps[] = {step_exchange, step_moves, step_reductions, step_window,
                                           step_file};
    MPI_Session_attach_buffer(session->handle, MPI_BUFFER_AUTOMATIC, 0);
    uint64_t next_plan = random_next(&actor->plan); /* a step may draw more on some ranks */
    PICK(&actor->plan, steps)(actor, &session->team);
    actor->plan.seed = next_plan;
    operations_settle(actor, 0);
    MPI_Session_detach_buffer(session->handle, &(void *){0}, &(int){0});
}

/* Handles that are never freed would grow in a long run, so only its end leaves such. */
static void session_end(actor *actor, session *session, bool leaves_handles)
{
    team *team = &session->team;
    window *window = leaves_handles && one_in(&actor->plan, 2) ? window_open(actor, team) : NULL;
    holder holder = {one_in(&actor->whim, 2) ? SESSION : COMMUNICATOR, session->handle};
    leftovers *messages = leftovers_start(actor, team, holder, true);
    if (window)
        window_abandon(actor, window);
    if (!leaves_handles || one_in(&actor->plan, 2))
        (!window && one_in(&actor->plan, 2) ? MPI_Comm_disconnect : MPI_Comm_free)(&team->comm);
    MPI_Session_finalize(&session->handle);
    leftovers_check(messages);
    if (window)
        window_check_abandoned(actor, window);
}

void step_session(actor *actor, team *team)
{
    if (team->is_inter)
        return;
    session session = session_open(actor, team);
    session_work(actor, &session);
    session_end(actor, &session, false);
}

/* Each rank leaves a file just before MPI_Finalize, and the rank before it removes that afterwards. */
static void finalize(actor *actor, const team *world)
{
    char own[128], next[128];
    snprintf(own, sizeof own, "%s-end-%d", file_prefix, world->rank);
    snprintf(next, sizeof next, "%s-end-%d", file_prefix, (world->rank + 1) % world->size);
    window *window = one_in(&actor->plan, 2) ? window_open(actor, world) : NULL;
    team team = one_in(&actor->plan, 2) ? team_duplicate(world) : *world;
    holder holder = {.kind = one_in(&actor->whim, 2) ? PROCESS : COMMUNICATOR};
    leftovers *messages = leftovers_start(actor, &team, holder, true);
    if (window)
        window_abandon(actor, window);
    come_late(actor, 2);
    REQUIRE_EQUAL(close(creat(own, 0600)), 0);
    MPI_Finalize();
    if (unlink(next) != 0)
        fail("MPI_Finalize has returned before the next rank has called it");
    leftovers_check(messages);
    if (window)
        window_check_abandoned(actor, window);
}

void run_ending(uint64_t seed)
{
    actor actor = {.plan = {seed}, .whim = {mix(seed, ~world_rank)}};
    team world = team_of_world();
    while (one_in(&actor.plan, 2)) {
        note_step(0, ++actor.step, "a session before the end");
        session early = session_open(&actor, &world);
        session_work(&actor, &early);
        session_end(&actor, &early, true);
    }

    note_step(0, ++actor.step, "MPI_Finalize");
    bool session_is_last = one_in(&actor.plan, 3);
    session last = session_is_last ? session_open(&actor, &world) : (session){0};
    finalize(&actor, &world);
    if (session_is_last) {
        note_step(0, ++actor.step, "a session after MPI_Finalize");
        session_work(&actor, &last);
        session_end(&actor, &last, true);
    }
    free(actor.pending);
}
