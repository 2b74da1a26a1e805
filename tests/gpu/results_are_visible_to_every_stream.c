/* ranks: 2 */
/* machines: 1+1 */
/* When a call completes, a stream that is ordered behind nothing may read its result, and overwrite what it
 * sent. */
#include "ring.h"

enum { MOST = MIB + 4 };

static CUstream stream;
static char *pinned;

static void copy_on_own_stream(void *to, const void *from, size_t size)
{
    CUDA(cuMemcpyAsync((uintptr_t)to, (uintptr_t)from, size, stream));
    CUDA(cuStreamSynchronize(stream));
}

static void check_and_overwrite(const guarded *out, const guarded *in, const char *call)
{
    copy_on_own_stream(pinned, in->data, in->size);
    for (size_t i = 0; i < in->size; i++)
        if (pinned[i] != in->expected[i])
            FAIL("after %s into %s memory, another stream read %d in byte %zu, expected %d", call,
                 memory_names[in->kind], pinned[i], i, in->expected[i]);
    copy_on_own_stream(out->data, memset(pinned, 0, out->size), out->size);
}

static void communicate(memory_kind kind, int size)
{
    guarded out = guarded_new(kind, size, 0), in = guarded_new(kind, size, 0);
    MPI_Request receive;
    ring_load(&out, &in, 1);
    MPI_Irecv(in.data, size, MPI_BYTE, previous, 0, MPI_COMM_WORLD, &receive);
    MPI_Send(out.data, size, MPI_BYTE, next, 0, MPI_COMM_WORLD);
    copy_on_own_stream(out.data, memset(pinned, 0, size), size);
    for (int is_done = 0; !is_done;)
        MPI_Test(&receive, &is_done, MPI_STATUS_IGNORE);
    check_and_overwrite(&out, &in, "MPI_Test");

    guarded_load(&out, key_of(rank, 2));
    MPI_Allreduce(out.expected, in.expected, size / 4, MPI_UNSIGNED, MPI_SUM, MPI_COMM_WORLD);
    MPI_Allreduce(out.data, in.data, size / 4, MPI_UNSIGNED, MPI_SUM, MPI_COMM_WORLD);
    check_and_overwrite(&out, &in, "MPI_Allreduce");

    guarded_load(&out, 3);
    fill_from_key(in.expected, size, 3);
    MPI_Unpack(out.data, size, &(int){0}, in.data, size, MPI_BYTE, MPI_COMM_WORLD);
    check_and_overwrite(&out, &in, "MPI_Unpack");
    guarded_free(&out);
    guarded_free(&in);
}

int main(void)
{
    static const int sizes[] = {4, 60 * KIB, MOST};
    ring_start();
    CUDA(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    pinned = gpu_allocate(PINNED_MEMORY, MOST);
    for (memory_kind kind = 0; kind < DEVICE_KINDS; kind++)
        for (int i = 0; i < COUNT(sizes); i++)
            communicate(kind, sizes[i]);
    gpu_free(pinned);
    return MPI_Finalize();
}
