/* ranks: 1 4 */
/* machines: 2+3 */
/* Windows come and go on overlapping communicators, so that the memory of freed ones is used again. Each must
 * start zeroed and unlocked, and share its memory with no other. */
#include "windows.h"

enum { COMMS = 3, LIVE = 6, STEPS = 150 };

typedef struct {
    MPI_Win win;
    MPI_Aint bytes;
    unsigned char *memory, mark;
} marked_window;

static void check_all_are(const marked_window *w, int expected)
{
    for (MPI_Aint i = 0; i < w->bytes; i++)
        CHECK_EQUAL(w->memory[i], expected);
}

/* Leaves traces in the lock words too: a writer, and an atomic zone. */
static void make(marked_window *w, MPI_Comm comm)
{
    int rank;
    MPI_Comm_rank(comm, &rank);
    MPI_Win_allocate(w->bytes, 1, MPI_INFO_NULL, comm, &w->memory, &w->win);
    MPI_Win_set_errhandler(w->win, MPI_ERRORS_RETURN);
    check_all_are(w, 0);
    unsigned char before;
    CHECK_ERROR(MPI_Win_lock(MPI_LOCK_EXCLUSIVE, rank, 0, w->win), MPI_SUCCESS);
    CHECK_ERROR(MPI_Fetch_and_op(&w->mark, &before, MPI_BYTE, rank, w->bytes, MPI_BOR, w->win),
                MPI_ERR_RMA_RANGE);
    CHECK_ERROR(MPI_Fetch_and_op(&w->mark, &before, MPI_BYTE, rank, w->bytes - 1, MPI_BOR, w->win),
                MPI_SUCCESS);
    CHECK_ERROR(MPI_Win_unlock(rank, w->win), MPI_SUCCESS);
    memset(w->memory, w->mark, (size_t)w->bytes);
}

static void check_and_free(marked_window *w)
{
    if (!w->memory)
        return;
    check_all_are(w, w->mark);
    CHECK_ERROR(MPI_Win_free(&w->win), MPI_SUCCESS);
}

int main(void)
{
    int rank;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm comms[COMMS] = {MPI_COMM_WORLD};
    MPI_Comm_split(MPI_COMM_WORLD, rank / 2, rank, &comms[1]);
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, -rank, &comms[2]);

    marked_window live[LIVE] = {0};
    random_state random = {1};
    for (int step = 1; step <= STEPS; step++) {
        marked_window *w = &live[random_next(&random) % LIVE];
        check_and_free(w);
        MPI_Aint unevenness = step % 2 ? 100 * rank : 0;
        *w = (marked_window){.bytes = 1 + (MPI_Aint)(random_next(&random) % 6000) + unevenness,
                             .mark = (unsigned char)step};
        make(w, comms[random_next(&random) % COMMS]);
    }
    for (int i = 0; i < LIVE; i++)
        check_and_free(&live[i]);
    MPI_Comm_free(&comms[1]);
    MPI_Comm_free(&comms[2]);
    MPI_Finalize();
}
