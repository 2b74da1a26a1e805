/* call/mail.c: receiving payloads, from the network or from the store. */
#include "mail.h"

#include <stdlib.h>

static void forget_stored(dn_mail *mail)
{
    dn_bytes_free_all(mail->stored, mail->link->address.senders);
    free(mail->unread);
    mail->stored = NULL;
    mail->unread = NULL;
}

void dn_mail_parse(dn_mail *mail)
{
    const dn_address *address = &mail->link->address;
    if (dn_unlikely(!mail->headers))
        mail->headers = dn_allocate((size_t)address->senders, sizeof *mail->headers);
    if (dn_unlikely(mail->stored))
        forget_stored(mail);
    mail->flags = dn_bundle_parse(dn_bytes_cursor(&mail->bundle), address, mail->headers);
}

static int rank_of(const dn_mail *mail, int sender)
{
    return mail->link->first_remote + sender;
}

static dn_cursor take_stored(dn_cursor *unread)
{
    uint64_t size = 0;
    dn_cursor payload = {0};
    dn_take_word(unread, DN_SIZE_WIDTH, &size);
    dn_take(unread, size, &payload);
    return payload;
}

size_t dn_mail_size(dn_mail *mail, int sender, int slot)
{
    if (mail->headers[sender].slot != slot)
        return 0;
    if (!mail->stored)
        return dn_link_probe(mail->link, rank_of(mail, sender), DN_TAG_PAYLOAD);
    dn_cursor unread = mail->unread[sender];
    return take_stored(&unread).size;
}

void dn_mail_receive(dn_mail *mail, int sender, void *data, dn_region region)
{
    void *place = (char *)data + region.offset;
    if (!mail->stored) {
        MPI_Irecv_c(place, region.count, region.type, rank_of(mail, sender), DN_TAG_PAYLOAD, mail->link->comm,
                    (MPI_Request *)dn_bytes_extend(&mail->requests, sizeof(MPI_Request)));
    } else {
        dn_cursor payload = take_stored(&mail->unread[sender]);
        MPI_Unpack_c(payload.data, (MPI_Count)payload.size, &(MPI_Count){0}, place, region.count, region.type,
                     dn_link_packing_comm(mail->link));
    }
    dn_header_pass_payload(&mail->headers[sender], &mail->link->address);
}

void dn_mail_finish(dn_mail *mail)
{
    if (mail->requests.size > 0)
        MPI_Waitall((int)(mail->requests.size / sizeof(MPI_Request)), (MPI_Request *)mail->requests.data,
                    MPI_STATUSES_IGNORE);
    mail->requests.size = 0;
}

void dn_mail_read(dn_mail *mail, int sender, int slot, dn_bytes *bytes)
{
    if (mail->headers[sender].slot != slot)
        return;
    if (mail->stored) {
        dn_cursor payload = take_stored(&mail->unread[sender]);
        dn_bytes_add(bytes, payload.data, payload.size);
    } else {
        dn_link_receive_any(mail->link, rank_of(mail, sender), DN_TAG_PAYLOAD, bytes);
    }
    dn_header_pass_payload(&mail->headers[sender], &mail->link->address);
}

void dn_mail_drop_from(dn_mail *mail, int sender)
{
    for (dn_header *header = &mail->headers[sender]; header->slot != DN_NO_SLOT;) {
        mail->scratch.size = 0;
        dn_mail_read(mail, sender, header->slot, &mail->scratch);
    }
}

void dn_mail_drop(dn_mail *mail)
{
    for (int sender = 0; mail->flags & DN_PAYLOADS && sender < mail->link->address.senders; sender++)
        dn_mail_drop_from(mail, sender);
}

void dn_mail_store(dn_mail *mail)
{
    const dn_address *address = &mail->link->address;
    mail->stored = dn_allocate((size_t)address->senders, sizeof *mail->stored);
    mail->unread = dn_allocate((size_t)address->senders, sizeof *mail->unread);
    for (int sender = 0; sender < address->senders; sender++) {
        dn_bytes *store = &mail->stored[sender];
        for (dn_header list = mail->headers[sender]; list.slot != DN_NO_SLOT;
             dn_header_pass_payload(&list, address)) {
            dn_bytes_extend(store, DN_SIZE_WIDTH);
            size_t start = store->size;
            dn_link_receive_any(mail->link, rank_of(mail, sender), DN_TAG_PAYLOAD, store);
            dn_word_store(store->data + start - DN_SIZE_WIDTH, store->size - start, DN_SIZE_WIDTH);
        }
        mail->unread[sender] = dn_bytes_cursor(store);
    }
}

void dn_mail_free(dn_mail *mail)
{
    forget_stored(mail);
    free(mail->headers);
    dn_bytes_free(&mail->bundle);
    dn_bytes_free(&mail->requests);
    dn_bytes_free(&mail->scratch);
}
