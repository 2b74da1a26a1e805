/* Messages. Where a case is between ranks 0 and 1, any others only wait. The rest go round a ring. */
#include <pthread.h>
#include <stdlib.h>

#include "harness.h"

enum { IN_FLIGHT = 64, PARTITIONS = 8, ROUNDS_IN_A_THREAD = 500 };

/* Half a round trip. */
CASE(latency)
{
    operations = 2;
    while (timing()) {
        for (int sender = 0; sender < 2 && rank < 2; sender++) {
            if (rank == sender) {
                fill(out, step);
                MPI_Send(out, words, MPI_DOUBLE, !rank, 0, WORLD);
            } else {
                MPI_Recv(in, words, MPI_DOUBLE, !rank, 0, WORLD, MPI_STATUS_IGNORE);
                REQUIRE(holds(in, step));
            }
        }
    }
}

/* The same, while the program writes and reads every byte, as an application does. */
CASE(latency_touched)
{
    long *message = (long *)(void *)out, *answer = (long *)(void *)in;
    operations = 2;
    while (timing()) {
        long count = words, value = step, difference = 0;
        for (int sender = 0; sender < 2 && rank < 2; sender++) {
            if (rank == sender) {
                for (long i = 0; i < count; i++)
                    message[i] = value;
                MPI_Send(message, words, MPI_LONG, !rank, 0, WORLD);
            } else {
                MPI_Recv(answer, words, MPI_LONG, !rank, 0, WORLD, MPI_STATUS_IGNORE);
                for (long i = 0; i < count; i++)
                    difference |= answer[i] ^ value;
            }
        }
        REQUIRE(difference == 0);
    }
}

/* One of many nonblocking messages in flight. */
CASE(stream)
{
    MPI_Request requests[IN_FLIGHT];
    make_room((long)IN_FLIGHT * words);
    operations = IN_FLIGHT;
    while (timing()) {
        if (rank == 0) {
            fill_blocks(out, IN_FLIGHT, step);
            for (long i = 0; i < IN_FLIGHT; i++)
                MPI_Isend(out + i * words, words, MPI_DOUBLE, 1, 0, WORLD, &requests[i]);
            MPI_Waitall(IN_FLIGHT, requests, MPI_STATUSES_IGNORE);
            MPI_Recv(NULL, 0, MPI_BYTE, 1, 0, WORLD, MPI_STATUS_IGNORE);
        } else if (rank == 1) {
            for (long i = 0; i < IN_FLIGHT; i++)
                MPI_Irecv(in + i * words, words, MPI_DOUBLE, 0, 0, WORLD, &requests[i]);
            MPI_Waitall(IN_FLIGHT, requests, MPI_STATUSES_IGNORE);
            REQUIRE(blocks_hold(in, IN_FLIGHT, step));
            MPI_Send(NULL, 0, MPI_BYTE, 0, 0, WORLD);
        }
    }
}

static void send_to_posted_receive(int send(const void *, int, MPI_Datatype, int, int, MPI_Comm))
{
    while (timing()) {
        MPI_Request request;
        fill(out, step + rank);
        MPI_Irecv(in, words, MPI_DOUBLE, left, 0, WORLD, &request);
        send(out, words, MPI_DOUBLE, right, 0, WORLD);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        REQUIRE(holds(in, step + left));
    }
}

CASE(exchange)
{
    send_to_posted_receive(MPI_Send);
}

CASE(ssend)
{
    send_to_posted_receive(MPI_Ssend);
}

CASE(bsend)
{
    int room = 4 * size * (amount + MPI_BSEND_OVERHEAD);
    void *buffer = malloc(room);
    MPI_Buffer_attach(buffer, room);
    while (timing()) {
        fill(out, step + rank);
        MPI_Bsend(out, words, MPI_DOUBLE, right, 0, WORLD);
        MPI_Recv(in, words, MPI_DOUBLE, left, 0, WORLD, MPI_STATUS_IGNORE);
        REQUIRE(holds(in, step + left));
    }
    MPI_Buffer_detach(&buffer, &room);
    free(buffer);
}

