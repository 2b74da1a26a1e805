/* call/registry.c: from a server's declarations to its offers and its catalogue. */
#include "registry.h"

#include "catalogue.h"
#include "plain.h"

#include <stdlib.h>

static int compare_offers(const void *left, const void *right)
{
    return dn_name_compare(dn_method_name(((const dn_offered_method *)left)->method),
                           dn_method_name(((const dn_offered_method *)right)->method));
}

static void list_offers(dn_registry *registry, const dunlin_service *services, size_t total)
{
    registry->offers = dn_allocate(total, sizeof *registry->offers);
    for (int s = 0; s < registry->service_count; s++) {
        for (int i = 0; i < services[s].method_count; i++) {
            const dn_method *method = &registry->services[s].methods[i];
            dunlin_received *arguments = dn_allocate((size_t)method->arguments.count, sizeof *arguments);
            dn_plain_prepare(&method->arguments, arguments);
            registry->offers[registry->count++] =
                (dn_offered_method){method,
                                    services[s].methods[i].run,
                                    services[s].state,
                                    i,
                                    arguments,
                                    .planner = method->arguments.has_parts ? dn_planner_new(method) : NULL};
        }
    }
    qsort(registry->offers, total, sizeof *registry->offers, compare_offers);
}

dunlin_failure *dn_registry_fill(dn_registry *registry, const dn_address *address, int service_count,
                                 const dunlin_service *services)
{
    if (service_count < 0 || (service_count > 0 && !services))
        return dn_failure(DUNLIN_MISUSE, "there is no valid list of services");
    registry->services = dn_allocate((size_t)service_count, sizeof *registry->services);
    registry->service_count = service_count;
    size_t total = 0;
    for (int s = 0; s < service_count; s++) {
        dunlin_failure *failure =
            dn_methods_new(&services[s], DUNLIN_SERVER, address, &registry->services[s].methods);
        if (failure)
            return failure;
        registry->services[s].count = services[s].method_count;
        total += (size_t)services[s].method_count;
    }
    if (total > DN_NO_METHOD)
        return dn_failure(DUNLIN_MISUSE, "%zu methods are more than the limit of %d", total, DN_NO_METHOD);

    list_offers(registry, services, total);
    for (size_t i = 0; i < total; i++) {
        const dn_offered_method *offer = &registry->offers[i];
        if (i > 0 && compare_offers(offer - 1, offer) == 0)
            return dn_failure(DUNLIN_MISUSE, "%s is declared twice", dn_method_name(offer->method));
        dn_bytes_add_string(&registry->catalogue, dn_method_name(offer->method));
        dn_bytes_add_string(&registry->catalogue, dn_method_signature(offer->method));
        dn_bytes_add_string(&registry->catalogue, (const char *)offer->method->alias.data);
        dn_bytes_add_number(&registry->catalogue, offer->method->chooses);
    }
    return NULL;
}

void dn_registry_free(dn_registry *registry)
{
    for (size_t i = 0; i < registry->count; i++) {
        const dn_offered_method *offer = &registry->offers[i];
        for (int argument = 0; argument < offer->method->arguments.count; argument++)
            dunlin_received_free(&offer->arguments[argument]);
        free(offer->arguments);
        dn_planner_free(offer->planner);
    }
    for (int s = 0; s < registry->service_count; s++)
        dn_methods_free(registry->services[s].methods, registry->services[s].count);
    free(registry->offers);
    free(registry->services);
    dn_bytes_free(&registry->catalogue);
}
