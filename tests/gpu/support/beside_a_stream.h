/* Contiguous data that must move while a stream of the program is held up. */
#pragma once

#include "gate.h"
#include "ring.h"

enum { SHIFTED, BROADCAST, GATHERED, PUT, TARGETS };

static inline void move_contiguous_data(const guarded *out, const guarded *in, MPI_Win win)
{
    int size = (int)out->size;
    MPI_Sendrecv(out->data, size, MPI_BYTE, next, 0, in[SHIFTED].data, size, MPI_BYTE, previous, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Bcast(rank == 0 ? out->data : in[BROADCAST].data, size, MPI_BYTE, 0, MPI_COMM_WORLD);
    MPI_Allgather(out->data, size, MPI_BYTE, in[GATHERED].data, size, MPI_BYTE, MPI_COMM_WORLD);
    MPI_Win_fence(0, win);
    MPI_Put(out->data, size, MPI_BYTE, next, 0, size, MPI_BYTE, win);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
}

static inline void move_while_holding(CUstream stream, memory_kind kind, int size)
{
    static const char *const names[TARGETS] = {"MPI_Sendrecv", "MPI_Bcast", "MPI_Allgather", "MPI_Put"};
    static uint64_t round;
    guarded out = guarded_new(kind, size, 0), in[TARGETS];
    for (int i = 0; i < TARGETS; i++)
        in[i] = guarded_new(kind, i == GATHERED ? ranks * size : size, 0);
    ring_load(&out, &in[SHIFTED], ++round);
    fill_from_key(in[PUT].expected, size, key_of(previous, round));
    fill_from_key(in[BROADCAST].expected, rank == 0 ? 0 : size, key_of(0, round));
    for (int sender = 0; sender < ranks; sender++)
        fill_from_key(in[GATHERED].expected + sender * size, size, key_of(sender, round));
    gpu_finish_writes(out.data);
    MPI_Win win;
    MPI_Win_create(in[PUT].data, size, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);

    gate_close(stream);
    move_contiguous_data(&out, in, win);
    CHECK_EQUAL(driver.cuStreamQuery(stream), CUDA_ERROR_NOT_READY);
    MPI_Barrier(MPI_COMM_WORLD);
    gate_open();
    CUDA(cuStreamSynchronize(stream));

    MPI_Win_free(&win);
    for (int i = 0; i < TARGETS; i++) {
        ring_check(&out, &in[i], names[i]);
        guarded_free(&in[i]);
    }
    guarded_free(&out);
}

/* Buffers come and go between the rounds, so that MPI has mappings of freed memory that it might want to
 * close. */
static inline void move_every_kind_while_holding(CUstream stream)
{
    static const int sizes[] = {100, 100 * KIB, MIB};
    for (memory_kind kind = 0; kind < DEVICE_KINDS; kind++)
        for (int i = 0; i < COUNT(sizes); i++)
            move_while_holding(stream, kind, sizes[i]);
}
