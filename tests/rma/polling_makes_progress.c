/* ranks: 2 7 */
/* A token goes round a ring of ranks that each do nothing but poll their own window. */
#include "windows.h"

typedef enum { BY_SYNC, BY_FLUSH, BY_REQUEST, BY_SHARED_LOCK, BY_EXCLUSIVE_LOCK, WAYS } way;

static int look(window *w, way how)
{
    int token;
    MPI_Aint place = at(w, w->rank, 0);
    if (how == BY_SYNC) {
        MPI_Win_sync(w->win);
        return __atomic_load_n((int *)w->memory, __ATOMIC_RELAXED);
    }
    if (how == BY_FLUSH) {
        MPI_Fetch_and_op(NULL, &token, MPI_INT, w->rank, place, MPI_NO_OP, w->win);
        MPI_Win_flush(w->rank, w->win);
    } else if (how == BY_REQUEST) {
        MPI_Request request;
        MPI_Rget_accumulate(NULL, 0, MPI_INT, &token, 1, MPI_INT, w->rank, place, 1, MPI_INT, MPI_NO_OP,
                            w->win, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    } else {
        MPI_Win_lock(how == BY_SHARED_LOCK ? MPI_LOCK_SHARED : MPI_LOCK_EXCLUSIVE, w->rank, 0, w->win);
        token = *(int *)w->memory;
        MPI_Win_unlock(w->rank, w->win);
    }
    return token;
}

static void pass(window *w, way how, int token)
{
    if (how >= BY_SHARED_LOCK)
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, w->next, 0, w->win);
    MPI_Accumulate(&token, 1, MPI_INT, w->next, at(w, w->next, 0), 1, MPI_INT, MPI_REPLACE, w->win);
    if (how >= BY_SHARED_LOCK)
        MPI_Win_unlock(w->next, w->win);
    else
        MPI_Win_flush(w->next, w->win);
}

static void ring(window *w)
{
    for (way how = 0; how < WAYS; how++) {
        int token = (int)how + 1;
        if (how < BY_SHARED_LOCK)
            MPI_Win_lock_all(0, w->win);
        if (w->rank == 0)
            pass(w, how, token);
        while (look(w, how) != token)
            continue;
        if (w->rank != 0)
            pass(w, how, token);
        if (how < BY_SHARED_LOCK)
            MPI_Win_unlock_all(w->win);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    CHECK_EQUAL(*(int *)w->memory, WAYS);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    on_each_flavor(sizeof(int), ring);
    MPI_Finalize();
}
