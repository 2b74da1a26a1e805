/* ranks: 2 1 */
/* machines: 1+1 */
/* stand-in: nojit */
/* With MPI_BOTTOM one buffer lies in several allocations, which need not all be the device's. What lies
 * between them may not be touched. */
#include "ring.h"

enum { PARTS = 3, BLOCK = 12, STRIDE = 16 };

/* The middle part is strided. */
typedef struct {
    guarded parts[PARTS];
    MPI_Datatype type;
    int size;
} scattered;

static scattered scattered_new(const memory_kind *kinds, int blocks)
{
    scattered it = {.size = PARTS * blocks * BLOCK};
    MPI_Aint addresses[PARTS];
    for (int i = 0; i < PARTS; i++) {
        it.parts[i] = guarded_new(kinds[i], blocks * (i == 1 ? STRIDE : BLOCK), i);
        MPI_Get_address(it.parts[i].data, &addresses[i]);
    }
    MPI_Datatype strided;
    MPI_Type_vector(blocks, BLOCK, STRIDE, MPI_BYTE, &strided);
    MPI_Type_create_struct(PARTS, (int[]){blocks * BLOCK, 1, blocks * BLOCK}, addresses,
                           (MPI_Datatype[]){MPI_BYTE, strided, MPI_BYTE}, &it.type);
    MPI_Type_commit(&it.type);
    MPI_Type_free(&strided);
    return it;
}

static void scattered_free(scattered *it)
{
    MPI_Type_free(&it->type);
    for (int i = 0; i < PARTS; i++)
        guarded_free(&it->parts[i]);
}

static void expect(const scattered *it, uint64_t key)
{
    char *packed = malloc(it->size), *from = packed;
    fill_from_key(packed, it->size, key);
    for (int i = 0; i < PARTS; i++)
        for (size_t at = 0; at < it->parts[i].size; at += i == 1 ? STRIDE : BLOCK, from += BLOCK)
            memcpy(it->parts[i].expected + at, from, BLOCK);
    free(packed);
}

static void load(const scattered *it, uint64_t key)
{
    expect(it, key);
    for (int i = 0; i < PARTS; i++)
        guarded_store(&it->parts[i]);
}

static void check(const scattered *it, const char *call)
{
    for (int i = 0; i < PARTS; i++)
        CHECK_GUARDED(&it->parts[i], "%s, in part %d of %s, %s and %s,", call, i,
                      memory_names[it->parts[0].kind], memory_names[it->parts[1].kind],
                      memory_names[it->parts[2].kind]);
}

static void pack_and_unpack(const scattered *it, memory_kind kind)
{
    guarded packed = guarded_new(kind, it->size, 0);
    load(it, 1);
    fill_from_key(packed.expected, packed.size, 1);
    MPI_Pack(MPI_BOTTOM, 1, it->type, packed.data, it->size, &(int){0}, MPI_COMM_WORLD);
    CHECK_GUARDED(&packed, "MPI_Pack from MPI_BOTTOM");

    guarded_load(&packed, 2);
    expect(it, 2);
    MPI_Unpack(packed.data, it->size, &(int){0}, MPI_BOTTOM, 1, it->type, MPI_COMM_WORLD);
    check(it, "MPI_Unpack");
    guarded_free(&packed);
}

static void communicate(const scattered *out, const scattered *in)
{
    load(out, key_of(rank, 3));
    expect(in, key_of(previous, 3));
    MPI_Sendrecv(MPI_BOTTOM, 1, out->type, next, 0, MPI_BOTTOM, 1, in->type, previous, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    check(in, "a receive");
    check(out, "a send");

    (rank == 0 ? load : expect)(in, 4);
    MPI_Bcast(MPI_BOTTOM, 1, in->type, 0, MPI_COMM_WORLD);
    check(in, "MPI_Bcast");
}

int main(void)
{
    static const memory_kind mixes[][PARTS] = {
        {PLAIN_MEMORY, PLAIN_MEMORY, PLAIN_MEMORY},    {POOLED_MEMORY, MAPPED_MEMORY, PLAIN_MEMORY},
        {HOST_MEMORY, PLAIN_MEMORY, HOST_MEMORY},      {PLAIN_MEMORY, HOST_MEMORY, PLAIN_MEMORY},
        {PINNED_MEMORY, MANAGED_MEMORY, PLAIN_MEMORY}, {HOST_MEMORY, PINNED_MEMORY, HOST_MEMORY},
        {PINNED_MEMORY, POOLED_MEMORY, PINNED_MEMORY}};
    static const int block_counts[] = {3, 9001};
    ring_start();
    for (int i = 0; i < COUNT(mixes); i++)
        for (int j = 0; j < COUNT(block_counts); j++) {
            scattered out = scattered_new(mixes[i], block_counts[j]);
            scattered in = scattered_new(mixes[(i + j + rank) % COUNT(mixes)], block_counts[j]);
            pack_and_unpack(&out, HOST_MEMORY);
            pack_and_unpack(&out, PLAIN_MEMORY);
            communicate(&out, &in);
            scattered_free(&out);
            scattered_free(&in);
        }
    return MPI_Finalize();
}
