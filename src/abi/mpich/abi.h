/* MPICH's ABI, for the code that is compiled once for each ABI. */
#pragma once

#include "values.h"

#define ABI_VENDOR "MPICH"
#define ABI_COUNTS_PADDING true

static inline dn_count abi_status_bytes(const abi_Status *status)
{
    return (dn_count)((uint32_t)status->count_high_and_cancelled >> 1) << 32 | (uint32_t)status->count_low;
}

static inline bool abi_status_cancelled(const abi_Status *status)
{
    return status->count_high_and_cancelled & 1;
}

static inline void abi_status_set_hidden(abi_Status *status, dn_count bytes, bool cancelled)
{
    status->count_low = (int)bytes;
    status->count_high_and_cancelled = (int)((uint64_t)bytes >> 32 << 1 | cancelled);
}

/* No split type of MPICH's own stands for a part of the hardware. */
static inline const char *abi_split_resource(int type)
{
    (void)type;
    return NULL;
}