CASE(sendrecv_replace)
{
    while (timing()) {
        fill(in, step + rank);
        MPI_Sendrecv_replace(in, words, MPI_DOUBLE, right, 0, left, 0, WORLD, MPI_STATUS_IGNORE);
        REQUIRE(holds(in, step + left));
    }
}

/* The receiver knows neither the source, nor the tag, nor the length. */
CASE(mprobe)
{
    while (timing()) {
        MPI_Request request;
        MPI_Message message;
        MPI_Status status;
        int count;
        fill(out, step + rank);
        MPI_Isend(out, words, MPI_DOUBLE, right, 0, WORLD, &request);
        MPI_Mprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &message, &status);
        MPI_Get_count(&status, MPI_DOUBLE, &count);
        MPI_Mrecv(in, count, MPI_DOUBLE, &message, MPI_STATUS_IGNORE);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        REQUIRE(holds(in, step + left));
    }
}

/* The receiver spins on MPI_Iprobe. */
CASE(poll)
{
    while (timing()) {
        MPI_Request request;
        fill(out, step + rank);
        MPI_Isend(out, words, MPI_DOUBLE, right, 0, WORLD, &request);
        for (int has_come = false; !has_come;)
            MPI_Iprobe(MPI_ANY_SOURCE, 0, WORLD, &has_come, MPI_STATUS_IGNORE);
        MPI_Recv(in, words, MPI_DOUBLE, left, 0, WORLD, MPI_STATUS_IGNORE);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        REQUIRE(holds(in, step + left));
    }
}

CASE(persistent)
{
    MPI_Request requests[2];
    MPI_Recv_init(in, words, MPI_DOUBLE, left, 0, WORLD, &requests[0]);
    MPI_Send_init(out, words, MPI_DOUBLE, right, 0, WORLD, &requests[1]);
    while (timing()) {
        fill(out, step + rank);
        MPI_Startall(2, requests);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        REQUIRE(holds(in, step + left));
    }
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
}

