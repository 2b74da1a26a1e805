/* The standard ABI, for the code that is compiled once for each ABI. */
#pragma once

#include "base/status.h"
#include "values.h"

#define ABI_COUNTS_PADDING false

#define abi_Status MPI_Status
#define abi_status_bytes dn_status_bytes
#define abi_status_cancelled dn_status_cancelled

static inline void abi_status_set_hidden(MPI_Status *status, dn_count bytes, bool cancelled)
{
    dn_status_set_bytes(status, bytes);
    dn_status_set_cancelled(status, cancelled);
}
