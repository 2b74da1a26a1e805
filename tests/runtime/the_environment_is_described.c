/* ranks: 1 2 */
#include "check.h"

static void check_state(bool initialized, bool finalized)
{
    int flag, version, subversion;
    MPI_Initialized(&flag);
    CHECK_EQUAL(flag, initialized);
    MPI_Finalized(&flag);
    CHECK_EQUAL(flag, finalized);
    MPI_Get_version(&version, &subversion);
    CHECK(version == 5 && subversion == 0);

    char text[MPI_MAX_LIBRARY_VERSION_STRING];
    int length;
    MPI_Get_library_version(text, &length);
    CHECK(strncmp(text, "Dunlin", 6) == 0 && length == (int)strlen(text));
}

static void memory(void)
{
    MPI_Info info;
    void *block;
    MPI_Info_create(&info);
    MPI_Info_set(info, "mpi_minimum_memory_alignment", "8192");
    MPI_Alloc_mem(100, info, &block);
    CHECK_EQUAL((uintptr_t)block % 8192, 0);
    memset(block, 1, 100);
    MPI_Free_mem(block);
    MPI_Info_set(info, "mpi_minimum_memory_alignment", "24");
    CHECK_ERROR(MPI_Alloc_mem(100, info, &block), MPI_ERR_INFO_VALUE);
    CHECK_ERROR(MPI_Alloc_mem(-1, MPI_INFO_NULL, &block), MPI_ERR_ARG);
    MPI_Info_free(&info);
}

int main(void)
{
    setenv("DUNLIN_INITIAL_ERRHANDLER", "mpi_errors_return", 1);
    check_state(false, false);
    int number;
    CHECK_ERROR(MPI_Comm_rank(MPI_COMM_WORLD, &number), MPI_ERR_OTHER);
    CHECK_ERROR(MPI_Finalize(), MPI_ERR_OTHER);

    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &number);
    CHECK_EQUAL(number, MPI_THREAD_FUNNELED);
    CHECK_ERROR(MPI_Init(NULL, NULL), MPI_ERR_OTHER);
    check_state(true, false);
    MPI_Query_thread(&number);
    CHECK_EQUAL(number, MPI_THREAD_FUNNELED);
    MPI_Is_thread_main(&number);
    CHECK(number);
    CHECK_EQUAL(MPI_Pcontrol(1), MPI_SUCCESS);

    char name[MPI_MAX_PROCESSOR_NAME], host[MPI_MAX_PROCESSOR_NAME];
    MPI_Get_processor_name(name, &number);
    gethostname(host, sizeof host);
    CHECK_STRING(name, host);

    double start = MPI_Wtime();
    usleep(2000);
    CHECK(MPI_Wtime() - start >= 0.002 - MPI_Wtick() && MPI_Wtick() > 0);
    memory();

    MPI_Finalize();
    check_state(true, true);
    CHECK_ERROR(MPI_Comm_rank(MPI_COMM_WORLD, &number), MPI_ERR_OTHER);
    CHECK_ERROR(MPI_Init(NULL, NULL), MPI_ERR_OTHER);
}
