/* ranks: 3 1 */
/* machines: 2+1 */
/* The five neighbourhood collectives in their three forms, on a ring. */
#include "../coll/forms.h"
#include "ring.h"

typedef enum { ALLGATHER, ALLGATHERV, ALLTOALL, ALLTOALLV, ALLTOALLW, CALLS } call;

enum { GAP = 7 };

static MPI_Comm ring;

/* The first block is for the previous rank, and the second for the next. */
static void load(call call, const guarded *out, const guarded *in, int size, const int *places,
                 uint64_t round)
{
    bool has_two = call >= ALLTOALL;
    for (int block = 0; block < 2; block++) {
        fill_from_key(out->expected + places[block], size, key_of(rank, 2 * round + block));
        int sent_block = has_two && block == 0;
        fill_from_key(in->expected + places[block], size,
                      key_of(block == 0 ? previous : next, 2 * round + sent_block));
    }
    guarded_store(out);
}

static void run(call call, form form, const guarded *out, const guarded *in, int size)
{
    static uint64_t round;
    bool varies = call != ALLGATHER && call != ALLTOALL;
    int counts[] = {size, size}, places[] = {varies ? size + GAP : 0, varies ? 0 : size};
    MPI_Aint addresses[] = {places[0], places[1]};
    MPI_Datatype types[] = {MPI_BYTE, MPI_BYTE};
    MPI_Request request;

    load(call, out, in, size, places, ++round);
#define CALL(name, ...) PREPARE(form, &request, Neighbor_##name, Ineighbor_##name, __VA_ARGS__, ring)
    if (call == ALLGATHER)
        CALL(allgather, out->data, size, MPI_BYTE, in->data, size, MPI_BYTE);
    else if (call == ALLGATHERV)
        CALL(allgatherv, out->data + places[0], size, MPI_BYTE, in->data, counts, places, MPI_BYTE);
    else if (call == ALLTOALL)
        CALL(alltoall, out->data, size, MPI_BYTE, in->data, size, MPI_BYTE);
    else if (call == ALLTOALLV)
        CALL(alltoallv, out->data, counts, places, MPI_BYTE, in->data, counts, places, MPI_BYTE);
    else
        CALL(alltoallw, out->data, counts, addresses, types, in->data, counts, addresses, types);

    for (int runs = form == PERSISTENT ? 2 : 1; runs > 0; runs--) {
        if (form == PERSISTENT) {
            load(call, out, in, size, places, ++round);
            MPI_Start(&request);
        }
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        CHECK_GUARDED(in, "neighbourhood call %d in form %d, from %s memory,", call, form,
                      memory_names[out->kind]);
        CHECK_GUARDED(out, "the send of neighbourhood call %d in form %d", call, form);
    }
    if (form == PERSISTENT)
        MPI_Request_free(&request);
}

int main(void)
{
    static const int sizes[] = {0, 5, 70001, 300003};
    ring_start();
    MPI_Cart_create(MPI_COMM_WORLD, 1, &ranks, &(int){true}, false, &ring);
    random_state own = {rank};
    for (call call = 0; call < CALLS; call++)
        for (form form = 0; form < FORMS; form++)
            for (int i = 0; i < 2 * COUNT(sizes); i++) {
                int size = sizes[i / 2];
                guarded out = guarded_new(i % 2 ? gpu_draw_kind(&own) : PLAIN_MEMORY, 2 * size + GAP, i % 3);
                guarded in = guarded_new(i % 2 ? gpu_draw_kind(&own) : PLAIN_MEMORY, 2 * size + GAP, 0);
                run(call, form, &out, &in, size);
                guarded_free(&out);
                guarded_free(&in);
            }
    MPI_Comm_free(&ring);
    return MPI_Finalize();
}
