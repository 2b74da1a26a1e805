/* ranks: 2 */
#include "check.h"

static MPI_Comm raised_on_comm = MPI_COMM_NULL;
static MPI_Win raised_on_window = MPI_WIN_NULL;
static int raised_code;

static void on_comm_error(MPI_Comm *comm, int *code, ...)
{
    raised_on_comm = *comm;
    raised_code = *code;
}

static void on_window_error(MPI_Win *window, int *code, ...)
{
    raised_on_window = *window;
    raised_code = *code;
}

int main(void)
{
    MPI_Errhandler handler;
    MPI_Comm comm;
    int number = 0;

    MPI_Init(NULL, NULL);
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_create_errhandler(on_comm_error, &handler);
    MPI_Comm_set_errhandler(comm, handler);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
    MPI_Errhandler_free(&handler);

    CHECK_ERROR(MPI_Send(&number, 1, MPI_DATATYPE_NULL, 0, 0, comm), MPI_ERR_TYPE);
    CHECK_EQUAL(raised_on_comm, comm);
    CHECK_EQUAL(raised_code, MPI_ERR_TYPE);

    CHECK_ERROR(MPI_Group_size(MPI_GROUP_NULL, &number), MPI_ERR_GROUP);
    CHECK_EQUAL(raised_on_comm, MPI_COMM_SELF);

    raised_on_comm = MPI_COMM_NULL;
    CHECK_ERROR(MPI_Barrier(MPI_COMM_NULL), MPI_ERR_COMM);
    CHECK_EQUAL(raised_on_comm, MPI_COMM_SELF);

    MPI_Session session;
    raised_on_comm = MPI_COMM_NULL;
    CHECK_ERROR(MPI_Session_init((MPI_Info)comm, MPI_ERRORS_RETURN, &session), MPI_ERR_INFO);
    CHECK_EQUAL(raised_on_comm, MPI_COMM_NULL);

    MPI_Win window;
    MPI_Win_create(&number, sizeof number, 1, MPI_INFO_NULL, comm, &window);
    MPI_Win_create_errhandler(on_window_error, &handler);
    MPI_Win_set_errhandler(window, handler);
    MPI_Errhandler_free(&handler);
    CHECK_ERROR(MPI_Put(&number, 1, MPI_INT, 2, 0, 1, MPI_INT, window), MPI_ERR_RANK);
    CHECK_EQUAL(raised_on_window, window);
    CHECK_EQUAL(raised_code, MPI_ERR_RANK);

    MPI_Win_free(&window);
    MPI_Comm_free(&comm);
    MPI_Finalize();
}
