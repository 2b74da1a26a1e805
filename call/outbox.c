/* call/outbox.c: ending sends, and using their memory again. */
#include "outbox.h"

#include <stdatomic.h>

/* A client whose calls run this far ahead of the servers waits for them. */
enum { MOST_UNSENT_ENTRIES = 1 << 13, MOST_UNSENT_BYTES = 1 << 28 };

/* Fresh memory costs a page fault for each page, which is several times the copy into it. */
enum { LEAST_SPARE = 1 << 16, MOST_SPARE = 1 << 25 };

typedef struct {
    MPI_Request request;
    dn_backing backing;
} entry;

static entry *oldest(const dn_outbox *outbox)
{
    return (entry *)(outbox->entries.data + outbox->done);
}

static entry *add(dn_outbox *outbox)
{
    entry *added = (entry *)dn_bytes_extend(&outbox->entries, sizeof *added);
    added->request = MPI_REQUEST_NULL;
    added->backing = (dn_backing){0};
    outbox->added++;
    return added;
}

MPI_Request *dn_outbox_add(dn_outbox *outbox)
{
    return &add(outbox)->request;
}

static bool is_empty(const dn_backing *backing)
{
    return !backing->memory.data && !backing->release;
}

void dn_outbox_keep(dn_outbox *outbox, dn_backing *backing)
{
    if (is_empty(backing))
        return;
    entry *newest =
        dn_outbox_is_busy(outbox) ? (entry *)(outbox->entries.data + outbox->entries.size) - 1 : NULL;
    outbox->memory += backing->memory.size;
    (newest && is_empty(&newest->backing) ? newest : add(outbox))->backing = *backing;
    *backing = (dn_backing){0};
}

void dn_outbox_recycle(dn_outbox *outbox, dn_backing *backing)
{
    if (is_empty(backing))
        return;
    dn_bytes memory = backing->memory;
    for (int i = 0; i < DN_MOST_SPARES && memory.capacity >= LEAST_SPARE && memory.capacity <= MOST_SPARE;
         i++) {
        dn_bytes spare = outbox->spares[i];
        if (spare.capacity < memory.capacity) {
            outbox->spares[i] = memory;
            memory = spare;
        }
    }
    dn_bytes_free(&memory);
    if (backing->release)
        backing->release(backing->owner);
    *backing = (dn_backing){0};
}

void dn_outbox_take_spare(dn_outbox *outbox, size_t size, dn_bytes *bytes)
{
    for (int i = DN_MOST_SPARES - 1; i >= 0 && size >= LEAST_SPARE && !bytes->data; i--) {
        dn_bytes *spare = &outbox->spares[i];
        if (spare->capacity > size) {
            *bytes = (dn_bytes){spare->data, 0, spare->capacity};
            *spare = (dn_bytes){0};
        }
    }
}

static bool end_oldest(dn_outbox *outbox, bool wait)
{
    entry *first = oldest(outbox);
    int done = true;
    if (first->request != MPI_REQUEST_NULL && wait)
        MPI_Wait(&first->request, MPI_STATUS_IGNORE);
    else if (first->request != MPI_REQUEST_NULL)
        MPI_Test(&first->request, &done, MPI_STATUS_IGNORE);
    if (!done)
        return false;
    outbox->memory -= first->backing.memory.size;
    dn_outbox_recycle(outbox, &first->backing);
    outbox->ended++;
    outbox->done += sizeof *first;
    if (!dn_outbox_is_busy(outbox)) {
        outbox->entries.size = outbox->done = 0;
    } else if (2 * outbox->done >= outbox->entries.size) {
        outbox->entries.size -= outbox->done;
        memmove(outbox->entries.data, oldest(outbox), outbox->entries.size);
        outbox->done = 0;
    }
    return true;
}

static bool is_full(const dn_outbox *outbox)
{
    return outbox->added - outbox->ended > MOST_UNSENT_ENTRIES || outbox->memory > MOST_UNSENT_BYTES;
}

void dn_outbox_tidy(dn_outbox *outbox, bool bounded)
{
    while (dn_outbox_is_busy(outbox) && end_oldest(outbox, bounded && is_full(outbox)))
        continue;
}

void dn_outbox_wait(dn_outbox *outbox, uint64_t mark)
{
    while (outbox->ended < mark)
        end_oldest(outbox, true);
}

/* MPI may read that memory until the process ends. The chain shows a leak checker that it is meant. */
static void abandon(dn_outbox *outbox)
{
    typedef struct link {
        void *entries;
        struct link *next;
    } link;
    static link *_Atomic chain;
    for (entry *each = oldest(outbox); outbox->ended < outbox->added; each++, outbox->ended++)
        if (each->request != MPI_REQUEST_NULL)
            MPI_Request_free(&each->request);
    link *added = dn_allocate(1, sizeof *added);
    added->entries = outbox->entries.data;
    added->next = atomic_exchange(&chain, added);
    outbox->entries = (dn_bytes){0};
}

void dn_outbox_free(dn_outbox *outbox)
{
    dn_outbox_tidy(outbox, false);
    if (dn_outbox_is_busy(outbox))
        abandon(outbox);
    dn_bytes_free(&outbox->entries);
    for (int i = 0; i < DN_MOST_SPARES; i++)
        dn_bytes_free(&outbox->spares[i]);
}
