/* p2p/ticket.c: the numbers by which packets name the requests of a rendezvous. */
#include "p2p/protocol.h"

typedef struct {
    dn_request *request; /* NULL while the ticket is free */
    uint32_t next_free;
} holder;

static holder *holders;
static uint32_t count, first_free; /* none is free when the two are equal */

void dn_ticket_issue(dn_request *request)
{
    if (first_free == count) {
        count = dn_max(2 * count, 64);
        holders = dn_reallocate(holders, count * sizeof *holders);
        for (uint32_t ticket = first_free; ticket < count; ticket++)
            holders[ticket] = (holder){NULL, ticket + 1};
    }
    request->ticket = first_free;
    first_free = holders[request->ticket].next_free;
    holders[request->ticket].request = request;
}

void dn_ticket_return(dn_request *request)
{
    holders[request->ticket] = (holder){NULL, first_free};
    first_free = request->ticket;
}

dn_request *dn_ticket_find(uint64_t ticket)
{
    return ticket < count ? holders[ticket].request : NULL;
}