/* A message of several partitions of AMOUNT bytes. */
CASE(partitioned)
{
    MPI_Request requests[2];
    make_room((long)PARTITIONS * words);
    MPI_Precv_init(in, PARTITIONS, words, MPI_DOUBLE, left, 0, WORLD, MPI_INFO_NULL, &requests[0]);
    MPI_Psend_init(out, PARTITIONS, words, MPI_DOUBLE, right, 0, WORLD, MPI_INFO_NULL, &requests[1]);
    while (timing()) {
        MPI_Startall(2, requests);
        fill_blocks(out, PARTITIONS, step + rank);
        for (int i = 0; i < PARTITIONS; i++)
            MPI_Pready(i, requests[1]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        REQUIRE(blocks_hold(in, PARTITIONS, step + left));
    }
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
}

/* In the next three cases AMOUNT counts messages, of one word and with a tag each. The figure is for one. */
static MPI_Request *prepare_many(void)
{
    operations = amount;
    make_room(amount);
    return calloc(amount, sizeof(MPI_Request));
}

/* They are finished one by one. */
CASE(waitany)
{
    MPI_Request *requests = prepare_many();
    while (timing()) {
        for (int tag = 0; tag < amount; tag++)
            MPI_Irecv(&in[tag], 1, MPI_DOUBLE, left, tag, WORLD, &requests[tag]);
        for (int tag = 0; tag < amount; tag++)
            MPI_Send(&(double){step + tag}, 1, MPI_DOUBLE, right, tag, WORLD);
        for (int i = 0, tag; i < amount; i++) {
            MPI_Waitany(amount, requests, &tag, MPI_STATUS_IGNORE);
            REQUIRE(in[tag] == step + tag);
        }
    }
    free(requests);
}

/* They arrive in the reverse order of their receives. */
CASE(match_posted)
{
    MPI_Request *requests = prepare_many();
    while (timing()) {
        for (int tag = 0; rank == 1 && tag < amount; tag++)
            MPI_Irecv(&in[tag], 1, MPI_DOUBLE, 0, tag, WORLD, &requests[tag]);
        MPI_Barrier(WORLD);
        for (int tag = amount - 1; rank == 0 && tag >= 0; tag--)
            MPI_Send(&(double){step + tag}, 1, MPI_DOUBLE, 1, tag, WORLD);
        MPI_Waitall(rank == 1 ? amount : 0, requests, MPI_STATUSES_IGNORE);
        for (int tag = 0; rank == 1 && tag < amount; tag++)
            REQUIRE(in[tag] == step + tag);
    }
    free(requests);
}

/* They wait unreceived, and the newest is taken first. */
CASE(match_unexpected)
{
    MPI_Request *requests = prepare_many();
    while (timing()) {
        for (int tag = 0; rank == 0 && tag < amount; tag++) {
            out[tag] = step + tag;
            MPI_Isend(&out[tag], 1, MPI_DOUBLE, 1, tag, WORLD, &requests[tag]);
        }
        for (int tag = amount - 1; rank == 1 && tag >= 0; tag--) {
            MPI_Recv(in, 1, MPI_DOUBLE, 0, tag, WORLD, MPI_STATUS_IGNORE);
            REQUIRE(*in == step + tag);
        }
        MPI_Waitall(rank == 0 ? amount : 0, requests, MPI_STATUSES_IGNORE);
        MPI_Barrier(WORLD);
    }
    free(requests);
}

/* One rank starts a send and computes for a millisecond. The other receives, and then computes as long. */
CASE(overlap_send)
{
    while (timing()) {
        MPI_Request request = MPI_REQUEST_NULL;
        if (rank == 0) {
            fill(out, step);
            MPI_Isend(out, words, MPI_DOUBLE, 1, 0, WORLD, &request);
        } else if (rank == 1) {
            MPI_Recv(in, words, MPI_DOUBLE, 0, 0, WORLD, MPI_STATUS_IGNORE);
            REQUIRE(holds(in, step));
        }
        compute(1000);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        MPI_Barrier(WORLD);
    }
}

static void *exchange_in_thread(void *communicator)
{
    MPI_Comm comm = *(MPI_Comm *)communicator;
    MPI_Request requests[2 * IN_FLIGHT];
    long arrived[IN_FLIGHT];
    for (long round = 0; round < ROUNDS_IN_A_THREAD; round++) {
        for (int i = 0; i < IN_FLIGHT; i++)
            MPI_Irecv(&arrived[i], 1, MPI_LONG, left, 0, comm, &requests[i]);
        for (int i = 0; i < IN_FLIGHT; i++)
            MPI_Isend(&round, 1, MPI_LONG, right, 0, comm, &requests[IN_FLIGHT + i]);
        MPI_Waitall(2 * IN_FLIGHT, requests, MPI_STATUSES_IGNORE);
        for (int i = 0; i < IN_FLIGHT; i++)
            REQUIRE(arrived[i] == round);
    }
    return NULL;
}

/* One message of a rank, while AMOUNT threads send on a communicator each. A lone rank sends to itself. */
CASE(threads)
{
    MPI_Comm comms[amount];
    pthread_t threads[amount];
    int level;
    MPI_Query_thread(&level);
    REQUIRE(level == MPI_THREAD_MULTIPLE);
    for (int i = 0; i < amount; i++)
        MPI_Comm_dup(WORLD, &comms[i]);
    operations = amount * ROUNDS_IN_A_THREAD * IN_FLIGHT;
    while (timing()) {
        for (int i = 0; i < amount; i++)
            pthread_create(&threads[i], NULL, exchange_in_thread, &comms[i]);
        for (int i = 0; i < amount; i++)
            pthread_join(threads[i], NULL);
    }
    for (int i = 0; i < amount; i++)
        MPI_Comm_free(&comms[i]);
}
