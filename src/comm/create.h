/* Making and freeing communicators. A process that is not in the new communicator gets NULL.
 *
 * A blocking constructor returns on no rank before all have entered it. Most need no message, but programs
 * use them to separate one phase of communication from the next.
 *
 * To build one from groups and a context that are already agreed, as spawn and connect do, use
 * dn_comm_new and dn_context_fresh (object/comm.h). */
#pragma once

#include <stdbool.h>

#include "object/comm.h"

typedef struct dn_request dn_request;

/* A duplicate for the engine's own traffic, without attributes, hints or topology. All members call it,
 * in the order of their collectives, but it does not communicate. Drop it with dn_comm_release. */
dn_comm *dn_comm_private(dn_comm *comm);

/* The same for the ranks on the caller's node, in their order. If those are all, it is `comm` itself. */
dn_comm *dn_comm_on_this_node(dn_comm *comm);

int dn_comm_dup(dn_comm *comm, const dn_info *info, dn_comm **result);
int dn_comm_idup(dn_comm *comm, const dn_info *info, dn_comm **result, dn_request **request);

int dn_comm_split(dn_comm *comm, int color, int key, dn_comm **result);
/* The same, but ranks on different nodes are parted whatever their colours. */
int dn_comm_split_nodes(dn_comm *comm, int color, int key, dn_comm **result);
int dn_comm_split_type(dn_comm *comm, int type, int key, dn_info *info, dn_comm **result);
int dn_comm_create(dn_comm *comm, dn_group *group, dn_comm **result);

/* These two are collective over `group` alone. */
int dn_comm_create_group(dn_comm *comm, dn_group *group, int tag, dn_comm **result);
int dn_comm_create_from_group(dn_group *group, const char *tag, const dn_info *info,
                              dn_errhandler *errhandler, dn_comm **result);

int dn_intercomm_create(dn_comm *local, int local_leader, dn_comm *bridge, int remote_leader, int tag,
                        dn_comm **result);
int dn_intercomm_create_from_groups(dn_group *local, int local_leader, dn_group *remote, int remote_leader,
                                    const char *tag, const dn_info *info, dn_errhandler *errhandler,
                                    dn_comm **result);
int dn_intercomm_merge(dn_comm *comm, bool high, dn_comm **result);

/* The user's free: flushes buffered sends and deletes attributes. It does not communicate. */
int dn_comm_free(dn_comm *comm);
