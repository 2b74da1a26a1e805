/* Prints what MPI says of its kinds of memory. The argument is what a session asks for. */
#include "check.h"

#include <mpi-ext.h>

static void print_and_free(const char *object, MPI_Info info)
{
    char value[MPI_MAX_INFO_VAL] = "";
    int length = sizeof value, found;
    MPI_Info_get_string(info, "mpi_memory_alloc_kinds", &length, value, &found);
    printf("%s=%s\n", object, value);
    MPI_Info_free(&info);
}

int main(int argc, char **argv)
{
    CHECK_EQUAL(argc, 2);
    MPI_Info info;
    MPI_Init(NULL, NULL);
    printf("query=%d\n", MPIX_Query_cuda_support());
    MPI_Comm_get_info(MPI_COMM_WORLD, &info);
    print_and_free("world", info);

    MPI_Info_dup(MPI_INFO_ENV, &info);
    print_and_free("environment", info);

    MPI_Win win;
    MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_get_info(win, &info);
    print_and_free("window", info);
    MPI_Win_free(&win);

    MPI_Session session;
    MPI_Info_create(&info);
    MPI_Info_set(info, "mpi_memory_alloc_kinds", argv[1]);
    MPI_Session_init(info, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Info_free(&info);
    MPI_Session_get_info(session, &info);
    print_and_free("session", info);
    MPI_Session_finalize(&session);
    return MPI_Finalize();
}
