/* ranks: 2 3 4 */
/* fabric: none */
/* machines: 2+1+2 */
/* Data that takes several pieces, slices and chunks, in types whose items differ between the ranks. */
#include "forms.h"

enum { LENGTH = 3 * 5 * 7 * 4096, MOST_RANKS = 32 };

static int rank, size;
static uint32_t mine[LENGTH], result[LENGTH];

static uint32_t value(int owner, int index)
{
    return (uint32_t)(owner + 1) * 2654435761U + (uint32_t)index * 40503U;
}

/* It keeps the left operand's lowest bits, so it does not commute. */
static uint32_t combine(uint32_t left, uint32_t right)
{
    return left + (right & ~0xffU);
}

static void apply(void *in, void *inout, int *count, MPI_Datatype *type)
{
    int bytes;
    MPI_Type_size(*type, &bytes);
    const uint32_t *left = in;
    uint32_t *right = inout;
    for (int i = 0; i < *count * (bytes / (int)sizeof *left); i++)
        right[i] = combine(left[i], right[i]);
}

static void check_result(int ranks, int first, int length)
{
    for (int i = 0; i < length; i += i < 100 || i > length - 200 ? 1 : 61) {
        uint32_t expected = value(0, first + i);
        for (int other = 1; other < ranks; other++)
            expected = combine(expected, value(other, first + i));
        CHECK_EQUAL(result[i], expected);
    }
    memset(result, 0, sizeof result);
}

static void reduce_items_of(int words, form f, MPI_Op op)
{
    MPI_Datatype item;
    MPI_Type_contiguous(words, MPI_UINT32_T, &item);
    MPI_Type_commit(&item);
    int count = LENGTH / words, shares[MOST_RANKS] = {0};
    RUN(f, Allreduce, Iallreduce, mine, result, count, item, op, MPI_COMM_WORLD);
    check_result(size, 0, LENGTH);
    RUN(f, Reduce, Ireduce, mine, result, count, item, op, size - 1, MPI_COMM_WORLD);
    check_result(size, 0, rank == size - 1 ? LENGTH : 0);
    RUN(f, Scan, Iscan, mine, result, count, item, op, MPI_COMM_WORLD);
    check_result(rank + 1, 0, LENGTH);
    shares[0] = shares[size - 1] = count / 2;
    RUN(f, Reduce_scatter, Ireduce_scatter, mine, result, shares, item, op, MPI_COMM_WORLD);
    check_result(size, rank == 0 ? 0 : LENGTH / 2, shares[rank] * words);
    MPI_Type_free(&item);
}

static void pairs_with_padding(form f)
{
    enum { PAIRS = LENGTH / 3 };
    static struct {
        double value;
        int index;
    } best[PAIRS];
    for (int i = 0; i < PAIRS; i++) {
        best[i].value = rank == i % size ? i + 1 : 0;
        best[i].index = rank;
    }
    RUN(f, Allreduce, Iallreduce, MPI_IN_PLACE, best, PAIRS, MPI_DOUBLE_INT, MPI_MAXLOC, MPI_COMM_WORLD);
    for (int i = 0; i < PAIRS; i++)
        CHECK(best[i].value == i + 1 && best[i].index == i % size);
}

static void sums(form f, int root)
{
    RUN(f, Reduce, Ireduce, mine, result, LENGTH, MPI_UINT32_T, MPI_SUM, root, MPI_COMM_WORLD);
    uint32_t first = 0;
    for (int other = 0; other < size; other++)
        first += value(other, 0);
    for (int i = 0; i < LENGTH && rank == root; i++)
        CHECK_EQUAL(result[i], first + (uint32_t)(size * i) * 40503U);
}

/* Every other rank leaves a gap after each word. */
static void broadcast(form f, int root)
{
    static uint32_t data[2 * LENGTH];
    int stride = 1 + (rank + root) % 2;
    MPI_Datatype spaced;
    MPI_Type_vector(LENGTH, 1, stride, MPI_UINT32_T, &spaced);
    MPI_Type_commit(&spaced);
    for (int i = 0; i < LENGTH; i++)
        data[i * stride] = mine[i];
    RUN(f, Bcast, Ibcast, data, 1, spaced, root, MPI_COMM_WORLD);
    for (int i = 0; i < LENGTH; i++)
        CHECK_EQUAL(data[i * stride], value(root, i));
    MPI_Type_free(&spaced);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    CHECK(size <= MOST_RANKS);
    for (int i = 0; i < LENGTH; i++)
        mine[i] = value(rank, i);
    MPI_Op op;
    MPI_Op_create(apply, false, &op);
    reduce_items_of((int[]){3, 5, 7, 1}[rank % 4], BLOCKING, op);
    reduce_items_of(rank == size - 1 ? LENGTH / 2 : 1, PERSISTENT, op); /* larger than any piece */
    for (form f = 0; f < FORMS; f++) {
        int root = (size - (int)f) % size;
        pairs_with_padding(f);
        sums(f, root);
        broadcast(f, root);
    }
    MPI_Op_free(&op);
    return MPI_Finalize();
}
