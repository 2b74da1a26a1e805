/* call/link.c: sending and receiving headers, bundles and payloads. */
#include "link.h"

#include <stdlib.h>

/* A client whose calls run this far ahead of the servers waits for them. */
enum { MOST_UNSENT_ENTRIES = 1 << 14, MOST_UNSENT_BYTES = 1 << 28 };

typedef struct {
    MPI_Request request;
    dn_bytes memory;
} outbox_entry;

void dn_link_send_long(const dn_link *link, const dn_bytes *bytes, int rank)
{
    MPI_Send(NULL, 0, MPI_BYTE, rank, DN_TAG_SHORT, link->comm);
    MPI_Send_c(bytes->data, (MPI_Count)bytes->size, MPI_BYTE, rank, DN_TAG_LONG, link->comm);
}

static void post(dn_link *link, const void *data, size_t size, int rank, int tag)
{
    outbox_entry entry = {0};
    MPI_Isend_c(data, (MPI_Count)size, MPI_BYTE, rank, tag, link->comm, &entry.request);
    dn_bytes_add(&link->outbox.entries, &entry, sizeof entry);
}

void dn_link_post(dn_link *link, const dn_bytes *bytes, int rank)
{
    bool is_short = dn_link_is_short(bytes);
    post(link, bytes->data, is_short ? bytes->size : 0, rank, DN_TAG_SHORT);
    if (!is_short)
        post(link, bytes->data, bytes->size, rank, DN_TAG_LONG);
}

void dn_link_keep(dn_link *link, dn_bytes *bytes)
{
    dn_bytes_add(&link->outbox.entries, &(outbox_entry){MPI_REQUEST_NULL, *bytes}, sizeof(outbox_entry));
    link->outbox.memory += bytes->size;
    *bytes = (dn_bytes){0};
}

void dn_link_post_payloads(dn_link *link, dn_header_draft *draft)
{
    for (int receiver = 0; receiver < draft->receivers; receiver++) {
        dn_bytes *payload = &draft->payloads[receiver];
        if (payload->size > 0) {
            post(link, payload->data, payload->size, link->first_remote + receiver, DN_TAG_PAYLOAD);
            dn_link_keep(link, payload);
        }
    }
}

static bool complete(MPI_Request *request, bool wait)
{
    int done = true;
    if (wait)
        MPI_Wait(request, MPI_STATUS_IGNORE);
    else
        MPI_Test(request, &done, MPI_STATUS_IGNORE);
    return done;
}

/* Entries end in order, so memory outlives all the sends before it. */
static bool end_oldest(dn_outbox *outbox, bool wait)
{
    outbox_entry *entry = (void *)(outbox->entries.data + outbox->done);
    if (entry->request != MPI_REQUEST_NULL && !complete(&entry->request, wait))
        return false;
    outbox->memory -= entry->memory.size;
    dn_bytes_free(&entry->memory);
    outbox->done += sizeof *entry;
    if (2 * outbox->done >= outbox->entries.size) {
        outbox->entries.size -= outbox->done;
        memmove(outbox->entries.data, outbox->entries.data + outbox->done, outbox->entries.size);
        outbox->done = 0;
    }
    return true;
}

static bool is_full(const dn_outbox *outbox)
{
    return outbox->entries.size - outbox->done > MOST_UNSENT_ENTRIES * sizeof(outbox_entry) ||
           outbox->memory > MOST_UNSENT_BYTES;
}

void dn_link_tidy(dn_link *link, bool bounded)
{
    while (dn_link_is_busy(link) && end_oldest(&link->outbox, bounded && is_full(&link->outbox)))
        continue;
}

void dn_link_close(dn_link *link)
{
    while (dn_link_is_busy(link))
        end_oldest(&link->outbox, true);
    dn_bytes_free(&link->outbox.entries);
    MPI_Comm_free(&link->comm);
}

/* Starts to add a message to `bytes`, if one is there. Memory follows its real size, not what a header
 * claims. */
