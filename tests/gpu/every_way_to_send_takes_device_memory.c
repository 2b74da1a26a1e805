/* ranks: 2 1 */
/* machines: 1+1 */
/* stand-in: noimport */
/* Each mode and form of sending and receiving, with kinds of memory that each rank draws for itself. */
#include "ring.h"

#define WORLD MPI_COMM_WORLD
#define TO_NEXT(buffer) (buffer)->data, (int)(buffer)->size, MPI_BYTE, next, 0
#define FROM_PREVIOUS(buffer) (buffer)->data, (int)(buffer)->size, MPI_BYTE, previous, 0

enum { PARTITIONS = 3 };

typedef int blocking_send(const void *, int, MPI_Datatype, int, int, MPI_Comm);
typedef int requested_send(const void *, int, MPI_Datatype, int, int, MPI_Comm, MPI_Request *);

static const struct {
    const char *name;
    blocking_send *blocking;
    requested_send *nonblocking, *persistent;
} modes[] = {
    {"a standard send", MPI_Send, MPI_Isend, MPI_Send_init},
    {"a synchronous send", MPI_Ssend, MPI_Issend, MPI_Ssend_init},
    {"a buffered send", MPI_Bsend, MPI_Ibsend, MPI_Bsend_init},
    {"a ready send", MPI_Rsend, MPI_Irsend, MPI_Rsend_init},
};

static uint64_t round_number;
static random_state own;

static void send_in_every_mode(const guarded *out, const guarded *in)
{
    MPI_Request requests[2];
    MPI_Recv_init(FROM_PREVIOUS(in), WORLD, &requests[0]);
    for (int mode = 0; mode < COUNT(modes); mode++) {
        for (int turn = 0; turn < 4; turn++) {
            if (turn == 2)
                modes[mode].persistent(TO_NEXT(out), WORLD, &requests[1]);
            ring_load(out, in, ++round_number);
            MPI_Start(&requests[0]);
            MPI_Barrier(WORLD);
            if (turn == 0)
                modes[mode].blocking(TO_NEXT(out), WORLD);
            else if (turn == 1)
                modes[mode].nonblocking(TO_NEXT(out), WORLD, &requests[1]);
            else
                MPI_Start(&requests[1]);
            MPI_Waitall(turn == 0 ? 1 : 2, requests, MPI_STATUSES_IGNORE);
            ring_check(out, in, modes[mode].name);
        }
        MPI_Request_free(&requests[1]);
    }
    MPI_Request_free(&requests[0]);
}

/* Once a send is complete its buffer is the program's again, however late the receive comes. */
static void overwrite_after_buffered_send(const guarded *out, const guarded *in, memory_kind attached_kind)
{
    guarded attached = guarded_new(attached_kind, out->size + MPI_BSEND_OVERHEAD, 3);
    MPI_Comm_attach_buffer(WORLD, attached.data, (int)attached.size);
    ring_load(out, in, ++round_number);
    MPI_Bsend(TO_NEXT(out), WORLD);
    guarded_load(out, 0);
    gpu_finish_writes(out->data);
    MPI_Barrier(WORLD);
    MPI_Recv(FROM_PREVIOUS(in), WORLD, MPI_STATUS_IGNORE);
    ring_check(out, in, "a send through an attached buffer");

    void *detached;
    int size;
    MPI_Comm_detach_buffer(WORLD, &detached, &size);
    CHECK_EQUAL(detached, attached.data);
    CHECK_EQUAL(size, attached.size);
    gpu_read(attached.expected, attached.data, attached.size);
    CHECK_GUARDED(&attached, "attaching");
    guarded_free(&attached);
}

static void buffer_anywhere(const guarded *out, const guarded *in)
{
    overwrite_after_buffered_send(out, in, HOST_MEMORY);
    overwrite_after_buffered_send(out, in, gpu_draw_device_kind(&own));
}

