/* p2p/partitioned.h: messages whose parts become ready, and arrive, one by one. */
#pragma once

#include "p2p/p2p.h"

/* `count` is that of one partition. */
int dn_partitioned_send_init(const void *base, int partitions, dn_count count, dn_type *type, int rank,
                             int tag, dn_comm *comm, dn_request **request);
int dn_partitioned_receive_init(void *base, int partitions, dn_count count, dn_type *type, int rank, int tag,
                                dn_comm *comm, dn_request **request);

int dn_partitions_ready(int first, int last, dn_request *request);
int dn_partition_list_ready(int length, const int *partitions, dn_request *request);
int dn_partition_arrived(dn_request *request, int partition, int *flag);
