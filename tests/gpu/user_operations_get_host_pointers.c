/* ranks: 2 */
/* A user's operation is host code, so it is given host memory wherever the operands are. The gaps of its type
 * stay as they are. */
#include "ring.h"

/* An item is two words, of which the second is a gap. */
static MPI_Datatype spaced;
static MPI_Op op;

static void check_host_may_touch(const void *memory)
{
    unsigned type = 0, is_managed = 0;
    CUpointer_attribute attributes[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED};
    CUDA(cuPointerGetAttributes(2, attributes, (void *[]){&type, &is_managed}, (uintptr_t)memory));
    if (type == CU_MEMORYTYPE_DEVICE && !is_managed)
        FAIL("the operation was given device memory, expected the host's");
}

static void combine(void *left, void *right, int *count, MPI_Datatype *type)
{
    CHECK_EQUAL(*type, spaced);
    check_host_may_touch(left);
    check_host_may_touch(right);
    for (int i = 0; i < 2 * *count; i += 2)
        ((unsigned *)right)[i] = 3 * ((unsigned *)left)[i] + ((unsigned *)right)[i];
}

static void reduce(memory_kind from, memory_kind to, int count)
{
    guarded out = guarded_new(from, 2 * sizeof(unsigned) * count, 4), in = guarded_new(to, out.size, 0);
    guarded_load(&out, key_of(rank, 1));
    guarded_load(&in, key_of(rank, 2));
    combine(out.expected, in.expected, &count, &spaced);
    MPI_Reduce_local(out.data, in.data, count, spaced, op);
    ring_check(&out, &in, "MPI_Reduce_local");

    MPI_Allreduce(out.expected, in.expected, count, spaced, op, MPI_COMM_WORLD);
    MPI_Allreduce(out.data, in.data, count, spaced, op, MPI_COMM_WORLD);
    ring_check(&out, &in, "MPI_Allreduce");
    guarded_free(&out);
    guarded_free(&in);
}

int main(void)
{
    ring_start();
    MPI_Type_create_resized(MPI_UNSIGNED, 0, 2 * sizeof(unsigned), &spaced);
    MPI_Type_commit(&spaced);
    MPI_Op_create(combine, false, &op);
    for (memory_kind from = 0; from < MEMORY_KINDS; from++)
        for (memory_kind to = 0; to < MEMORY_KINDS; to++)
            reduce(from, to, 13);
    reduce(PLAIN_MEMORY, PLAIN_MEMORY, 300001);
    reduce(HOST_MEMORY, MAPPED_MEMORY, 70001);
    reduce(POOLED_MEMORY, HOST_MEMORY, 70001);
    MPI_Op_free(&op);
    MPI_Type_free(&spaced);
    return MPI_Finalize();
}