static bool start_receiving(const dn_link *link, int rank, int tag, bool wait, dn_bytes *bytes,
                            MPI_Request *request)
{
    MPI_Status status;
    int found = true;
    if (wait)
        MPI_Probe(rank, tag, link->comm, &status);
    else
        MPI_Iprobe(rank, tag, link->comm, &found, &status);
    if (!found)
        return false;
    MPI_Count size;
    MPI_Get_count_c(&status, MPI_BYTE, &size);
    MPI_Irecv_c(dn_bytes_extend(bytes, (size_t)size), size, MPI_BYTE, rank, tag, link->comm, request);
    return true;
}

void dn_link_receive_long(const dn_link *link, int rank, dn_bytes *bytes)
{
    MPI_Request request;
    start_receiving(link, rank, DN_TAG_LONG, true, bytes, &request);
    complete(&request, true);
}

/* Fills `bytes` with one message. False if it must be called again. */
static bool fetch(dn_mail *mail, const dn_link *link, int rank, int tag, bool wait, dn_bytes *bytes)
{
    if (!mail->in_transit) {
        bytes->size = 0;
        if (!start_receiving(link, rank, tag, wait, bytes, &mail->request))
            return false;
    }
    mail->in_transit = !complete(&mail->request, wait);
    return !mail->in_transit;
}

void dn_mail_parse(dn_mail *mail, const dn_link *link)
{
    if (dn_unlikely(!mail->headers))
        mail->headers = dn_allocate((size_t)link->address.senders, sizeof *mail->headers);
    mail->flags = dn_bundle_parse(dn_bytes_cursor(&mail->bundle), &link->address, mail->headers);
    mail->sender = 0;
}

bool dn_mail_receive_payloads(dn_mail *mail, const dn_link *link, bool wait)
{
    if (!(mail->flags & DN_PAYLOADS))
        return true;
    if (!mail->payloads)
        mail->payloads = dn_allocate((size_t)link->address.senders, sizeof *mail->payloads);
    for (; mail->sender < link->address.senders; mail->sender++) {
        dn_header *header = &mail->headers[mail->sender];
        dn_bytes *payload = &mail->payloads[mail->sender];
        if (header->payload.size == 0 || header->flags & DN_ENCLOSED)
            continue;
        if (!fetch(mail, link, link->first_remote + mail->sender, DN_TAG_PAYLOAD, wait, payload))
            return false;
        header->payload = dn_bytes_cursor(payload);
    }
    return true;
}

static bool has_arrived(const dn_link *link)
{
    int found;
    MPI_Iprobe(DN_HUB, DN_TAG_SHORT, link->comm, &found, MPI_STATUS_IGNORE);
    return found;
}

bool dn_mail_receive(dn_mail *mail, const dn_link *link, bool wait)
{
    if (dn_likely(mail->stage == DN_AWAITING_BUNDLE)) {
        if (!wait && !has_arrived(link))
            return false;
        mail->bundle.size = 0;
        if (dn_unlikely(!dn_link_receive_short(link, DN_HUB, &mail->bundle)))
            mail->stage = DN_AWAITING_LONG_BUNDLE;
    }
    if (mail->stage == DN_AWAITING_LONG_BUNDLE &&
        !fetch(mail, link, DN_HUB, DN_TAG_LONG, wait, &mail->bundle))
        return false;
    if (mail->stage != DN_AWAITING_PAYLOADS)
        dn_mail_parse(mail, link);
    bool whole = dn_mail_receive_payloads(mail, link, wait);
    mail->stage = whole ? DN_AWAITING_BUNDLE : DN_AWAITING_PAYLOADS;
    return whole;
}

void dn_mail_free(dn_mail *mail, const dn_link *link)
{
    for (int sender = 0; mail->payloads && sender < link->address.senders; sender++)
        dn_bytes_free(&mail->payloads[sender]);
    free(mail->payloads);
    free(mail->headers);
    dn_bytes_free(&mail->bundle);
}
