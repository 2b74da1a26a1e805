/* call/registry.h: the methods that a server offers, in the order of its catalogue. */
#pragma once

#include "planner.h"

typedef struct {
    const dn_method *method;
    dunlin_failure *(*run)(dunlin_invocation *call);
    void *state;
    int index;                  /* in its service */
    dunlin_received *arguments; /* already prepared if they are plain */
    dn_planner *planner;        /* NULL without distributed arrays */
    int64_t longest_run;        /* in seconds */
} dn_offered_method;

typedef struct {
    dn_method *methods;
    int count;
} dn_method_list;

typedef struct {
    dn_offered_method *offers;
    size_t count;
    dn_method_list *services;
    int service_count;
    dn_bytes catalogue;
} dn_registry;

/* The registry starts as {0}, and must be freed even after a failure. */
dunlin_failure *dn_registry_fill(dn_registry *registry, const dn_address *address, int service_count,
                                 const dunlin_service *services);
void dn_registry_free(dn_registry *registry);
