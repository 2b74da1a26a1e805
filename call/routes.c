/* call/routes.c: planning at a client. */
#include "routes.h"

#include "directory.h"

#include <stdlib.h>

/* Its part is not shared. */
static dn_claim claim_of(const dn_routed_call *call, int number)
{
    const dn_parameter *parameter = dn_parameter_at(call->method, number);
    int result = number - call->method->arguments.count;
    if (!parameter->shape.is_array)
        return (dn_claim){0};
    if (result >= 0)
        return (dn_claim){.part = call->wanted ? call->wanted[result] : NULL, .order = parameter->order};
    return (dn_claim){dn_draft_part(call->draft, number),
                      .is_default = call->arguments[number].form == DUNLIN_PART};
}

bool dn_routes_fit(const dn_routes *routes, const dn_routed_call *call)
{
    for (int i = 0; routes && i < dn_parameter_count(call->method); i++) {
        dn_claim claim = claim_of(call, i), *old = &routes->claims[i];
        if (claim.is_default != old->is_default || claim.order != old->order ||
            !dn_parts_equal(claim.part, old->part))
            return false;
    }
    return routes != NULL;
}

static bool plan(dn_routes *routes, int number, const dunlin_part *own, dn_parts servers, dn_cursor matches)
{
    const dn_method *method = routes->method;
    dn_plans_clear(&routes->plans[number], 1);
    routes->plans[number] =
        dn_plan_new(&(dn_plan_input){own, servers, number < method->arguments.count,
                                     dn_parameter_at(method, number)->shape.element_size, number, matches});
    return routes->plans[number] != NULL;
}

static void plan_for_even_blocks(dn_routes *routes, int count)
{
    dn_parts servers = {dn_allocate((size_t)count, sizeof *servers.items), count};
    for (int i = 0; i < routes->method->arguments.count; i++) {
        const dunlin_part *own = routes->claims[i].part;
        if (!own)
            continue;
        for (int server = 0; server < count; server++)
            servers.items[server] = dn_part_even(own, DUNLIN_ROW_MAJOR, server, count);
        plan(routes, i, own, servers, (dn_cursor){0});
        dn_parts_clear(servers.items, (size_t)count);
    }
    free(servers.items);
}

dn_routes *dn_routes_new(const dn_routed_call *call, uint64_t serial, bool servers_choose)
{
    size_t count = (size_t)dn_parameter_count(call->method);
    dn_routes *routes = dn_allocate(1, sizeof *routes);
    *routes = (dn_routes){1, call->method, dn_allocate(count, sizeof *routes->claims),
                          .plans = dn_allocate(count, sizeof *routes->plans), .must_ask = servers_choose};
    for (size_t i = 0; i < count; i++) {
        routes->claims[i] = claim_of(call, (int)i);
        const dunlin_part *part = dunlin_part_share(routes->claims[i].part);
        routes->must_ask |= part && dn_part_is_list(part);
    }
    dn_claims_write(&routes->text, call->method, serial, routes->claims);
    if (!routes->must_ask)
        plan_for_even_blocks(routes, call->draft->link->address.senders);
    return routes;
}

void dn_routes_ask(const dn_routes *routes, dn_draft *draft, uint32_t head)
{
    int servers = draft->link->address.senders;
    dn_bytes *entries = dn_allocate((size_t)servers, sizeof *entries);
    for (int i = 0; i < dn_parameter_count(routes->method); i++)
        if (routes->claims[i].part && dn_part_is_list(routes->claims[i].part))
            dn_entries_write(routes->claims[i].part, i, entries, servers);
    dn_draft_parts_only(draft, head);
    dn_draft_post(draft, &(dn_posting){.parts = dn_bytes_cursor(&routes->text), .planning = entries});
    free(entries);
}

static bool learn_one(dn_routes *routes, int number, dn_mail *answer, dn_parts servers, dn_cursor matches)
{
    const dn_address *address = &answer->link->address;
    size_t element_size = dn_parameter_at(routes->method, number)->shape.element_size;
    for (int server = 0; server < servers.count; server++)
        if (!(servers.items[server] = dn_part_read(&answer->headers[server].parts, element_size)))
            return false;
    const dn_claim *claim =
        &routes->claims[dn_claims_find(routes->claims, routes->method, number, *servers.items)];
    const dunlin_part *own = dn_claim_part(claim, *servers.items, address->rank, address->receivers);
    bool sound = true;
    for (int server = 0; server < servers.count; server++)
        sound &= dn_parts_have_same_shape(own, servers.items[server]);
    sound = sound && plan(routes, number, own, servers, matches);
    dunlin_part_free(own);
    return sound;
}

bool dn_routes_learn(dn_routes *routes, dn_mail *answer, bool of_results)
{
    if (of_results && answer->headers[DN_HUB].parts.size == 0)
        return true;
    const dn_method *method = routes->method;
    int count = answer->link->address.senders;
    dn_bytes matches = {0};
    for (int server = 0; server < count; server++)
        dn_mail_read(answer, server, DN_PLANNING_SLOT, &matches);

    dn_parts servers = {dn_allocate((size_t)count, sizeof *servers.items), count};
    bool sound = true;
    int end = of_results ? dn_parameter_count(method) : method->arguments.count;
    for (int i = of_results ? method->arguments.count : 0; i < end && sound; i++) {
        if (dn_parameter_at(method, i)->shape.is_array)
            sound = learn_one(routes, i, answer, servers, dn_bytes_cursor(&matches));
        dn_parts_clear(servers.items, (size_t)count);
    }
    free(servers.items);
    dn_bytes_free(&matches);
    routes->must_ask &= !sound;
    return sound;
}

dn_routes *dn_routes_share(dn_routes *routes)
{
    if (routes)
        routes->references++;
    return routes;
}

void dn_routes_clear(dn_routes **place)
{
    dn_routes *routes = *place;
    *place = NULL;
    if (!routes || --routes->references > 0)
        return;
    dn_claims_clear(routes->claims, (size_t)dn_parameter_count(routes->method));
    dn_plans_clear(routes->plans, dn_parameter_count(routes->method));
    dn_bytes_free(&routes->text);
    free(routes->claims);
    free(routes->plans);
    free(routes);
}
