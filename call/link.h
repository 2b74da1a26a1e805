/* call/link.h: the private communicator of the two groups, and the sending and receiving on it.
 *
 * It holds the servers and then the clients. A header or bundle that is short is one message, which meets a
 * receive of fixed size. A long one is an empty message, and then a second whose size a probe tells.
 *
 * A blocking send goes only to a process that is sure to receive it without the program's help. Every other
 * send waits in the outbox, so a server is never held up by a client that has not asked for its
 * answer yet. */
#pragma once

#include "header.h"
#include "outbox.h"

enum { DN_HUB = 0 };

enum {
    DN_TAG_SHORT,
    DN_TAG_LONG,
    DN_TAG_PAYLOAD,
    DN_TAG_NOTICE,
    DN_TAG_ALL_ANSWERED /* empty, from the hub to a server that has failed */
};

typedef struct {
    MPI_Comm comm; /* MPI_COMM_NULL once it is closed */
    dunlin_side side;
    dn_address address; /* the senders are the other group */
    int first_remote;   /* the rank in `comm` of the other group's rank 0 */
    dn_outbox outbox;
} dn_link;

/* Local. Finds this rank's place in the two groups. */
dunlin_failure *dn_link_locate(dn_link *link, MPI_Comm intercomm, dunlin_side side);

/* Collective over both groups. A server passes its catalogue, and a client gets it. If any process passes a
 * failure, or they do not fit together, all of them fail and no link is left open. */
dunlin_failure *dn_link_open(dn_link *link, MPI_Comm intercomm, dn_bytes *catalogue, dunlin_failure *own);

/* It does not wait for the outbox. */
void dn_link_close(dn_link *link);

/* The same, where messages may still arrive. The communicator is not freed, since an MPI may refuse that, or
 * deliver them to a later communicator. */
void dn_link_abandon(dn_link *link);

/* For MPI_Pack and MPI_Unpack. A program with only a session has no MPI_COMM_SELF. */
DN_INLINE MPI_Comm dn_link_packing_comm(const dn_link *link)
{
    return link->comm != MPI_COMM_NULL ? link->comm : MPI_COMM_SELF;
}

void dn_link_send_long(const dn_link *link, const dn_bytes *bytes, int rank);

/* An empty one, which only a faulty sender makes, counts as long: alone it would pass for an announcement. */
DN_INLINE bool dn_link_is_short(const dn_bytes *bytes)
{
    return bytes->size > 0 && bytes->size <= DN_MOST_SHORT;
}

/* Sends a header or a bundle. Ranks are those of the link's communicator. */
DN_INLINE void dn_link_send(const dn_link *link, const dn_bytes *bytes, int rank)
{
    if (dn_likely(dn_link_is_short(bytes)))
        MPI_Send(bytes->data, (int)bytes->size, MPI_BYTE, rank, DN_TAG_SHORT, link->comm);
    else
        dn_link_send_long(link, bytes, rank);
}

/* Starts a send of any message, and puts it into the outbox. */
void dn_link_start(dn_link *link, const void *data, MPI_Count count, MPI_Datatype type, int rank, int tag);

/* Starts to send a header or a bundle. The bytes must then be given to dn_link_keep, unchanged. */
void dn_link_post(dn_link *link, const dn_bytes *bytes, int rank);

/* Takes the memory, and frees it when all sends started so far are over. */
void dn_link_keep(dn_link *link, dn_bytes *bytes);

/* Starts to send these bytes to each rank of the other group, and keeps them. */
void dn_link_tell_all(dn_link *link, dn_bytes *bytes, int tag);

/* Whether a message is there. */
bool dn_link_has(const dn_link *link, int rank, int tag);

/* False if the message only announced a long one. */
DN_INLINE bool dn_link_receive_short(const dn_link *link, int rank, dn_bytes *bytes)
{
    MPI_Status status;
    int size;
    MPI_Recv(dn_bytes_reserve(bytes, DN_MOST_SHORT), DN_MOST_SHORT, MPI_BYTE, rank, DN_TAG_SHORT, link->comm,
             &status);
    MPI_Get_count(&status, MPI_BYTE, &size);
    bytes->size += (size_t)size;
    return size > 0;
}

/* Waits for a message, and gives its size. Memory follows that, and not what a header claims. */
size_t dn_link_probe(const dn_link *link, int rank, int tag);

/* Waits for a message of any size, and adds it to `bytes`. */
void dn_link_receive_any(const dn_link *link, int rank, int tag, dn_bytes *bytes);

/* Waits for a header or a bundle, and adds it to `bytes`. */
DN_INLINE void dn_link_receive(const dn_link *link, int rank, dn_bytes *bytes)
{
    if (dn_unlikely(!dn_link_receive_short(link, rank, bytes)))
        dn_link_receive_any(link, rank, DN_TAG_LONG, bytes);
}
