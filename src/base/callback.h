/* base/callback.h: a user's function, with the ABI that it was given to.
 *
 * Each binary interface spells handles, statuses and codes in its own way, so the engine never calls a user's
 * function itself: it asks the ABI, as in `callback.abi->reduce(callback.function, ...)`. Handles are
 * passed as the engine has them, and codes come back as the engine knows them. */
#pragma once

#include <mpi.h>

#include "base/handle.h"

typedef void (*dn_function)(void);

typedef struct {
    /* `large` says that the function takes an MPI_Count; without it, the count fits an int. */
    void (*reduce)(dn_function function, bool large, const void *in, void *inout, dn_count count,
                   dn_handle type);

    void (*handle_error)(dn_function function, dn_kind kind, dn_handle owner, int *code);

    /* The engine deals with the predefined functions itself: NULL, and DN_DUPLICATE_FUNCTION. */
    int (*copy_attribute)(dn_function function, dn_kind kind, dn_handle owner, int keyval, void *state,
                          void *value, void **copy, int *keep);
    int (*delete_attribute)(dn_function function, dn_kind kind, dn_handle owner, int keyval, void *value,
                            void *state);

    int (*query_request)(dn_function function, void *state, MPI_Status *status);
    int (*free_request)(dn_function function, void *state);
    int (*cancel_request)(dn_function function, void *state, bool complete);

    int (*convert_data)(dn_function function, bool large, void *user_data, dn_handle type, dn_count count,
                        void *file_data, dn_count position, void *state);
    int (*file_extent)(dn_function function, dn_handle type, dn_count *extent, void *state);

    void (*deliver_event)(dn_function function, MPI_T_event_instance event,
                          MPI_T_event_registration registration, MPI_T_cb_safety safety, void *state);
    void (*report_dropped)(dn_function function, dn_count count, MPI_T_event_registration registration,
                           int source, MPI_T_cb_safety safety, void *state);
    void (*free_registration)(dn_function function, MPI_T_event_registration registration,
                              MPI_T_cb_safety safety, void *state);

    /* May be NULL. Called when the operation or error handler that holds the function is destroyed. */
    void (*forget)(dn_function function);

    bool counts_padding; /* in the datatypes that it constructs: see dn_recipe */
} dn_abi;

typedef struct {
    dn_function function;
    const dn_abi *abi;
    bool large; /* it came through a _c form */
} dn_callback;

static inline void dn_callback_forget(const dn_callback *callback)
{
    if (callback->abi->forget)
        callback->abi->forget(callback->function);
}

#define DN_DUPLICATE_FUNCTION ((dn_function)MPI_COMM_DUP_FN)
