/* Reading one of Dunlin's performance variables by its name. */
#pragma once

#include "check.h"

typedef struct {
    MPI_T_pvar_session session;
    MPI_T_pvar_handle handle;
} counter;

/* A level reads as it stands, and any other counts from now. */
static inline counter start_counter(const char *name, int class)
{
    counter made;
    int provided, index, count;
    MPI_T_init_thread(MPI_THREAD_SINGLE, &provided);
    CHECK_EQUAL(MPI_T_pvar_get_index(name, class, &index), MPI_SUCCESS);
    MPI_T_pvar_session_create(&made.session);
    MPI_T_pvar_handle_alloc(made.session, index, NULL, &made.handle, &count);
    MPI_T_pvar_start(made.session, MPI_T_PVAR_ALL_HANDLES);
    return made;
}

static inline long long read_counter(counter of)
{
    unsigned long long value = 0;
    CHECK_EQUAL(MPI_T_pvar_read(of.session, of.handle, &value), MPI_SUCCESS);
    return (long long)value;
}