/* A partition is written only just before it is ready, and read as soon as it has arrived. */
static void send_partitions(const guarded *out, const guarded *in)
{
    size_t part = out->size / PARTITIONS;
    char *early = malloc(part);
    MPI_Request requests[2];
    MPI_Precv_init(in->data, PARTITIONS, (int)part, MPI_BYTE, previous, 0, WORLD, MPI_INFO_NULL,
                   &requests[0]);
    MPI_Psend_init(out->data, PARTITIONS, (int)part, MPI_BYTE, next, 0, WORLD, MPI_INFO_NULL, &requests[1]);
    for (int run = 0; run < 2; run++) {
        fill_from_key(out->expected, out->size, key_of(rank, ++round_number));
        fill_from_key(in->expected, in->size, key_of(previous, round_number));
        MPI_Startall(2, requests);
        for (int i = PARTITIONS; i-- > 0;) {
            gpu_write(out->data + i * part, out->expected + i * part, part);
            MPI_Pready(i, requests[1]);
        }
        for (int has_arrived = 0; !has_arrived;)
            MPI_Parrived(requests[0], 1, &has_arrived);
        gpu_read(early, in->data + part, part);
        for (size_t i = 0; i < part; i++)
            CHECK_EQUAL(early[i], in->expected[part + i]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        ring_check(out, in, "a partitioned message");
    }
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
    free(early);
}

static void exchange(const guarded *out, const guarded *in)
{
    MPI_Request request;
    ring_load(out, in, ++round_number);
    MPI_Isendrecv(TO_NEXT(out), FROM_PREVIOUS(in), WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    ring_check(out, in, "MPI_Isendrecv");

    ring_load(out, out, ++round_number);
    MPI_Sendrecv_replace(TO_NEXT(out), previous, 0, WORLD, MPI_STATUS_IGNORE);
    CHECK_GUARDED(out, "MPI_Sendrecv_replace");

    ring_load(in, in, ++round_number);
    MPI_Isendrecv_replace(TO_NEXT(in), previous, 0, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK_GUARDED(in, "MPI_Isendrecv_replace");
}

static void receive_what_was_probed(const guarded *out, const guarded *in)
{
    for (int blocks = 0; blocks < 2; blocks++) {
        MPI_Request requests[2] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
        MPI_Message message;
        MPI_Status status;
        int count;
        ring_load(out, in, ++round_number);
        MPI_Isend(TO_NEXT(out), WORLD, &requests[0]);
        MPI_Mprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &message, &status);
        MPI_Get_count(&status, MPI_BYTE, &count);
        CHECK_EQUAL(count, in->size);
        if (blocks)
            MPI_Mrecv(in->data, count, MPI_BYTE, &message, MPI_STATUS_IGNORE);
        else
            MPI_Imrecv(in->data, count, MPI_BYTE, &message, &requests[1]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        ring_check(out, in, "a matched receive");
    }
}

static void truncate_a_message(const guarded *out, const guarded *in)
{
    MPI_Request send;
    int room = (int)in->size * 2 / 3;
    guarded_load(out, key_of(rank, ++round_number));
    fill_from_key(in->expected, room, key_of(previous, round_number));
    MPI_Isend(TO_NEXT(out), WORLD, &send);
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    CHECK_ERROR(MPI_Recv(in->data, room, MPI_BYTE, previous, 0, WORLD, MPI_STATUS_IGNORE), MPI_ERR_TRUNCATE);
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_ARE_FATAL);
    MPI_Wait(&send, MPI_STATUS_IGNORE);
    ring_check(out, in, "a truncated message");
}

static int cancel_and_wait(MPI_Request *request)
{
    MPI_Status status;
    int is_cancelled;
    MPI_Cancel(request);
    MPI_Wait(request, &status);
    MPI_Test_cancelled(&status, &is_cancelled);
    return is_cancelled;
}

/* A send that could not be cancelled must arrive. */
static void cancel(const guarded *out, const guarded *in)
{
    MPI_Request receive, send;
    MPI_Irecv(FROM_PREVIOUS(in), WORLD, &receive);
    CHECK_EQUAL(cancel_and_wait(&receive), true);
    CHECK_GUARDED(in, "a cancelled receive");
    MPI_Barrier(WORLD);

    guarded_load(out, key_of(rank, ++round_number));
    MPI_Isend(TO_NEXT(out), WORLD, &send);
    int is_cancelled = cancel_and_wait(&send);
    MPI_Sendrecv_replace(&is_cancelled, 1, MPI_INT, next, 1, previous, 1, WORLD, MPI_STATUS_IGNORE);
    if (!is_cancelled) {
        fill_from_key(in->expected, in->size, key_of(previous, round_number));
        MPI_Recv(FROM_PREVIOUS(in), WORLD, MPI_STATUS_IGNORE);
    }
    ring_check(out, in, "a cancelled send");
    ring_shift(out, in, ++round_number, WORLD);
}

/* A long message is not overtaken by a short one that is ready sooner, nor the device's by the host's. */
static void keep_order(const guarded *out, const guarded *in)
{
    MPI_Request sends[2];
    int sent = rank, received = -1;
    ring_load(out, in, ++round_number);
    MPI_Isend(TO_NEXT(out), WORLD, &sends[0]);
    MPI_Isend(&sent, 1, MPI_INT, next, 0, WORLD, &sends[1]);
    MPI_Recv(FROM_PREVIOUS(in), WORLD, MPI_STATUS_IGNORE);
    MPI_Recv(&received, 1, MPI_INT, previous, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Waitall(2, sends, MPI_STATUSES_IGNORE);
    CHECK_EQUAL(received, previous);
    ring_check(out, in, "the first of two messages");
}

int main(void)
{
    static const int part_sizes[] = {1, 1001, 23333, 400001};
    static void (*const ways[])(const guarded *, const guarded *) = {
        send_in_every_mode,      buffer_anywhere,    send_partitions, exchange,
        receive_what_was_probed, truncate_a_message, cancel,          keep_order};
    ring_start();
    own.seed = rank;
    MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
    for (int size = 0; size < COUNT(part_sizes); size++)
        for (int way = 0; way < COUNT(ways); way++)
            for (int turn = 0; turn < 3; turn++) {
                memory_kind from = turn == 0 ? PLAIN_MEMORY : gpu_draw_kind(&own);
                memory_kind to = turn == 0 ? PLAIN_MEMORY : gpu_draw_kind(&own);
                guarded out = guarded_new(from, PARTITIONS * part_sizes[size], turn);
                guarded in = guarded_new(to, out.size, 5 * turn);
                ways[way](&out, &in);
                MPI_Barrier(WORLD);
                guarded_free(&out);
                guarded_free(&in);
            }
    return MPI_Finalize();
}
