/* ranks: 1 2 */
/* Accesses out of range or outside an epoch, and other misuse, give their class and change nothing. */
#include "windows.h"

enum { INTS = 5000, BYTES = INTS * sizeof(int) };

static int data[INTS + 1] = {1, 2, 3};

static void check_untouched(window *w)
{
    MPI_Barrier(MPI_COMM_WORLD);
    for (int i = 0; i < INTS; i++)
        CHECK_EQUAL(((int *)w->memory)[i], 0);
}

static int put_one(window *w, int rank)
{
    return MPI_Put(data, 1, MPI_INT, rank, at(w, rank, 0), 1, MPI_INT, w->win);
}

static void outside_epochs(window *w)
{
    MPI_Win win = w->win;
    MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
    int seen;
    CHECK_ERROR(put_one(w, w->next), MPI_ERR_RMA_SYNC);
    CHECK_ERROR(MPI_Win_unlock(0, win), MPI_ERR_RMA_SYNC);
    CHECK_ERROR(MPI_Win_unlock_all(win), MPI_ERR_RMA_SYNC);
    CHECK_ERROR(MPI_Win_flush(0, win), MPI_ERR_RMA_SYNC);
    CHECK_ERROR(MPI_Win_flush_all(win), MPI_ERR_RMA_SYNC);
    CHECK_ERROR(MPI_Win_complete(win), MPI_ERR_RMA_SYNC);
    CHECK_ERROR(MPI_Win_wait(win), MPI_ERR_RMA_SYNC);
    CHECK_ERROR(MPI_Win_lock(-7, 0, 0, win), MPI_ERR_LOCKTYPE);
    CHECK_ERROR(MPI_Win_lock(MPI_LOCK_SHARED, w->size, 0, win), MPI_ERR_RANK);
    CHECK_ERROR(MPI_Win_fence(-1, win), MPI_ERR_ASSERT);

    MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, win);
    MPI_Fetch_and_op(NULL, &seen, MPI_INT, 0, at(w, 0, 0), MPI_NO_OP, win);
    CHECK_ERROR(MPI_Fetch_and_op(data, &seen, MPI_INT, w->size, 0, MPI_SUM, win), MPI_ERR_RANK);
    CHECK_ERROR(MPI_Fetch_and_op(data, NULL, MPI_INT, 0, at(w, 0, 0), MPI_SUM, win), MPI_ERR_BUFFER);
    CHECK_ERROR(MPI_Fetch_and_op(data, &seen, MPI_DATATYPE_NULL, 0, at(w, 0, 0), MPI_SUM, win), MPI_ERR_TYPE);
    CHECK_ERROR(MPI_Win_flush(w->size, win), MPI_ERR_RANK);
    if (w->size > 1)
        CHECK_ERROR(put_one(w, 1), MPI_ERR_RMA_SYNC);
    CHECK_ERROR(MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, win), MPI_ERR_RMA_SYNC);
    CHECK_ERROR(MPI_Win_lock_all(0, win), MPI_ERR_RMA_SYNC);
    CHECK_ERROR(MPI_Win_fence(0, win), MPI_ERR_RMA_SYNC);
    CHECK_ERROR(MPI_Win_start(MPI_GROUP_EMPTY, 0, win), MPI_ERR_RMA_SYNC);
    CHECK_ERROR(MPI_Win_free(&win), MPI_ERR_RMA_SYNC);
    MPI_Win_unlock(0, win);
    CHECK_ERROR(MPI_Fetch_and_op(data, &seen, MPI_INT, 0, at(w, 0, 0), MPI_SUM, win), MPI_ERR_RMA_SYNC);

    MPI_Win_fence(0, win);
    MPI_Get(&seen, 1, MPI_INT, 0, at(w, 0, 0), 1, MPI_INT, win);
    CHECK_ERROR(MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, win), MPI_ERR_RMA_SYNC);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
    CHECK_ERROR(put_one(w, w->next), MPI_ERR_RMA_SYNC);
    check_untouched(w);
}

/* Another process's dynamic window refuses an access when it arrives, and the next flush says so. */
static void check_refused(window *w, int code)
{
    bool later = w->flavor == MPI_WIN_FLAVOR_DYNAMIC && w->next != w->rank;
    CHECK_ERROR(code, later ? MPI_SUCCESS : MPI_ERR_RMA_RANGE);
    CHECK_ERROR(MPI_Win_flush(w->next, w->win), later ? MPI_ERR_RMA_RANGE : MPI_SUCCESS);
}

