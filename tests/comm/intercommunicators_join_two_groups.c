/* ranks: 2 5 8 */
/* fabric: 5 */
/* The even world ranks face the odd ones. */
#include "members.h"

static int rank, size, side, local_size, remote_size;

static void check_merge(MPI_Comm inter)
{
    MPI_Comm merged;
    MPI_Intercomm_merge(inter, side == 0, &merged);
    CHECK_EQUAL(rank_in(merged), rank / 2 + (side == 0 ? remote_size : 0));
    MPI_Comm_free(&merged);

    MPI_Intercomm_merge(inter, 0, &merged);
    int sum = rank_in(merged);
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, merged);
    CHECK_EQUAL(sum, size * (size - 1) / 2);
    MPI_Comm_free(&merged);
}

static void check_children(MPI_Comm inter)
{
    MPI_Comm child;
    MPI_Comm_dup(inter, &child);
    check_comparison(child, inter, MPI_CONGRUENT);
    check_and_free(child, remote_size, 1 - side, 2);
    MPI_Comm_split(inter, 0, -rank, &child);
    check_and_free(child, remote_size, 1 - side + 2 * (remote_size - 1), -2);

    MPI_Comm_split(inter, rank / 2, 0, &child);
    if (rank / 2 < remote_size)
        check_and_free(child, 1, rank ^ 1, 0);
    else
        CHECK(child == MPI_COMM_NULL);

    MPI_Group local, first;
    MPI_Comm_group(inter, &local);
    MPI_Group_incl(local, 1, (int[]){0}, &first);
    MPI_Comm_create(inter, first, &child);
    if (rank < 2)
        check_and_free(child, 1, 1 - side, 0);
    else
        CHECK(child == MPI_COMM_NULL);
    MPI_Group_free(&first);
    MPI_Group_free(&local);
}

static void check_inter(MPI_Comm inter, MPI_Group others)
{
    MPI_Group remote;
    int comparison;
    MPI_Comm_remote_group(inter, &remote);
    MPI_Group_compare(remote, others, &comparison);
    CHECK_EQUAL(comparison, MPI_IDENT);
    MPI_Group_free(&remote);
    CHECK_EQUAL(rank_in(inter), rank / 2);
    CHECK_EQUAL(size_of(inter), local_size);
    check_merge(inter);
    check_children(inter);
    check_and_free(inter, remote_size, 1 - side, 2);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    rank = rank_in(MPI_COMM_WORLD);
    size = size_of(MPI_COMM_WORLD);
    side = rank % 2;
    local_size = (size + 1 - side) / 2;
    remote_size = size - local_size;
    MPI_Group mine = alternate_ranks(side), others = alternate_ranks(1 - side);

    /* The leaders' messages must not be taken by the program's own receive. */
    MPI_Request pending;
    int token = 0;
    MPI_Irecv(&token, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &pending);

    MPI_Comm half, inter;
    MPI_Comm_split(MPI_COMM_WORLD, side, 0, &half);
    MPI_Intercomm_create(half, local_size - 1, MPI_COMM_WORLD, 1 - side + 2 * (remote_size - 1), 9, &inter);
    check_inter(inter, others);
    MPI_Intercomm_create_from_groups(mine, local_size - 1, others, remote_size - 1, "sides", MPI_INFO_NULL,
                                     MPI_ERRORS_ARE_FATAL, &inter);
    check_inter(inter, others);

    MPI_Send(&size, 1, MPI_INT, rank, 0, MPI_COMM_WORLD);
    MPI_Wait(&pending, MPI_STATUS_IGNORE);
    CHECK_EQUAL(token, size);

    MPI_Comm_set_errhandler(half, MPI_ERRORS_RETURN);
    CHECK_ERROR(MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, size, 0, &inter), MPI_ERR_RANK);
    CHECK_ERROR(MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, side, 0, &inter), MPI_ERR_COMM);
    CHECK_ERROR(
        MPI_Intercomm_create_from_groups(mine, 0, mine, 0, "", MPI_INFO_NULL, MPI_ERRORS_RETURN, &inter),
        MPI_ERR_COMM);
    MPI_Comm_free(&half);
    MPI_Group_free(&mine);
    MPI_Group_free(&others);
    MPI_Finalize();
}
