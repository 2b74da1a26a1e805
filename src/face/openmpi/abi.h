/* Open MPI's ABI, for the code that is compiled once for each ABI. */
#pragma once

#include "values.h"

#define ABI_VENDOR "Open MPI"

static inline dn_count abi_status_bytes(const abi_Status *status)
{
    return status->bytes;
}

static inline bool abi_status_cancelled(const abi_Status *status)
{
    return status->cancelled;
}

static inline void abi_status_set_hidden(abi_Status *status, dn_count bytes, bool cancelled)
{
    status->bytes = bytes;
    status->cancelled = cancelled;
}
