/* comm/share.h: memory that all ranks of an intracommunicator on one node map, for windows and files. */
#pragma once

#include "object/comm.h"

typedef struct {
    void *start;
    void *reservation; /* of addresses around it, since the alignment may be more than a page's */
    size_t reserved;
} dn_shared;

/* Collective, with one size on all ranks; it fails on all or on none. The memory starts at a page and at a
 * multiple of `alignment`, a power of two. It starts zeroed, and only the pages in use take room. */
int dn_comm_share(dn_comm *comm, size_t bytes, size_t alignment, dn_shared *memory);

/* The two halves of that, for a caller that maps only a part. The first is collective, but may fail on some
 * ranks only. The caller closes a descriptor that is not -1, even then. `offset` is a multiple of
 * `alignment`.
 */
int dn_comm_share_file(dn_comm *comm, size_t bytes, int *descriptor);
int dn_shared_map(int descriptor, size_t offset, size_t bytes, size_t alignment, dn_shared *memory);

/* As dn_comm_share_file, for a caller that can do without. It uses no socket, and fails where a container
 * hides the ranks from each other. */
int dn_comm_share_file_by_path(dn_comm *comm, size_t bytes, int *descriptor);

/* Each rank may do this when it likes. It accepts a zeroed dn_shared, and leaves one. */
void dn_shared_unmap(dn_shared *memory);
