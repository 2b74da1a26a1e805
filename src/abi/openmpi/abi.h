/* Open MPI's ABI, for the code that is compiled once for each ABI. */
#pragma once

#include "values.h"

#define ABI_VENDOR "Open MPI"
#define ABI_COUNTS_PADDING true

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

/* The part of the hardware that OMPI_COMM_TYPE_HWTHREAD, and each type up to OMPI_COMM_TYPE_HOST, stands for.
 */
static inline const char *abi_split_resource(int type)
{
    static const char *const names[] = {
        NULL,      "PU",      "Core",     "L1Cache",           "L2Cache",
        "L3Cache", "Package", "NUMANode", "mpi_shared_memory", "mpi_shared_memory"};

    return (size_t)type < dn_length_of(names) ? names[type] : NULL;
}
