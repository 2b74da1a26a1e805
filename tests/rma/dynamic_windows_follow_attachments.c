/* ranks: 1 2 3 */
/* An access may span attached regions and skip what lies between them, until one is detached. */
#include "windows.h"

int main(void)
{
    MPI_Init(NULL, NULL);
    window w = window_open(MPI_WIN_FLAVOR_DYNAMIC, 0);
    MPI_Win_set_errhandler(w.win, MPI_ERRORS_RETURN);
    static int cells[8];
    CHECK_ERROR(MPI_Win_attach(w.win, &cells[4], 2 * sizeof(int)), MPI_SUCCESS);
    CHECK_ERROR(MPI_Win_attach(w.win, &cells[0], sizeof(int)), MPI_SUCCESS);
    CHECK_ERROR(MPI_Win_attach(w.win, &cells[1], sizeof(int)), MPI_SUCCESS);
    CHECK_ERROR(MPI_Win_attach(w.win, &cells[5], sizeof(int)), MPI_ERR_RMA_ATTACH);
    CHECK_ERROR(MPI_Win_attach(w.win, &cells[3], 2 * sizeof(int)), MPI_ERR_RMA_ATTACH);
    CHECK_ERROR(MPI_Win_attach(w.win, &cells[7], -1), MPI_ERR_SIZE);
    CHECK_ERROR(MPI_Win_detach(w.win, &cells[5]), MPI_ERR_RMA_ATTACH);

    /* Empty regions may share an address with others, and are detached after the one that is not empty. */
    CHECK_ERROR(MPI_Win_attach(w.win, &cells[4], 0), MPI_SUCCESS);
    CHECK_ERROR(MPI_Win_attach(w.win, &cells[4], 0), MPI_SUCCESS);
    CHECK_ERROR(MPI_Win_attach(w.win, &cells[5], 0), MPI_ERR_RMA_ATTACH);
    for (int i = 0; i < 4; i++)
        CHECK_ERROR(MPI_Win_detach(w.win, &cells[4]), i < 3 ? MPI_SUCCESS : MPI_ERR_RMA_ATTACH);
    CHECK_ERROR(MPI_Win_attach(w.win, &cells[4], 0), MPI_SUCCESS);
    CHECK_ERROR(MPI_Win_attach(w.win, &cells[4], 2 * sizeof(int)), MPI_SUCCESS);

    MPI_Aint start;
    MPI_Get_address(cells, &start);
    MPI_Allgather(&start, 1, MPI_AINT, w.starts, 1, MPI_AINT, MPI_COMM_WORLD);
    MPI_Datatype both;
    MPI_Type_vector(2, 2, 4, MPI_INT, &both);
    MPI_Type_commit(&both);

    MPI_Win_fence(0, w.win);
    CHECK_ERROR(MPI_Put((int[]){1, 2, 3, 4}, 4, MPI_INT, w.next, at(&w, w.next, 0), 1, both, w.win),
                MPI_SUCCESS);
    CHECK_ERROR(MPI_Win_fence(0, w.win), MPI_SUCCESS);
    CHECK_ERROR(MPI_Win_detach(w.win, &cells[1]), MPI_SUCCESS);
    MPI_Win_fence(0, w.win);
    int code = MPI_Put((int[]){5, 6, 7, 8}, 4, MPI_INT, w.next, at(&w, w.next, 0), 1, both, w.win);
    int later = MPI_Win_fence(0, w.win);
    CHECK_ERROR(code ? code : later, MPI_ERR_RMA_RANGE);
    CHECK(memcmp(cells, (int[]){1, 2, 0, 0, 3, 4, 0, 0}, sizeof cells) == 0);
    MPI_Type_free(&both);
    window_close(&w);

    w = window_open(MPI_WIN_FLAVOR_CREATE, 8);
    MPI_Win_set_errhandler(w.win, MPI_ERRORS_RETURN);
    CHECK_ERROR(MPI_Win_attach(w.win, cells, sizeof cells), MPI_ERR_RMA_FLAVOR);
    window_close(&w);
    MPI_Finalize();
}
