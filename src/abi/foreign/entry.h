/* Another ABI over the standard one: all that the generated foreign_entries.c is written with.
 *
 * This folder is compiled once for MPICH's ABI and once for Open MPI's. In it, MPI_ names are the standard
 * ABI's, and abi_ and ABI_ names the other's. An entry point gives each argument a stand-in with the
 * standard's value, calls dn_standard_name, and hands back what that wrote. If the call has a fast path, it
 * tries that itself, and else calls dn_standard_checked_name. It calls no MPI_ or PMPI_ name, which another
 * ABI in the same process may have taken. */
#pragma once

#include <limits.h>

#include "abi/callbacks.h"
#include "abi/codes.h"
#include "abi/foreign/adapted.h"
#include "abi/standard/fast_paths.h"
#include "base/memory.h"
#include "standard_entries.h"
#include "tools/observing.h"

/* mpi.h has declared these names with the standard's types, so they are given to the assembler alone. */
#define EXPORT_AS(function, name, symbol, ...) \
    extern __typeof__(function) name __asm__(symbol) __attribute__((alias(#function), __VA_ARGS__))
#define EXPORT(name)                                           \
    EXPORT_AS(abi_##name, strong_##name, "PMPI_" #name, used); \
    EXPORT_AS(abi_##name, weak_##name, "MPI_" #name, weak)

#define HIDDEN __attribute__((visibility("hidden")))

HIDDEN DN_COLD int to_abi_failure(int error);

DN_INLINE int to_abi_result(int error)
{
    return dn_likely(error == MPI_SUCCESS) ? error : to_abi_failure(error);
}

DN_INLINE void *from_abi_address(const void *address)
{
    if (dn_unlikely((intptr_t)address == ABI_IN_PLACE))
        return MPI_IN_PLACE;
    return dn_unlikely((intptr_t)address == ABI_BUFFER_AUTOMATIC) ? MPI_BUFFER_AUTOMATIC : (void *)address;
}

static inline void hand_back_address(void **address)
{
    if (*address == MPI_BUFFER_AUTOMATIC)
        *address = (void *)ABI_BUFFER_AUTOMATIC;
}

static inline int *from_abi_weights(const int *weights)
{
    if ((intptr_t)weights == ABI_UNWEIGHTED)
        return MPI_UNWEIGHTED;
    return (intptr_t)weights == ABI_WEIGHTS_EMPTY ? MPI_WEIGHTS_EMPTY : (int *)weights;
}

static inline MPI_T_pvar_handle from_abi_pvar_handle(MPI_T_pvar_handle handle)
{
    return (intptr_t)handle == ABI_T_PVAR_ALL_HANDLES ? MPI_T_PVAR_ALL_HANDLES : handle;
}

/* Cuts a text to `room` bytes, with its end mark. `length` may be NULL. */
HIDDEN void hand_back_text(const char *text, char *given, int room, int *length);

/* Arrays */

/* Defines `name`, with room for name_length elements until the entry point returns. Null if given_name is. */
#define STAND_INS(type, name)                                                                           \
    type name##_stack[1024 / sizeof(type)];                                                             \
    name##_stack[0] = (type){0}; /* or GCC warns of an empty array */                                   \
    void *name##_heap __attribute__((cleanup(release_stand_ins))) =                                     \
        dn_unlikely(name##_length > (dn_count)dn_length_of(name##_stack)) ? dn_new(type, name##_length) \
                                                                          : NULL;                       \
    type *name = name##_heap ? name##_heap : given_##name ? name##_stack : NULL

DN_INLINE void release_stand_ins(void **heap)
{
    if (dn_unlikely(*heap))
        free(*heap);
}

/* The lengths of arrays. They are 0 for a bad communicator, which the standard ABI then reports. */
static inline int count_peers(MPI_Comm handle)
{
    const dn_comm *comm = dn_handle_find((uintptr_t)handle, DN_KIND_COMM);

    return comm ? comm->peer_count : 0;
}

static inline int count_neighbors(MPI_Comm handle, int count(const dn_comm *))
{
    const dn_comm *comm = dn_handle_find((uintptr_t)handle, DN_KIND_COMM);

    return comm ? count(comm) : 0;
}

static inline bool is_root_of(int root, MPI_Comm handle)
{
    const dn_comm *comm = dn_handle_find((uintptr_t)handle, DN_KIND_COMM);

    return comm && is_at_root(root, comm);
}

static inline bool is_abi_root(int root, abi_Comm comm)
{
    return is_root_of(from_abi_rank(root), from_abi_comm(comm));
}

static inline bool is_abi_no_op(abi_Op op)
{
    return from_abi_op(op) == MPI_NO_OP;
}

/* Statuses */

enum { UNWRITTEN = INT_MIN };

DN_INLINE bool is_ignored(const abi_Status *status)
{
    return (uintptr_t)status <= ABI_STATUS_IGNORE;
}

/* A call may write a status, its error field, both or neither, and the user's must change in the same way. */
DN_INLINE MPI_Status *blank_status(MPI_Status *status)
{
    status->MPI_SOURCE = status->MPI_ERROR = UNWRITTEN;
    return status;
}

DN_INLINE void hand_back_status(const MPI_Status *status, abi_Status *given)
{
    if (status->MPI_SOURCE != UNWRITTEN)
        to_abi_status(status, given);
    if (status->MPI_ERROR != UNWRITTEN)
        given->MPI_ERROR = to_abi_result(status->MPI_ERROR);
}

/* For the functions that read or set a member. The public ones may be undefined, so they are only copied. */
static inline MPI_Status *open_status(const abi_Status *given, MPI_Status *status)
{
    if (is_ignored(given))
        return NULL;
    dn_status_set(status, given->MPI_SOURCE, given->MPI_TAG, abi_status_bytes(given));
    dn_status_set_cancelled(status, abi_status_cancelled(given));
    status->MPI_ERROR = given->MPI_ERROR;
    return status;
}

static inline void close_status(const MPI_Status *status, abi_Status *given)
{
    given->MPI_SOURCE = status->MPI_SOURCE;
    given->MPI_TAG = status->MPI_TAG;
    given->MPI_ERROR = status->MPI_ERROR;
    abi_status_set_hidden(given, dn_status_bytes(status), dn_status_cancelled(status));
}

/* A status has the same layout in C and in both Fortran interfaces. */
HIDDEN int copy_status(const void *from, void *to, const char *function);

/* Extensions */

#define EXPORT_EXTENSION(function, name)                 \
    EXPORT_AS(function, strong_##name, "P" #name, used); \
    EXPORT_AS(function, weak_##name, #name, weak)

/* Exports a vendor's function that Dunlin lacks, so that a program which imports it still loads. A call of it
 * raises an error that names it. */
#define LACKING(name)                   \
    static int lacking_##name(void)     \
    {                                   \
        return refuse_extension(#name); \
    }                                   \
    EXPORT_EXTENSION(lacking_##name, name)

HIDDEN int refuse_extension(const char *function);

/* The answers to questions about GPUs. */
static inline int supports_cuda(void)
{
    return dn_supports_cuda();
}

static inline int unsupported(void)
{
    return 0;
}

/* Makes `handle`, which is MPI::ERRORS_THROW_EXCEPTIONS, a handler for objects of every kind, which calls
 * `function`. */
HIDDEN void define_throwing_handler(MPI_Errhandler handle, void function(void *owner, int *code, ...));
