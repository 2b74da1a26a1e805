/* call/link.c: sending and receiving. */
#include "link.h"

void dn_link_send_long(const dn_link *link, const dn_bytes *bytes, int rank)
{
    MPI_Send(NULL, 0, MPI_BYTE, rank, DN_TAG_SHORT, link->comm);
    MPI_Send_c(bytes->data, (MPI_Count)bytes->size, MPI_BYTE, rank, DN_TAG_LONG, link->comm);
}

void dn_link_start(dn_link *link, const void *data, MPI_Count count, MPI_Datatype type, int rank, int tag)
{
    MPI_Isend_c(data, count, type, rank, tag, link->comm, dn_outbox_add(&link->outbox));
}

void dn_link_post(dn_link *link, const dn_bytes *bytes, int rank)
{
    bool is_short = dn_link_is_short(bytes);
    dn_link_start(link, bytes->data, is_short ? (MPI_Count)bytes->size : 0, MPI_BYTE, rank, DN_TAG_SHORT);
    if (!is_short)
        dn_link_start(link, bytes->data, (MPI_Count)bytes->size, MPI_BYTE, rank, DN_TAG_LONG);
}

void dn_link_keep(dn_link *link, dn_bytes *bytes)
{
    dn_outbox_keep(&link->outbox, &(dn_backing){.memory = *bytes});
    *bytes = (dn_bytes){0};
}

void dn_link_tell_all(dn_link *link, dn_bytes *bytes, int tag)
{
    for (int rank = 0; rank < link->address.senders; rank++)
        dn_link_start(link, bytes->data, (MPI_Count)bytes->size, MPI_BYTE, link->first_remote + rank, tag);
    dn_link_keep(link, bytes);
}

void dn_link_close(dn_link *link)
{
    dn_outbox_free(&link->outbox);
    MPI_Comm_free(&link->comm);
}

void dn_link_abandon(dn_link *link)
{
    dn_outbox_free(&link->outbox);
    link->comm = MPI_COMM_NULL;
}

bool dn_link_has(const dn_link *link, int rank, int tag)
{
    int found;
    MPI_Iprobe(rank, tag, link->comm, &found, MPI_STATUS_IGNORE);
    return found;
}

size_t dn_link_probe(const dn_link *link, int rank, int tag)
{
    MPI_Status status;
    MPI_Count size;
    MPI_Probe(rank, tag, link->comm, &status);
    MPI_Get_count_c(&status, MPI_BYTE, &size);
    return (size_t)size;
}

void dn_link_receive_any(const dn_link *link, int rank, int tag, dn_bytes *bytes)
{
    size_t size = dn_link_probe(link, rank, tag);
    MPI_Recv_c(dn_bytes_extend(bytes, size), (MPI_Count)size, MPI_BYTE, rank, tag, link->comm,
               MPI_STATUS_IGNORE);
}
