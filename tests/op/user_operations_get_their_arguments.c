/* ranks: 1 3 */
/* A user's function gets its operands in order, the whole count, and a handle that it can use. */
#include "check.h"

#include <limits.h>

/* Writes the right operand's digit after the left's, in every int of the type. */
static void append_digit(void *in, void *inout, int *count, MPI_Datatype *type)
{
    int size;
    MPI_Type_size(*type, &size);
    for (int i = 0; i < *count * size / (int)sizeof(int); i++) {
        int *right = (int *)inout + i, shift = 1;
        while (shift <= *right)
            shift *= 10;
        *right += ((int *)in)[i] * shift;
    }
}

static MPI_Count items_seen;
static int calls;

static void count_small(void *in, void *inout, int *count, MPI_Datatype *type)
{
    (void)in, (void)inout, (void)type;
    items_seen += *count;
    calls++;
}

static void count_large(void *in, void *inout, MPI_Count *count, MPI_Datatype *type)
{
    (void)in, (void)inout, (void)type;
    items_seen += *count;
    calls++;
}

static void operands_keep_their_order(void)
{
    MPI_Op op;
    int commutative, left[] = {1, 2}, right[] = {3, 4};
    MPI_Op_create(append_digit, 0, &op);
    MPI_Op_commutative(op, &commutative);
    CHECK(!commutative);
    MPI_Op_commutative(MPI_SUM, &commutative);
    CHECK(commutative);
    MPI_Reduce_local(left, right, 2, MPI_INT, op);
    CHECK(right[0] == 13 && right[1] == 24);
    MPI_Op_free(&op);
    CHECK_EQUAL(op, MPI_OP_NULL);
}

static void handles_may_be_freed_early(void)
{
    int rank, size, expected = 0, result[2];
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Op op;
    MPI_Datatype type;
    MPI_Request request;
    int digits[] = {rank + 1, rank + 1};
    MPI_Op_create(append_digit, 0, &op);
    MPI_Type_contiguous(2, MPI_INT, &type);
    MPI_Type_commit(&type);
    MPI_Allreduce_init(digits, result, 1, type, op, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
    MPI_Type_free(&type);
    MPI_Op_free(&op);
    MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Request_free(&request);
    for (int i = 1; i <= size; i++)
        expected = 10 * expected + i;
    CHECK_EQUAL(result[1], expected);
}

/* The type's extent is 0, so that any count of it fits in a byte. */
static void counts_past_int_max(void)
{
    MPI_Count count = 2LL * INT_MAX + 5;
    MPI_Datatype type;
    MPI_Op ops[2];
    char in = 0, inout = 0;
    MPI_Type_create_resized(MPI_CHAR, 0, 0, &type);
    MPI_Type_commit(&type);
    MPI_Op_create(count_small, 1, &ops[0]);
    MPI_Op_create_c(count_large, 1, &ops[1]);
    for (int large = 0; large < 2; large++) {
        items_seen = calls = 0;
        MPI_Reduce_local_c(&in, &inout, count, type, ops[large]);
        CHECK_EQUAL(items_seen, count);
        CHECK_EQUAL(calls, large ? 1 : 3);
        MPI_Op_free(&ops[large]);
    }
    MPI_Type_free(&type);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    operands_keep_their_order();
    handles_may_be_freed_early();
    counts_past_int_max();
    MPI_Finalize();
}
