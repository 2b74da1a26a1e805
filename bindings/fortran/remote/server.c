/* The serving side. It calls back into servers.f90, which calls the program's procedures. */
#include "message.h"

#include <stdlib.h>

typedef struct remote_method remote_method;

typedef struct {
    remote_method *method;
    int argument; /* from 1 */
} remote_choice;

/* Each method is a service of its own to the library, which knows methods by their full names. */
struct remote_method {
    remote_message message;
    dunlin_method declared;
    void *entry; /* Fortran's */
    remote_choice *choices;
};

/* native.f90 has its twin. */
typedef struct {
    const char *signature;
    void *entry;
    bool chooses;
} remote_offer;

void remote_run(void *entry, remote_message *message, dunlin_invocation *call);
dunlin_failure *remote_choose(void *entry, int argument, int dimensions, const MPI_Count *shape, int rank,
                              int servers, const dunlin_part **part);

static dunlin_failure *run(dunlin_invocation *call)
{
    remote_method *method = call->state;
    remote_message *message = &method->message;
    remote_message_clear(message);
    remote_message_arrive(message, call->arguments);
    remote_run(method->entry, message, call);
    message->received = NULL;

    const dunlin_value *values = remote_message_values(message);
    if (message->fault)
        return dunlin_fail_with(message->fault->message);
    for (int i = 0; i < message->sent->count; i++)
        message->values[i].is_kept = true;
    return dunlin_return(call, values);
}

static dunlin_failure *choose(void *context, int dimensions, const MPI_Count *shape, int rank, int servers,
                              const dunlin_part **part)
{
    const remote_choice *choice = context;
    return remote_choose(choice->method->entry, choice->argument, dimensions, shape, rank, servers, part);
}

static dunlin_failure *prepare(remote_method *method, const remote_offer *offer, dunlin_service *service)
{
    remote_message *message = &method->message;
    dunlin_failure *failure = remote_message_new(message, offer->signature, DUNLIN_SERVER);
    method->entry = offer->entry;
    method->choices = dn_allocate((size_t)message->taken->count, sizeof *method->choices);
    for (int i = 0; offer->chooses && i < message->taken->count; i++) {
        dunlin_parameter *argument = &message->taken->declared[i];
        method->choices[i] = (remote_choice){method, i + 1};
        argument->choose = argument->kind == DUNLIN_ARRAY ? choose : NULL;
        argument->context = &method->choices[i];
    }
    method->declared = remote_signature_method(&message->signature);
    method->declared.run = run;
    *service = (dunlin_service){message->signature.service, 1, &method->declared, method};
    return failure;
}

dunlin_failure *remote_serve(int intercomm, int count, const remote_offer *offers)
{
    remote_method *methods = dn_allocate((size_t)count, sizeof *methods);
    dunlin_service *services = dn_allocate((size_t)count, sizeof *services);
    dunlin_failure *failure = NULL;
    for (int i = 0; i < count; i++)
        failure = dn_failure_join(failure, prepare(&methods[i], &offers[i], &services[i]));

    /* The clients wait to connect, and must fail too. A service without a name does that. */
    dunlin_failure *outcome = failure ? dunlin_serve(MPI_Comm_fromint(intercomm), 1, &(dunlin_service){0})
                                      : dunlin_serve(MPI_Comm_fromint(intercomm), count, services);
    for (int i = 0; i < count; i++) {
        remote_message_free(&methods[i].message);
        free(methods[i].choices);
    }
    free(methods);
    free(services);
    if (failure)
        dunlin_failure_free(outcome);
    return failure ? failure : outcome;
}
