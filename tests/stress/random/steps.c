/* A round: the steps of the main thread, and of the threads that it starts. */
#include "stress.h"

#include <pthread.h>

/* Which steps a thread may take: only one of those that share a communicator may call its collectives, and
 * none may use wildcards. A session makes MPI ready for threads, which would take a run without any off its
 * fast paths. */
typedef enum { MESSAGES = 2, COLLECTIVES = 4, ALL_BUT_SESSIONS = 11, EVERYTHING = 12 } freedom;

static const struct {
    const char *name;
    step_function *take;
    int weight;
} steps[] = {
    {"exchange", step_exchange, 12},
    {"shift", step_shift, 4},
    {"moves", step_moves, 10},
    {"reductions", step_reductions, 8},
    {"wildcards", step_wildcards, 4},
    {"new team", step_new_team, 6},
    {"late constructor", step_late_constructor, 1},
    {"window", step_window, 5},
    {"file", step_file, 2},
    {"buffer", step_buffer, 1},
    {"disconnect", step_disconnect, 2},
    {"session", step_session, 3},
};

typedef struct {
    uint64_t seed;
    team team;
    int steps, thread, threads;
    freedom freedom;
    bool competes;
} role;

static int draw_step(random_state *plan, freedom freedom)
{
    int total = 0, step = 0;
    for (int i = 0; i < (int)freedom; i++)
        total += steps[i].weight;
    for (int ticket = random_between(plan, 0, total - 1); ticket >= steps[step].weight; step++)
        ticket -= steps[step].weight;
    return step;
}

static void take_step(actor *actor, const role *role)
{
    int step = draw_step(&actor->plan, role->freedom);
    bool is_first = role->freedom < ALL_BUT_SESSIONS || one_in(&actor->plan, 4);
    team *team = &actor->teams[is_first ? 0 : random_between(&actor->plan, 1, TEAMS - 1)];
    note_step(role->thread, actor->step, steps[step].name);
    come_late(actor, 50);
    if (team->comm != MPI_COMM_NULL || steps[step].take == step_new_team)
        steps[step].take(actor, team);
    operations_settle(actor, one_in(&actor->whim, 2) ? 0 : random_between(&actor->whim, 0, 30));
}

static void *play(void *argument)
{
    role *role = argument;
    actor actor = {.whim = {mix(mix(role->seed, role->thread), ~world_rank)},
                   .first_tag = role->thread * TAGS};
    for (int i = 0; i < TEAMS; i++)
        actor.teams[i] = (team){.comm = MPI_COMM_NULL};
    actor.teams[0] = role->team;

    if (role->competes) {
        note_step(role->thread, 0, "competition");
        actor.plan.seed = role->seed;
        compete_for_messages(&actor, &role->team, role->thread - 1, role->threads);
    } else {
        note_step(role->thread, 0, "first teams");
        actor.plan.seed = mix(role->seed, role->thread);
        for (int i = 0; i < TEAMS && role->freedom >= ALL_BUT_SESSIONS; i++)
            step_new_team(&actor, &actor.teams[0]);
        for (actor.step = 1; actor.step <= role->steps; actor.step++) {
            actor.plan.seed = mix(mix(role->seed, role->thread), actor.step);
            take_step(&actor, role);
        }
    }

    note_step(role->thread, actor.step, "last waits");
    operations_settle(&actor, 0);
    free(actor.pending);
    for (int i = 1; i < TEAMS; i++)
        team_free(&actor.teams[i]);
    note_step(role->thread, actor.step, role->thread == 0 ? "end" : NULL);
    return NULL;
}

typedef enum { APART, TOGETHER, COMPETING } arrangement;

static void play_in_threads(const role *whole, arrangement arrangement)
{
    role roles[MOST_THREADS];
    pthread_t threads[MOST_THREADS];
    team shared = team_duplicate(&whole->team);
    for (int i = 0; i < whole->threads; i++) {
        roles[i] = *whole;
        roles[i].seed = mix(whole->seed, arrangement);
        roles[i].thread = i + 1;
        roles[i].team = arrangement == APART ? team_duplicate(&shared) : shared;
        roles[i].freedom = arrangement == APART ? EVERYTHING : i == 0 ? COLLECTIVES : MESSAGES;
        roles[i].competes = arrangement == COMPETING;
    }
    for (int i = 0; i < whole->threads; i++)
        REQUIRE_EQUAL(pthread_create(&threads[i], NULL, play, &roles[i]), 0);
    for (int i = 0; i < whole->threads; i++) {
        pthread_join(threads[i], NULL);
        if (arrangement == APART)
            team_free(&roles[i].team);
    }
    team_free(&shared);
}

void run_round(uint64_t seed, int step_count, int threads)
{
    role whole = {seed, team_of_world(), step_count, .threads = threads,
                  .freedom = threads > 0 ? EVERYTHING : ALL_BUT_SESSIONS};
    if (threads > 0)
        whole.steps = step_count / (2 * threads) + 1;
    play(&whole);
    for (arrangement each = APART; threads > 0 && each <= COMPETING; each++)
        play_in_threads(&whole, each);
}
