/* Error codes, handles and statuses in the ABI that is being compiled. The build puts that ABI's folder on
 * the include path; its abi.h gives the generated conversions, and reads and writes the hidden part of its
 * status. */
#pragma once

#include "abi.h"
#include "base/status.h"

/* The codes that a program adds follow the last predefined one. */
static inline int from_abi_error(int code)
{
    if (code < ABI_ERR_LASTCODE)
        return from_abi_error_class(code);
    return (int)((unsigned)code - ABI_ERR_LASTCODE + MPI_ERR_LASTCODE);
}

static inline int to_abi_error(int code)
{
    if (code < MPI_ERR_LASTCODE)
        return to_abi_error_class(code);
    return (int)((unsigned)code - MPI_ERR_LASTCODE + ABI_ERR_LASTCODE);
}

/* The handle of any object but a file, all of which are passed as a communicator's is. 0 gives the null
 * handle. */
static inline abi_Comm owner_of(dn_kind kind, dn_handle owner)
{
    if (kind == DN_KIND_TYPE)
        return (abi_Comm)to_abi_type(handle_of(owner));
    if (kind == DN_KIND_WINDOW)
        return (abi_Comm)to_abi_window(owner ? handle_of(owner) : MPI_WIN_NULL);
    if (kind == DN_KIND_SESSION)
        return (abi_Comm)to_abi_session(owner ? handle_of(owner) : MPI_SESSION_NULL);
    return to_abi_comm(owner ? handle_of(owner) : MPI_COMM_NULL);
}

/* These two leave MPI_ERROR alone. */
static inline void from_abi_status(const abi_Status *from, MPI_Status *to)
{
    dn_status_set(to, from_abi_rank(from->MPI_SOURCE), from_abi_tag(from->MPI_TAG), abi_status_bytes(from));
    dn_status_set_cancelled(to, abi_status_cancelled(from));
}

static inline void to_abi_status(const MPI_Status *from, abi_Status *to)
{
    to->MPI_SOURCE = dn_likely(from->MPI_SOURCE >= 0) ? from->MPI_SOURCE : to_abi_rank(from->MPI_SOURCE);
    to->MPI_TAG = to_abi_tag(from->MPI_TAG);
    abi_status_set_hidden(to, dn_status_bytes(from), dn_status_cancelled(from));
}
