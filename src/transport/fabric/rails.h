/* transport/fabric/rails.h: libfabric's objects, which rails.c opens and ofi.c works with. */
#pragma once

#include <rdma/fi_domain.h>
#include <rdma/fi_endpoint.h>
#include <rdma/fi_errno.h>

#include "transport/fabric/provider.h"

typedef struct {
    struct fid_fabric *fabric;
    struct fid_domain *domain;
    struct fid_av *addresses;
} dn_open_card;

typedef struct {
    struct fid_ep *endpoint;
    struct fid_cq *completions;
    atomic_int descriptor;
    int restless; /* -1, or the provider's own descriptor, of which `descriptor` shows the new events */
    bool is_watched;
} dn_open_rail;

extern dn_open_card dn_open_cards[DN_MOST_CARDS];
extern dn_open_rail dn_open_rails[DN_MOST_RAILS];
extern int dn_open_card_count;

/* The first rail's offer. The others have the same modes and limits. */
extern const struct fi_info *dn_ofi_facts;

/* Makes an error of a result of libfabric's, unless that is 0. */
int dn_ofi_check(long result, const char *step);
