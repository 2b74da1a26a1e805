/* Runs collectives of any kind, in their three forms. */
#include "stress.h"

enum { LONGEST_SERIES = 40 };

collective collective_draw(actor *actor, team *team)
{
    static const form forms[] = {BLOCKING, BLOCKING, BLOCKING, NONBLOCKING, NONBLOCKING, PERSISTENT};
    collective it = {actor, team, operation_new(actor, NULL), .form = PICK(&actor->plan, forms)};
    bool is_here = random_between(&actor->plan, 0, 1) == team->side;
    it.root = random_between(&actor->plan, 0, (is_here ? team->size : team->peer_count) - 1);
    it.root_rank = (is_here ? team->members : team->peers)[it.root];
    if (team->is_inter && is_here)
        it.root = it.root_rank == world_rank ? MPI_ROOT : MPI_PROC_NULL;
    return it;
}

static void start(collective *it)
{
    actor *actor = it->actor;
    it->call(it);
    if (it->form != PERSISTENT)
        return;
    MPI_Start(&it->operation->request);
    while (one_in(&actor->plan, 2)) {
        await(actor, &it->operation->request, MPI_STATUS_IGNORE);
        operation_check(it->operation, NULL);
        it->load(it, random_next(&actor->plan));
        MPI_Start(&it->operation->request);
    }
}

void run_series(actor *actor, team *team, preparation *prepare)
{
    collective *series[LONGEST_SERIES];
    bool is_long = one_in(&actor->plan, 4), all_block = one_in(&actor->plan, 3);
    int count = random_between(&actor->plan, 1, is_long ? LONGEST_SERIES : 3);
    int most_size = !is_long ? largest_size : one_in(&actor->plan, 2) ? 32 : 4 << 10;
    for (int i = 0; i < count; i++) {
        series[i] = prepare(actor, team, most_size);
        series[i]->load(series[i], random_next(&actor->plan));
        if (all_block)
            series[i]->form = BLOCKING;
    }
    for (int i = 0; i < count; i++)
        start(series[i]);
    for (int i = 0; i < count; i++) {
        operation_leave(actor, series[i]->operation);
        free(series[i]);
    }
}