static void out_of_range(window *w)
{
    MPI_Win win = w->win;
    MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
    int to = w->next, seen = -1;
    MPI_Aint start = at(w, to, 0), end = at(w, to, BYTES);
    MPI_Datatype backwards;
    MPI_Type_vector(2, 1, -1, MPI_INT, &backwards);
    MPI_Type_commit(&backwards);

    MPI_Win_lock_all(0, win);
    check_refused(w, MPI_Put(data, 1, MPI_INT, to, end - 3, 1, MPI_INT, win));
    check_refused(w, MPI_Put(data, INTS + 1, MPI_INT, to, start, INTS + 1, MPI_INT, win));
    check_refused(w, MPI_Put(data, 2, MPI_INT, to, start, 1, backwards, win));
    check_refused(w, MPI_Get(&seen, 1, MPI_INT, to, end, 1, MPI_INT, win));
    check_refused(w, MPI_Accumulate(data, INTS + 1, MPI_INT, to, start, INTS + 1, MPI_INT, MPI_SUM, win));
    check_refused(w, MPI_Fetch_and_op(data, &seen, MPI_INT, to, end, MPI_SUM, win));
    check_refused(w, MPI_Compare_and_swap(data, data, &seen, MPI_INT, to, end, win));
    CHECK_ERROR(MPI_Put(data, 1, MPI_INT, to, INTPTR_MAX, 1, MPI_INT, win), MPI_ERR_RMA_RANGE);
    if (w->flavor != MPI_WIN_FLAVOR_DYNAMIC)
        CHECK_ERROR(MPI_Put(data, 1, MPI_INT, to, -1, 1, MPI_INT, win), MPI_ERR_DISP);
    MPI_Request request;
    int code = MPI_Rget(&seen, 1, MPI_INT, to, end, 1, MPI_INT, win, &request);
    CHECK_ERROR(code ? code : MPI_Wait(&request, MPI_STATUS_IGNORE), MPI_ERR_RMA_RANGE);
    CHECK_EQUAL(seen, -1);

    CHECK_ERROR(MPI_Put(data, 2, MPI_INT, to, start, 1, MPI_INT, win), MPI_ERR_TRUNCATE);
    CHECK_ERROR(MPI_Get(&seen, 1, MPI_INT, to, start, 2, MPI_INT, win), MPI_ERR_TRUNCATE);
    CHECK_ERROR(MPI_Accumulate(data, 1, MPI_INT, to, start, 1, MPI_FLOAT, MPI_SUM, win), MPI_ERR_TYPE);
    CHECK_ERROR(MPI_Accumulate(data, 1, MPI_FLOAT, to, start, 1, MPI_FLOAT, MPI_BXOR, win), MPI_ERR_OP);
    CHECK_ERROR(MPI_Accumulate(data, 0, MPI_BYTE, to, start, 0, MPI_BYTE, MPI_SUM, win), MPI_SUCCESS);
    CHECK_ERROR(MPI_Accumulate(data, 1, MPI_INT, to, start, 1, MPI_INT, MPI_NO_OP, win), MPI_ERR_OP);
    CHECK_ERROR(MPI_Fetch_and_op(data, data + 2, backwards, to, start, MPI_SUM, win), MPI_ERR_TYPE);
    CHECK_ERROR(MPI_Compare_and_swap(data, data, &seen, MPI_FLOAT, to, start, win), MPI_ERR_TYPE);
    CHECK_ERROR(MPI_Win_unlock_all(win), MPI_SUCCESS);
    MPI_Type_free(&backwards);
    check_untouched(w);
}

/* One rank's mistake fails the call on every rank. */
static void bad_creations(void)
{
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Win win;
    void *base;
    CHECK_ERROR(MPI_Win_create(data, rank ? 4 : -1, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win), MPI_ERR_SIZE);
    CHECK_ERROR(MPI_Win_create(data, 4, rank, MPI_INFO_NULL, MPI_COMM_WORLD, &win), MPI_ERR_DISP);
    CHECK_ERROR(MPI_Win_allocate((MPI_Aint)1 << 50, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win),
                MPI_ERR_NO_MEM);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    on_each_flavor(BYTES, outside_epochs);
    on_each_flavor(BYTES, out_of_range);
    bad_creations();
    MPI_Finalize();
}
