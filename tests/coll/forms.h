/* Calls a collective in any of its three forms, so that one test covers them all. */
#pragma once

#include "check.h"

typedef enum { BLOCKING, NONBLOCKING, PERSISTENT, FORMS } form;

/* Leaves a null, an active or an inactive request. */
#define PREPARE(form, request, Name, Iname, ...)                                 \
    (*(request) = MPI_REQUEST_NULL, (form) == BLOCKING ? MPI_##Name(__VA_ARGS__) \
                                    : (form) == NONBLOCKING                      \
                                        ? MPI_##Iname(__VA_ARGS__, request)      \
                                        : MPI_##Name##_init(__VA_ARGS__, MPI_INFO_NULL, request))

/* Runs the collective to its end, and gives its error code. */
#define RUN(form, Name, Iname, ...) finish(form, PREPARE(form, &running, Name, Iname, __VA_ARGS__))

static _Thread_local MPI_Request running;

static inline int finish(form form, int code)
{
    if (code != MPI_SUCCESS)
        return code;
    if (form == PERSISTENT)
        MPI_Start(&running);
    code = MPI_Wait(&running, MPI_STATUS_IGNORE);
    if (form == PERSISTENT)
        MPI_Request_free(&running);
    return code;
}
