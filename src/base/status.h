/* base/status.h: what the library keeps in the hidden words of an MPI_Status. */
#pragma once

#include <mpi.h>
#include <string.h>

#include "base/compiler.h"

static inline dn_count dn_status_bytes(const MPI_Status *status)
{
    dn_count bytes;
    memcpy(&bytes, status->MPI_internal, sizeof bytes);
    return bytes;
}

static inline void dn_status_set_bytes(MPI_Status *status, dn_count bytes)
{
    memcpy(status->MPI_internal, &bytes, sizeof bytes);
}

static inline bool dn_status_cancelled(const MPI_Status *status)
{
    return status->MPI_internal[2] != 0;
}

static inline void dn_status_set_cancelled(MPI_Status *status, bool cancelled)
{
    status->MPI_internal[2] = cancelled;
}

/* Accepts MPI_STATUS_IGNORE. Leaves MPI_ERROR alone, which only calls with several statuses may write. */
static inline void dn_status_set(MPI_Status *status, int source, int tag, dn_count bytes)
{
    if (!status)
        return;
    status->MPI_SOURCE = source;
    status->MPI_TAG = tag;
    dn_status_set_bytes(status, bytes);
    dn_status_set_cancelled(status, false);
}
