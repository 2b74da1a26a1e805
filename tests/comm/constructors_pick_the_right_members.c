/* ranks: 1 2 5 18 */
/* machines: a1+b2+a2 */
#include "members.h"

static int rank, size;

static void splits(void)
{
    MPI_Comm comm;
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &comm);
    check_comparison(comm, MPI_COMM_WORLD, size == 1 ? MPI_CONGRUENT : MPI_SIMILAR);
    check_and_free(comm, size, size - 1, -1);
    MPI_Comm_split(MPI_COMM_WORLD, rank % 3 * 1000000000, INT32_MIN, &comm);
    check_and_free(comm, (size - rank % 3 + 2) / 3, rank % 3, 3);
    MPI_Comm_split(MPI_COMM_WORLD, rank == 0 ? MPI_UNDEFINED : 4, 0, &comm);
    if (rank == 0)
        CHECK(comm == MPI_COMM_NULL);
    else
        check_and_free(comm, size - 1, 1, 1);
}

/* `step` is -1 if the order is reversed. */
static void check_machine_and_free(MPI_Comm comm, int step)
{
    int members[MOST_RANKS], count = 0;
    MPI_Allgather(&rank, 1, MPI_INT, members, 1, MPI_INT, comm);
    for (int other = step > 0 ? 0 : size - 1; other >= 0 && other < size; other += step)
        if (share_a_machine(rank, other))
            CHECK_EQUAL(members[count++], other);
    CHECK_EQUAL(size_of(comm), count);
    MPI_Comm_free(&comm);
}

static void splits_by_type(void)
{
    MPI_Comm comm;
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, -rank, info, &comm);
    check_machine_and_free(comm, -1);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_HW_GUIDED, 0, info, &comm);
    CHECK(comm == MPI_COMM_NULL);
    MPI_Info_set(info, "mpi_hw_resource_type", "mpi_shared_memory");
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_RESOURCE_GUIDED, 0, info, &comm);
    check_machine_and_free(comm, 1);
    MPI_Info_free(&info);
}

static void from_groups(void)
{
    MPI_Group mine = alternate_ranks(rank % 2), others = alternate_ranks(1 - rank % 2);
    int count = (size + 1 - rank % 2) / 2;
    MPI_Comm comm, again;
    MPI_Comm_create(MPI_COMM_WORLD, mine, &comm);
    check_and_free(comm, count, rank % 2, 2);
    MPI_Comm_create_group(MPI_COMM_WORLD, others, 3, &comm);
    CHECK(comm == MPI_COMM_NULL);
    MPI_Comm_create_from_group(mine, "halves", MPI_INFO_NULL, MPI_ERRORS_RETURN, &comm);
    if (size > 1)
        CHECK_ERROR(MPI_Comm_create(comm, others, &again), MPI_ERR_GROUP);
    check_and_free(comm, count, rank % 2, 2);
    MPI_Comm_create_group(MPI_COMM_WORLD, mine, 3, &comm);
    MPI_Group_free(&mine);
    MPI_Group_free(&others);
    check_and_free(comm, count, rank % 2, 2);
}

static bool asserts_no_any_tag(MPI_Comm comm)
{
    MPI_Info info;
    char value[8] = "";
    int length = sizeof value, found;
    MPI_Comm_get_info(comm, &info);
    MPI_Info_get_string(info, "mpi_assert_no_any_tag", &length, value, &found);
    MPI_Info_free(&info);
    CHECK(found);
    return strcmp(value, "true") == 0;
}

static void duplicates_and_hints(void)
{
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, "mpi_assert_no_any_tag", "true");
    MPI_Comm comms[3];
    MPI_Request requests[2];
    MPI_Comm_dup_with_info(MPI_COMM_WORLD, info, &comms[0]);
    MPI_Comm_idup(comms[0], &comms[1], &requests[0]);
    MPI_Comm_idup_with_info(comms[0], info, &comms[2], &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    CHECK(asserts_no_any_tag(comms[0]) && !asserts_no_any_tag(comms[1]) && asserts_no_any_tag(comms[2]));
    MPI_Info_set(info, "mpi_assert_no_any_tag", "false");
    MPI_Comm_set_info(comms[0], info);
    CHECK(!asserts_no_any_tag(comms[0]));
    MPI_Info_free(&info);

    check_comparison(comms[0], comms[0], MPI_IDENT);
    check_comparison(comms[0], comms[1], MPI_CONGRUENT);
    check_comparison(comms[0], MPI_COMM_SELF, size == 1 ? MPI_CONGRUENT : MPI_UNEQUAL);
    for (int i = 0; i < 3; i++)
        check_and_free(comms[i], size, 0, 1);
}

static void names(void)
{
    char name[2 * MPI_MAX_OBJECT_NAME];
    int length;
    MPI_Comm_get_name(MPI_COMM_WORLD, name, &length);
    CHECK_STRING(name, "MPI_COMM_WORLD");
    MPI_Comm_get_name(MPI_COMM_NULL, name, &length);
    CHECK_STRING(name, "MPI_COMM_NULL");
    MPI_Comm comm;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_get_name(comm, name, &length);
    CHECK_EQUAL(length, 0);
    MPI_Comm_set_name(comm, " rows  ");
    MPI_Comm_get_name(comm, name, &length);
    CHECK_STRING(name, " rows");
    memset(name, 'n', sizeof name - 1);
    name[sizeof name - 1] = '\0';
    MPI_Comm_set_name(comm, name);
    MPI_Comm_get_name(comm, name, &length);
    CHECK_EQUAL(length, MPI_MAX_OBJECT_NAME - 1);
    MPI_Comm_free(&comm);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    rank = rank_in(MPI_COMM_WORLD);
    size = size_of(MPI_COMM_WORLD);
    splits();
    splits_by_type();
    from_groups();
    duplicates_and_hints();
    names();
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    CHECK_ERROR(MPI_Comm_free(&(MPI_Comm){MPI_COMM_WORLD}), MPI_ERR_COMM);
    CHECK_ERROR(MPI_Comm_split_type(MPI_COMM_WORLD, 1, 0, MPI_INFO_NULL, &(MPI_Comm){0}), MPI_ERR_ARG);
    MPI_Finalize();
}
