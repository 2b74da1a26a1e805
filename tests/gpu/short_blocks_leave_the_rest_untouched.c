/* ranks: 3 */
/* machines: 2+1 */
/* As in coll/short_blocks_are_delivered.c, receivers have room for more than comes. A copy of all the room
 * back to the device would overwrite the rest. */
#include "ring.h"

enum { ROOT = 1 };

static uint64_t round_number;

static void broadcast(const guarded *out, const guarded *in, int sent, int room)
{
    guarded_load(out, ++round_number);
    if (rank != ROOT)
        fill_from_key(in->expected, sent, round_number);
    MPI_Bcast(rank == ROOT ? out->data : in->data, rank == ROOT ? sent : room, MPI_BYTE, ROOT,
              MPI_COMM_WORLD);
    ring_check(out, in, "a short broadcast");
}

static void gather(const guarded *out, const guarded *in, int sent, int room)
{
    guarded_load(out, key_of(rank, ++round_number));
    for (int sender = 0; rank == ROOT && sender < ranks; sender++)
        fill_from_key(in->expected + sender * room, sender == 0 ? room : sent, key_of(sender, round_number));
    MPI_Gather(out->data, rank == 0 ? room : sent, MPI_BYTE, in->data, room, MPI_BYTE, ROOT, MPI_COMM_WORLD);
    ring_check(out, in, "a short gather");
}

static void scatter(const guarded *out, const guarded *in, int sent, int room)
{
    guarded_load(out, ++round_number);
    memcpy(in->expected, out->expected + rank * sent, sent);
    MPI_Scatter(out->data, sent, MPI_BYTE, in->data, room, MPI_BYTE, ROOT, MPI_COMM_WORLD);
    ring_check(out, in, "a short scatter");
}

int main(void)
{
    /* In one pair the sender would take the way for short data, and the receivers that for long. */
    static const int amounts[][2] = {{0, 9}, {6, 10}, {5000, 400000}, {300001, 400000}};
    ring_start();
    random_state own = {rank};
    for (int i = 0; i < COUNT(amounts); i++)
        for (int turn = 0; turn < 4; turn++) {
            int sent = amounts[i][0], room = amounts[i][1];
            guarded out = guarded_new(turn ? gpu_draw_kind(&own) : PLAIN_MEMORY, ranks * room, turn);
            guarded in = guarded_new(turn ? gpu_draw_kind(&own) : PLAIN_MEMORY, ranks * room, 0);
            guarded_load(&in, 0);
            broadcast(&out, &in, sent, room);
            gather(&out, &in, sent, room);
            scatter(&out, &in, sent, room);
            guarded_free(&out);
            guarded_free(&in);
        }
    return MPI_Finalize();
}
