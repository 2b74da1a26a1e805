/* io/collective.h: a read or write that all ranks of a file make together. */
#pragma once

#include "io/transfer.h"
#include "p2p/request.h"

/* One rank's bytes lie at the positions [low, high). */
typedef struct {
    dn_count low, high, runs;
    dn_count refuses; /* this rank cannot take part in a two-phase transfer */
} dn_footprint;

/* Takes over a placed transfer, and completes the request: in this thread if it `blocks`, and else without
 * waiting, through progress. */
void dn_collective_transfer(const dn_transfer *transfer, dn_request *request, bool blocks);
