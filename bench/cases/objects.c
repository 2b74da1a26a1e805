/* Communicators, groups, attributes and infos. What a step makes, it also uses once and frees. */
#include <string.h>

#include "harness.h"

static void use_and_free(MPI_Comm comm, int expected_rank)
{
    int new_rank;
    MPI_Comm_rank(comm, &new_rank);
    REQUIRE(new_rank == expected_rank);
    MPI_Barrier(comm);
    MPI_Comm_free(&comm);
}

static MPI_Group reverse(MPI_Group group)
{
    MPI_Group reversed;
    MPI_Group_range_incl(group, 1, (int[][3]){{size - 1, 0, -1}}, &reversed);
    return reversed;
}

CASE(comm_dup)
{
    while (timing()) {
        MPI_Comm comm;
        MPI_Comm_dup(WORLD, &comm);
        use_and_free(comm, rank);
    }
}

CASE(comm_split)
{
    while (timing()) {
        MPI_Comm comm;
        MPI_Comm_split(WORLD, 0, -rank, &comm);
        use_and_free(comm, size - 1 - rank);
    }
}

CASE(comm_create_group)
{
    MPI_Group all;
    MPI_Comm_group(WORLD, &all);
    MPI_Group reversed = reverse(all);
    while (timing()) {
        MPI_Comm comm;
        MPI_Comm_create_group(WORLD, reversed, 0, &comm);
        use_and_free(comm, size - 1 - rank);
    }
    MPI_Group_free(&reversed);
    MPI_Group_free(&all);
}

CASE(cart_create)
{
    while (timing()) {
        MPI_Comm ring;
        int before, after;
        MPI_Cart_create(WORLD, 1, &size, (int[]){true}, false, &ring);
        MPI_Cart_shift(ring, 0, 1, &before, &after);
        REQUIRE(before == left && after == right);
        use_and_free(ring, rank);
    }
}

/* The lower and the upper half of the ranks are joined, and then merged. */
CASE(intercomm_merge)
{
    MPI_Comm half;
    bool is_upper = rank >= size / 2;
    MPI_Comm_split(WORLD, is_upper, rank, &half);
    while (timing()) {
        MPI_Comm both, merged;
        MPI_Intercomm_create(half, 0, WORLD, is_upper ? 0 : size / 2, 0, &both);
        MPI_Intercomm_merge(both, is_upper, &merged);
        MPI_Comm_free(&both);
        use_and_free(merged, rank);
    }
    MPI_Comm_free(&half);
}

CASE(groups)
{
    while (timing()) {
        MPI_Group all, others, joined;
        int translated;
        MPI_Comm_group(WORLD, &all);
        MPI_Group reversed = reverse(all);
        MPI_Group_excl(all, 1, &rank, &others);
        MPI_Group_union(others, reversed, &joined);
        MPI_Group_translate_ranks(all, 1, &rank, joined, &translated);
        REQUIRE(translated == size - 1);
        MPI_Group_free(&joined);
        MPI_Group_free(&others);
        MPI_Group_free(&reversed);
        MPI_Group_free(&all);
    }
}

/* One of AMOUNT attributes of a communicator is set and read. */
CASE(attributes)
{
    int keys[amount];
    for (int i = 0; i < amount; i++)
        MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN, &keys[i], NULL);
    operations = amount;
    while (timing()) {
        for (int i = 0; i < amount; i++) {
            int *value, is_set;
            MPI_Comm_set_attr(WORLD, keys[i], &keys[i]);
            MPI_Comm_get_attr(WORLD, keys[i], &value, &is_set);
            REQUIRE(is_set && value == &keys[i]);
        }
    }
    for (int i = 0; i < amount; i++) {
        MPI_Comm_delete_attr(WORLD, keys[i]);
        MPI_Comm_free_keyval(&keys[i]);
    }
}

CASE(info)
{
    while (timing()) {
        MPI_Info info;
        char value[8];
        int is_set;
        MPI_Info_create(&info);
        MPI_Info_set(info, "access_style", "write_once");
        MPI_Info_set(info, "no_locks", "true");
        MPI_Info_get_string(info, "no_locks", &(int){sizeof value}, value, &is_set);
        REQUIRE(is_set && strcmp(value, "true") == 0);
        MPI_Info_free(&info);
    }
}

/* One of the questions that libraries ask at every call. */
CASE(queries)
{
    operations = 4;
    while (timing()) {
        int found_rank, found_size, bytes, is_inter;
        MPI_Comm_rank(WORLD, &found_rank);
        MPI_Comm_size(WORLD, &found_size);
        MPI_Comm_test_inter(WORLD, &is_inter);
        MPI_Type_size(MPI_DOUBLE, &bytes);
        REQUIRE(found_rank == rank && found_size == size && !is_inter && bytes == sizeof(double));
    }
}
