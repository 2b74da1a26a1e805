/* call/notices.c: sending and keeping notices. */
#include "notices.h"

#include <stdlib.h>

/* A notice for a call that is further ahead is dropped, so that no number in a message decides on memory. */
enum { MOST_AHEAD = 1 << 22 };

void dn_notice_send(dn_link *link, uint64_t call, dunlin_cause cause)
{
    dn_bytes notice = {0};
    dn_bytes_add_number(&notice, call);
    dn_bytes_add_number(&notice, cause);
    dn_link_tell_all(link, &notice, DN_TAG_NOTICE);
}

static void keep(dn_notices *notices, uint64_t call, dn_notice notice)
{
    uint64_t index = call - notices->first_call;
    if (index >= MOST_AHEAD)
        return;
    dn_bytes *table = &notices->by_call;
    while (table->size <= index * sizeof notice)
        dn_bytes_add(table, &(dn_notice){0}, sizeof notice);
    dn_notice *place = (dn_notice *)table->data + index;
    if (!place->cause)
        *place = notice;
}

static int64_t *due_from(dn_notices *notices, int client)
{
    if (!notices->due)
        notices->due = dn_allocate((size_t)notices->link->address.senders, sizeof *notices->due);
    return &notices->due[client];
}

/* False if it is malformed. */
static bool receive(dn_notices *notices, int client)
{
    const dn_link *link = notices->link;
    --*due_from(notices, client);
    dn_bytes message = {0};
    dn_link_receive_any(link, link->first_remote + client, DN_TAG_NOTICE, &message);
    dn_cursor bytes = dn_bytes_cursor(&message);
    uint64_t call, cause;
    bool sound = dn_take_number(&bytes, INT64_MAX, &call) && dn_take_number(&bytes, DUNLIN_STRANDED, &cause);
    if (sound && call == DN_FAREWELL)
        notices->client_has_left |= cause != 0;
    else if (sound)
        keep(notices, call, (dn_notice){client, (dunlin_cause)cause});
    dn_bytes_free(&message);
    return sound;
}

/* The table moves only once half of it is past, so a call costs the same however long it is. */
static void forget_before(dn_notices *notices, uint64_t call)
{
    dn_bytes *table = &notices->by_call;
    size_t past = (call - notices->first_call) * sizeof(dn_notice);
    if (2 * past < table->size)
        return;
    table->size = past < table->size ? table->size - past : 0;
    if (table->size > 0)
        memmove(table->data, table->data + past, table->size);
    notices->first_call = call;
}

dn_notice dn_notices_find(dn_notices *notices, uint64_t call)
{
    forget_before(notices, call);
    for (int found = true; found;) {
        MPI_Status status;
        MPI_Iprobe(MPI_ANY_SOURCE, DN_TAG_NOTICE, notices->link->comm, &found, &status);
        found = found && status.MPI_SOURCE >= notices->link->first_remote &&
                receive(notices, status.MPI_SOURCE - notices->link->first_remote);
    }
    size_t index = call - notices->first_call;
    return index < notices->by_call.size / sizeof(dn_notice)
               ? ((const dn_notice *)notices->by_call.data)[index]
               : (dn_notice){0};
}

void dn_notices_expect(dn_notices *notices, int client, uint64_t count)
{
    *due_from(notices, client) += (int64_t)count;
}

void dn_notices_await(dn_notices *notices)
{
    for (int client = 0; client < notices->link->address.senders; client++)
        while (*due_from(notices, client) > 0 && receive(notices, client))
            continue;
}

void dn_notices_free(dn_notices *notices)
{
    dn_bytes_free(&notices->by_call);
    free(notices->due);
}
