/* ranks: 20 */
/* Rank 0 is busy with more peers, one after another, than it has fastboxes. The last gets one both ways,
 * although the earlier ones are asleep or outside MPI, and one of them is halfway through a packet. */
#include "../p2p/pattern.h"

#include "object/comm.h"
#include "p2p/protocol.h"

enum { HUB, STRAGGLER, EXCHANGES = 150, LONGEST = 300, LATE_TAG = 30000, LATE_WORD = 42 };

enum { STARTED, PACKET_IS_BEGUN, ALL_MAY_RETURN };

static dn_endpoint *endpoint_to(int peer)
{
    return dn_endpoint_to(dn_world_peer(peer), dn_context_vci(dn_world->context));
}

static bool has_fastbox(int peer)
{
    return endpoint_to(peer)->queue != endpoint_to(peer)->shared_queue;
}

static long fastboxes_polled(void)
{
    const dn_receive_queues *queues = &dn_vci_of(dn_world->context)->receive_queues;
    return queues->end - queues->readers - 1;
}

/* A packet that reaches the wrong rank, or comes out of turn, shows in its tag or its bytes. */
static void exchange(int peer, int count)
{
    unsigned char *out = new_pattern(LONGEST, rank + peer), in[LONGEST];
    for (int i = 0; i < count; i++) {
        int length = i % 4 ? i % 33 : i % LONGEST;
        MPI_Request request;
        MPI_Status status;
        MPI_Irecv(in, LONGEST, MPI_BYTE, peer, MPI_ANY_TAG, WORLD, &request);
        MPI_Send(out, length, MPI_BYTE, peer, i, WORLD);
        MPI_Wait(&request, &status);
        check_status(&status, peer, i, length);
        check_pattern(in, 0, length, rank + peer);
    }
    free(out);
}

static void stay_outside(const atomic_int *stage, int until)
{
    while (*stage < until)
        usleep(2000);
}

static void be_the_hub(atomic_int *stage)
{
    int last = size - 1, word = 0;
    exchange(STRAGGLER, EXCHANGES);
    stay_outside(stage, PACKET_IS_BEGUN);
    for (int peer = STRAGGLER + 1; peer < last; peer++)
        exchange(peer, EXCHANGES);
    exchange(last, 10 * EXCHANGES);
    CHECK(has_fastbox(last));
    CHECK_EQUAL(fastboxes_polled(), 1);

    *stage = ALL_MAY_RETURN;
    MPI_Recv(&word, 1, MPI_INT, STRAGGLER, LATE_TAG, WORLD, MPI_STATUS_IGNORE);
    CHECK_EQUAL(word, LATE_WORD);
    for (int peer = 1; peer < last; peer++)
        exchange(peer, EXCHANGES);
}

static void straggle(atomic_int *stage)
{
    CHECK(has_fastbox(HUB));
    dn_draft draft = dn_packet_reserve(endpoint_to(HUB), sizeof(int));
    *stage = PACKET_IS_BEGUN;
    stay_outside(stage, ALL_MAY_RETURN);
    memcpy(draft.payload, &(int){LATE_WORD}, sizeof(int));
    dn_packet_publish(endpoint_to(HUB), draft, DN_EAGER, dn_envelope_from(dn_world, rank, LATE_TAG));
}

int main(void)
{
    start();
    MPI_Win window;
    atomic_int *stage;
    MPI_Win_allocate_shared(sizeof *stage, 1, MPI_INFO_NULL, WORLD, &stage, &window);
    atomic_init(stage, STARTED);
    MPI_Win_shared_query(window, HUB, &(MPI_Aint){0}, &(int){0}, &stage);
    MPI_Barrier(WORLD);

    if (rank == HUB) {
        be_the_hub(stage);
    } else if (rank == size - 1) {
        exchange(HUB, 10 * EXCHANGES);
        CHECK(has_fastbox(HUB));
    } else {
        exchange(HUB, EXCHANGES);
        if (rank == STRAGGLER)
            straggle(stage);
        else if (rank % 2)
            stay_outside(stage, ALL_MAY_RETURN);
        exchange(HUB, EXCHANGES);
    }
    MPI_Win_free(&window);
    return MPI_Finalize();
}
