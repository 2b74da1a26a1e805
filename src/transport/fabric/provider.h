/* transport/fabric/provider.h: loading libfabric, and choosing a provider. For ofi.c. */
#pragma once

#include <rdma/fabric.h>

#include "transport/fabric/ofi.h"

typedef struct {
    struct fid_fabric *fabric;
    struct fi_info *rails[DN_MOST_RAILS]; /* they differ only in their source addresses */
    int rail_count;
} dn_provider;

/* What it gives lasts as long as the process. Sets dn_ofi_is_tcp. */
int dn_provider_open(dn_provider *provider);

/* The words for one of libfabric's error numbers, of either sign. */
const char *dn_provider_explain(long number);
