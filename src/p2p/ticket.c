/* p2p/ticket.c: the numbers by which packets name the requests of a rendezvous. */
#include "p2p/protocol.h"

typedef struct dn_ticket_holder {
    dn_request *request; /* NULL while the ticket is free */
    uint32_t next_free;
} holder;

static void print_more(dn_tickets *tickets)
{
    tickets->count = dn_max(2 * tickets->count, 64);
    tickets->holders = dn_reallocate(tickets->holders, tickets->count * sizeof(holder));
    for (uint32_t ticket = tickets->first_free; ticket < tickets->count; ticket++)
        tickets->holders[ticket] = (holder){NULL, ticket + 1};
}

void dn_ticket_issue(dn_request *request)
{
    dn_tickets *tickets = &dn_request_channel(request)->tickets;
    if (tickets->held == tickets->count)
        print_more(tickets);
    request->ticket = tickets->first_free;
    tickets->first_free = tickets->holders[request->ticket].next_free;
    tickets->holders[request->ticket].request = request;
    tickets->held++;
}

void dn_ticket_return(dn_request *request)
{
    dn_tickets *tickets = &dn_request_channel(request)->tickets;
    tickets->holders[request->ticket] = (holder){NULL, tickets->first_free};
    tickets->first_free = request->ticket;
    tickets->held--;
}

void dn_tickets_trim(dn_tickets *tickets)
{
    if (tickets->held > 0)
        return;
    free(tickets->holders);
    *tickets = (dn_tickets){0};
}

dn_request *dn_ticket_find(const dn_channel *channel, uint64_t ticket)
{
    return ticket < channel->tickets.count ? channel->tickets.holders[ticket].request : NULL;
}
