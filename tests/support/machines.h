/* Which ranks a test was started on one machine with, known without asking MPI. TEST_MACHINES has the layout,
 * such as a1+b2+a1. Without it all share a machine, unless DUNLIN_TRANSPORT=fabric makes each its own. */
#pragma once

#include "check.h"

static inline int machine_in_layout(const char *layout, int rank)
{
    for (int part = 0;; part++) {
        int machine = *layout >= 'a' ? *layout++ : part;
        char *end;
        rank -= (int)strtol(layout, &end, 10);
        if (rank < 0 || !*end)
            return machine;
        layout = end + 1;
    }
}

static inline bool share_a_machine(int first, int second)
{
    const char *layout = getenv("TEST_MACHINES"), *transport = getenv("DUNLIN_TRANSPORT");
    if (transport && strcmp(transport, "fabric") == 0)
        return first == second;
    return !layout || machine_in_layout(layout, first) == machine_in_layout(layout, second);
}

static inline bool world_spans_machines(void)
{
    int size;
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int rank = 1; rank < size; rank++)
        if (!share_a_machine(0, rank))
            return true;
    return false;
}
