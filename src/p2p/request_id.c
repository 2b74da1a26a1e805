/* p2p/request_id.c: the numbers by which packets name the requests of a rendezvous. */
#include "p2p/protocol.h"

typedef struct dn_request_id_holder {
    dn_request *request; /* NULL while the request id is free */
    uint32_t next_free;
} holder;

static void print_more(dn_request_ids *request_ids)
{
    request_ids->count = dn_max(2 * request_ids->count, 64);
    request_ids->holders = dn_reallocate(request_ids->holders, request_ids->count * sizeof(holder));
    for (uint32_t request_id = request_ids->first_free; request_id < request_ids->count; request_id++)
        request_ids->holders[request_id] = (holder){NULL, request_id + 1};
}

void dn_request_id_issue(dn_request *request)
{
    dn_request_ids *request_ids = &dn_request_vci(request)->request_ids;
    if (request_ids->held == request_ids->count)
        print_more(request_ids);
    request->request_id = request_ids->first_free;
    request_ids->first_free = request_ids->holders[request->request_id].next_free;
    request_ids->holders[request->request_id].request = request;
    request_ids->held++;
    dn_background_note_work();
}

void dn_request_id_return(dn_request *request)
{
    dn_request_ids *request_ids = &dn_request_vci(request)->request_ids;
    request_ids->holders[request->request_id] = (holder){NULL, request_ids->first_free};
    request_ids->first_free = request->request_id;
    request_ids->held--;
}

void dn_request_ids_trim(dn_request_ids *request_ids)
{
    if (request_ids->held > 0)
        return;
    free(request_ids->holders);
    *request_ids = (dn_request_ids){0};
}

dn_request *dn_request_id_find(const dn_vci *vci, uint64_t request_id)
{
    return request_id < vci->request_ids.count ? vci->request_ids.holders[request_id].request : NULL;
}
