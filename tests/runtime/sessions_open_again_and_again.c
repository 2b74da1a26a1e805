/* ranks: 1 3 */
/* Sessions work before MPI_Init, beside the world model and after MPI_Finalize, alone and overlapping. */
#include "check.h"

#include <mpi-ext.h>

static void check_value_and_free(MPI_Info info, const char *key, const char *expected)
{
    char value[64] = "";
    int length = sizeof value, found;
    MPI_Info_get_string(info, key, &length, value, &found);
    CHECK_STRING(value, expected);
    MPI_Info_free(&info);
}

static void use_set(MPI_Session session, int index)
{
    char name[MPI_MAX_PSET_NAME_LEN], number[16];
    int length = 0, size, sum = 1;
    MPI_Session_get_nth_pset(session, MPI_INFO_NULL, index, &length, NULL);
    MPI_Session_get_nth_pset(session, MPI_INFO_NULL, index, &length, name);
    CHECK_STRING(name, index == 0 ? "mpi://WORLD" : "mpi://SELF");

    MPI_Group group;
    MPI_Comm comm, alone;
    MPI_Group_from_session_pset(session, name, &group);
    MPI_Comm_create_from_group(group, "the same tag each time", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Group_free(&group);
    MPI_Comm_size(comm, &size);
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, comm);
    CHECK_EQUAL(sum, size);

    MPI_Info info;
    snprintf(number, sizeof number, "%d", size);
    MPI_Session_get_pset_info(session, name, &info);
    check_value_and_free(info, "mpi_size", number);

    MPI_Info_create(&info);
    MPI_Info_set(info, "mpi_pset_name", "mpi://SELF");
    MPI_Comm_split_type(comm, MPI_COMM_TYPE_RESOURCE_GUIDED, 0, info, &alone);
    MPI_Info_free(&info);
    MPI_Comm_size(alone, &size);
    CHECK_EQUAL(size, 1);
    MPI_Comm_free(&alone);
    MPI_Comm_free(&comm);
}

static MPI_Session open_session(void)
{
    MPI_Session session;
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, "thread_level", "MPI_THREAD_SERIALIZED");
    MPI_Info_set(info, "mpi_memory_alloc_kinds", "cuda,mpi:alloc_mem");
    CHECK_ERROR(MPI_Session_init(info, MPI_ERRORS_RETURN, &session), MPI_SUCCESS);
    MPI_Info_free(&info);
    MPI_Session_get_info(session, &info);
    check_value_and_free(info, "thread_level", "MPI_THREAD_SERIALIZED");
    MPI_Session_get_info(session, &info);
    check_value_and_free(info, "mpi_memory_alloc_kinds",
                         MPIX_Query_cuda_support() ? "mpi,system,cuda,mpi:alloc_mem"
                                                   : "mpi,system,mpi:alloc_mem");
    return session;
}

static void use_and_close(MPI_Session session)
{
    int count;
    MPI_Session_get_num_psets(session, MPI_INFO_NULL, &count);
    CHECK_EQUAL(count, 2);
    for (int i = 0; i < count; i++)
        use_set(session, i);
    CHECK_ERROR(MPI_Group_from_session_pset(session, "app://none", &(MPI_Group){0}), MPI_ERR_ARG);
    MPI_Session_finalize(&session);
    CHECK(session == MPI_SESSION_NULL);
}

static void rounds(void)
{
    for (int round = 0; round < 10; round++) {
        MPI_Session first = open_session(), second = open_session();
        use_and_close(first);
        use_and_close(second);
    }
}

int main(void)
{
    rounds();
    int initialized;
    MPI_Initialized(&initialized);
    CHECK(!initialized);
    MPI_Init(NULL, NULL);
    rounds();
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Session survivor = open_session();
    MPI_Finalize();
    use_and_close(survivor);
    rounds();
}
