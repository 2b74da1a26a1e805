/* call/mail.h: a bundle from the other group, and this rank's payloads.
 *
 * Payloads stay with their senders until the receiver knows their place. They must all be taken, dropped or
 * stored before those of the next bundle, each sender's in the order of its list. */
#pragma once

#include "link.h"
#include "plan.h"

/* Starts as {.link = ...}, and keeps its memory from call to call. */
typedef struct {
    dn_link *link;
    dn_bytes bundle;
    dn_header *headers;
    unsigned flags; /* the union of the headers' */

    dn_bytes requests;
    dn_bytes scratch;
    dn_bytes *stored;  /* NULL, or for each sender { word64 size, payload } */
    dn_cursor *unread; /* of those */
} dn_mail;

/* Once `bundle` is filled. */
void dn_mail_parse(dn_mail *mail);

/* The size of the sender's next payload if that is for this slot, and otherwise 0. */
size_t dn_mail_size(dn_mail *mail, int sender, int slot);

/* Starts to receive the sender's next payload, which is known to fill the region. */
void dn_mail_receive(dn_mail *mail, int sender, void *data, dn_region region);

/* Waits for all that has been started. */
void dn_mail_finish(dn_mail *mail);

/* Adds the sender's next payload to `bytes`, if it is for this slot. */
void dn_mail_read(dn_mail *mail, int sender, int slot, dn_bytes *bytes);

/* Drops the payloads that are left, of one sender or of all. */
void dn_mail_drop_from(dn_mail *mail, int sender);
void dn_mail_drop(dn_mail *mail);

/* Takes the payloads that are left off the network, to be received later. */
void dn_mail_store(dn_mail *mail);

void dn_mail_free(dn_mail *mail);
