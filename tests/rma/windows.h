/* Windows of every flavour behind one interface, so that each test runs on all that its ranks can make. */
#pragma once

#include "machines.h"

static const int flavors[] = {MPI_WIN_FLAVOR_CREATE, MPI_WIN_FLAVOR_ALLOCATE, MPI_WIN_FLAVOR_DYNAMIC,
                              MPI_WIN_FLAVOR_SHARED};

static inline int flavor_count(void)
{
    return world_spans_machines() ? 3 : 4;
}

typedef struct {
    MPI_Win win;
    int flavor, rank, size;
    int next, previous; /* the neighbours in a ring */
    void *memory;       /* this rank's, zeroed at first */
    MPI_Aint *starts;   /* the displacement of each rank's first byte */
} window;

static inline window window_open_on(MPI_Comm comm, int flavor, MPI_Aint bytes)
{
    window w = {.flavor = flavor};
    MPI_Comm_rank(comm, &w.rank);
    MPI_Comm_size(comm, &w.size);
    w.next = (w.rank + 1) % w.size;
    w.previous = (w.rank + w.size - 1) % w.size;

    MPI_Aint start = 0;
    if (flavor == MPI_WIN_FLAVOR_ALLOCATE) {
        MPI_Win_allocate(bytes, 1, MPI_INFO_NULL, comm, &w.memory, &w.win);
    } else if (flavor == MPI_WIN_FLAVOR_SHARED) {
        MPI_Win_allocate_shared(bytes, 1, MPI_INFO_NULL, comm, &w.memory, &w.win);
    } else if (flavor == MPI_WIN_FLAVOR_CREATE) {
        w.memory = malloc((size_t)bytes + 1);
        MPI_Win_create(w.memory, bytes, 1, MPI_INFO_NULL, comm, &w.win);
    } else {
        w.memory = malloc((size_t)bytes + 1);
        MPI_Win_create_dynamic(MPI_INFO_NULL, comm, &w.win);
        MPI_Win_attach(w.win, w.memory, bytes);
        MPI_Get_address(w.memory, &start);
    }
    if (bytes > 0)
        memset(w.memory, 0, (size_t)bytes);
    w.starts = calloc((size_t)w.size, sizeof *w.starts);
    MPI_Allgather(&start, 1, MPI_AINT, w.starts, 1, MPI_AINT, comm);
    return w;
}

static inline window window_open(int flavor, MPI_Aint bytes)
{
    return window_open_on(MPI_COMM_WORLD, flavor, bytes);
}

/* Frees what is the test's own. */
static inline void window_forget(window *w)
{
    if (w->flavor == MPI_WIN_FLAVOR_CREATE || w->flavor == MPI_WIN_FLAVOR_DYNAMIC)
        free(w->memory);
    free(w->starts);
}

static inline void window_close(window *w)
{
    MPI_Win_free(&w->win);
    CHECK(w->win == MPI_WIN_NULL);
    window_forget(w);
}

static inline MPI_Aint at(const window *w, int rank, size_t offset)
{
    return w->starts[rank] + (MPI_Aint)offset;
}

static inline void on_each_flavor(MPI_Aint bytes, void (*test)(window *))
{
    for (int i = 0; i < flavor_count(); i++) {
        window w = window_open(flavors[i], bytes);
        test(&w);
        window_close(&w);
    }
}

static inline MPI_Group group_of_one(const window *w, int rank)
{
    MPI_Group all, one;
    MPI_Win_get_group(w->win, &all);
    MPI_Group_incl(all, 1, &rank, &one);
    MPI_Group_free(&all);
    return one;
}
