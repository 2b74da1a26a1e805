/* call/link.h: the private communicator of the two groups, and the sending and receiving on it.
 *
 * It holds the servers and then the clients. A header or bundle that is short is one message, which meets a
 * receive of fixed size. A long one is an empty message, and then a second whose size a probe tells.
 *
 * A blocking send goes only to a process that is sure to receive it without the program's help. Every other
 * send waits in the outbox, so a server is never held up by a client that has not asked for its
 * answer yet. */
#pragma once

#include "draft.h"

enum { DN_HUB = 0 };
enum { DN_TAG_SHORT, DN_TAG_LONG, DN_TAG_PAYLOAD };

typedef struct {
    dn_bytes entries; /* sends and the memory that they read, oldest first */
    size_t done;      /* the bytes of `entries` that are over */
    size_t memory;
} dn_outbox;

typedef struct {
    MPI_Comm comm;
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

/* Waits for the outbox. */
void dn_link_close(dn_link *link);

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

/* Starts a send. The bytes must then be given to dn_link_keep, and not be changed until then. */
void dn_link_post(dn_link *link, const dn_bytes *bytes, int rank);

/* Takes the memory, and frees it when all sends posted so far are over. */
void dn_link_keep(dn_link *link, dn_bytes *bytes);

void dn_link_post_payloads(dn_link *link, dn_header_draft *draft);

/* Frees what has left the outbox. If `bounded`, it waits while too much is left. */
void dn_link_tidy(dn_link *link, bool bounded);

DN_INLINE bool dn_link_is_busy(const dn_link *link)
{
    return link->outbox.entries.size > 0;
}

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

void dn_link_receive_long(const dn_link *link, int rank, dn_bytes *bytes);

/* Waits for a header or a bundle, and adds it to `bytes`. */
DN_INLINE void dn_link_receive(const dn_link *link, int rank, dn_bytes *bytes)
{
    if (dn_unlikely(!dn_link_receive_short(link, rank, bytes)))
        dn_link_receive_long(link, rank, bytes);
}

/* A bundle from the other group and this rank's payloads, while they arrive and afterwards. It starts as {0},
 * and keeps its memory from call to call. */
typedef struct {
    enum { DN_AWAITING_BUNDLE, DN_AWAITING_LONG_BUNDLE, DN_AWAITING_PAYLOADS } stage;
    int sender;      /* whose payload is next */
    bool in_transit; /* `request` is active */
    MPI_Request request;

    dn_bytes bundle;
    dn_bytes *payloads;
    dn_header *headers;
    unsigned flags; /* the union of the headers' */
} dn_mail;

/* Receives the hub's next bundle, and the payloads that it lists. Unless told to wait, it does what it can
 * and is false if it must be called again. */
bool dn_mail_receive(dn_mail *mail, const dn_link *link, bool wait);

/* The later steps of that, for one who has filled `bundle` itself. */
void dn_mail_parse(dn_mail *mail, const dn_link *link);
bool dn_mail_receive_payloads(dn_mail *mail, const dn_link *link, bool wait);

void dn_mail_free(dn_mail *mail, const dn_link *link);
