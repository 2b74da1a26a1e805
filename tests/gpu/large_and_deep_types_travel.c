/* ranks: 2 */
/* machines: 1+1 */
/* stand-in: nojit full */
/* Types beyond the random ones' reach give the same in device memory as in the host's: the faces of a grid,
 * megabytes of blocks, gaps that dwarf the data, and deep nesting. */
#include "ring.h"

enum { SIDE = 64, BLOCKS = 20000, DEPTH = 40 };

static MPI_Datatype face(int dimension)
{
    int sizes[] = {SIDE, SIDE, SIDE}, subsizes[] = {SIDE - 2, SIDE - 2, SIDE - 2}, starts[] = {1, 1, 1};
    subsizes[dimension] = 2;
    MPI_Datatype type;
    MPI_Type_create_subarray(3, sizes, subsizes, starts, MPI_ORDER_C, MPI_DOUBLE, &type);
    return type;
}

static MPI_Datatype strided(int count, int length, MPI_Aint stride)
{
    MPI_Datatype type;
    MPI_Type_create_hvector(count, length, stride, MPI_BYTE, &type);
    return type;
}

static MPI_Datatype irregular(void)
{
    static int lengths[BLOCKS], places[BLOCKS];
    random_state random = {1};
    for (int i = 0, end = 0; i < BLOCKS; i++) {
        lengths[i] = random_between(&random, 0, 9);
        places[i] = end + random_between(&random, 0, 3);
        end = places[i] + lengths[i];
    }
    MPI_Datatype type;
    MPI_Type_indexed(BLOCKS, lengths, places, MPI_INT, &type);
    return type;
}

/* Each level adds a member, and every fourth one a loop, so none can be merged with the one below. */
static MPI_Datatype deep(void)
{
    MPI_Datatype type = strided(2, 1, 3);
    for (int level = 0; level < DEPTH; level++) {
        MPI_Datatype inner = type;
        MPI_Type_create_struct(2, (int[]){1 + level % 3, level % 4 ? 1 : 2}, (MPI_Aint[]){0, 5},
                               (MPI_Datatype[]){MPI_BYTE, inner}, &type);
        MPI_Type_free(&inner);
    }
    return type;
}

static void shift(const char *name, MPI_Datatype type)
{
    static const memory_kind pairs[][2] = {
        {PLAIN_MEMORY, PLAIN_MEMORY}, {MAPPED_MEMORY, HOST_MEMORY}, {HOST_MEMORY, POOLED_MEMORY}};
    MPI_Aint lower, extent;
    MPI_Type_commit(&type);
    MPI_Type_get_true_extent(type, &lower, &extent);
    for (int i = 0; i < COUNT(pairs); i++) {
        guarded out = guarded_new(pairs[i][0], extent, 0), in = guarded_new(pairs[i][1], extent, 0);
        guarded_load(&out, key_of(rank, i));
        MPI_Sendrecv(out.data - lower, 1, type, next, 0, in.data - lower, 1, type, previous, 0,
                     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Sendrecv(out.expected - lower, 1, type, next, 0, in.expected - lower, 1, type, previous, 0,
                     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        ring_check(&out, &in, name);
        guarded_free(&out);
        guarded_free(&in);
    }
    MPI_Type_free(&type);
}

int main(void)
{
    ring_start();
    for (int dimension = 0; dimension < 3; dimension++)
        shift("a face of a grid", face(dimension));
    shift("megabytes of short blocks", strided(70001, 48, 64));
    shift("long blocks of odd length", strided(5, 700001, 700004));
    shift("a negative stride", strided(9001, 40, -56));
    shift("blocks far apart", strided(7, 3, MIB));
    shift("irregular blocks", irregular());
    shift("a deep type", deep());
    return MPI_Finalize();
}
