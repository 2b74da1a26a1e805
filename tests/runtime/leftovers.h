/* Operations that a program starts and never waits for. Each rank sends to the next. */
#pragma once

#include "../p2p/pattern.h"
#include "late.h"

/* More short messages than a queue holds, so that some wait to leave, and then one of each protocol. */
enum { SHORT_MESSAGES = 600, MESSAGES = SHORT_MESSAGES + 3, NEVER_SENT = MESSAGES, NEVER_RECEIVED };

typedef struct {
    unsigned char *out[MESSAGES], *in[MESSAGES];
} leftovers;

static inline int size_of_message(int tag)
{
    return tag < SHORT_MESSAGES ? 8 : (int[]){40 << 10, 100 << 10, 3 << 20}[tag - SHORT_MESSAGES];
}

static inline void leave_receives(leftovers *all, MPI_Comm comm)
{
    for (int tag = 0; tag < MESSAGES; tag++) {
        MPI_Request request;
        all->in[tag] = calloc((size_t)size_of_message(tag), 1);
        MPI_Irecv(all->in[tag], size_of_message(tag), MPI_BYTE, tag % 2 ? previous : MPI_ANY_SOURCE, tag,
                  comm, &request);
        MPI_Request_free(&request);
    }
}

static inline void leave_sends(leftovers *all, MPI_Comm comm, bool is_buffered)
{
    for (int tag = 0; tag < MESSAGES; tag++) {
        MPI_Request request;
        all->out[tag] = new_pattern((size_t)size_of_message(tag), rank + tag);
        (is_buffered ? MPI_Ibsend : MPI_Isend)(all->out[tag], size_of_message(tag), MPI_BYTE, next, tag, comm,
                                               &request);
        MPI_Request_free(&request);
    }
}

/* The standard forbids these, but other MPIs end all the same. */
static inline void leave_unmatched(MPI_Comm comm)
{
    static char large[200 << 10], room[8];
    MPI_Request requests[3];
    MPI_Irecv(room, 4, MPI_BYTE, previous, NEVER_SENT, comm, &requests[0]);
    MPI_Irecv(room + 4, 4, MPI_BYTE, MPI_ANY_SOURCE, NEVER_SENT, comm, &requests[1]);
    MPI_Isend(large, sizeof large, MPI_BYTE, next, NEVER_RECEIVED, comm, &requests[2]);
    for (int i = 0; i < 3; i++)
        MPI_Request_free(&requests[i]);
}

/* Odd ranks come late, so there are late senders and late receivers. */
static inline leftovers *leave_all(MPI_Comm comm, bool is_buffered)
{
    leftovers *all = calloc(1, sizeof *all);
    arrive(rank % 2);
    leave_receives(all, comm);
    leave_sends(all, comm, is_buffered);
    return all;
}

/* After the ending, the buffers are the program's again. */
static inline void check_and_free_leftovers(leftovers *all)
{
    for (int tag = MESSAGES - 1; tag >= 0; tag--) {
        memset(all->out[tag], 0, (size_t)size_of_message(tag));
        check_pattern(all->in[tag], 0, (size_t)size_of_message(tag), previous + tag);
        free(all->out[tag]);
        free(all->in[tag]);
    }
    free(all);
}
