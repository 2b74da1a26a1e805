/* tools/callers.h: the places from which the program calls MPI, found quickly enough to ask at every call.
 */
#pragma once

#include "tools/source.h"

/* Further ones count as their function's unknown place. */
enum { DN_MOST_CALLERS = 4096 };

/* Plain bytes, like a site. */
typedef struct {
    char function[40]; /* such as "MPI_Send" */
    dn_site site;
} dn_origin;

typedef struct {
    int number;  /* from 0, in the order of first use */
    size_t used; /* the origin's bytes from here on are zero */
    dn_origin origin;
} dn_caller;

/* `function` is such as "Send", and lasts. So does the result. Any thread may call it. */
const dn_caller *dn_caller_at(const char *function, const void *return_address);
