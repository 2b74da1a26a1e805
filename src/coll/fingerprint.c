/* coll/fingerprint.c: putting a disagreement into words. */
#include "coll/fingerprint.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/error.h"
#include "base/settings.h"

static const char *const names[1 << DN_ROOT_SHIFT] = {
    [0] = "a collective",
    [DN_BARRIER] = "MPI_Barrier",
    [DN_BCAST] = "MPI_Bcast",
    [DN_GATHER] = "MPI_Gather",
    [DN_GATHERV] = "MPI_Gatherv",
    [DN_SCATTER] = "MPI_Scatter",
    [DN_SCATTERV] = "MPI_Scatterv",
    [DN_ALLGATHER] = "MPI_Allgather",
    [DN_ALLGATHERV] = "MPI_Allgatherv",
    [DN_ALLTOALL] = "MPI_Alltoall",
    [DN_ALLTOALLV] = "MPI_Alltoallv or w",
    [DN_REDUCE] = "MPI_Reduce",
    [DN_ALLREDUCE] = "MPI_Allreduce",
    [DN_SCAN] = "MPI_Scan",
    [DN_EXSCAN] = "MPI_Exscan",
    [DN_REDUCE_SCATTER_BLOCK] = "MPI_Reduce_scatter_block",
    [DN_REDUCE_SCATTER] = "MPI_Reduce_scatter",
    [DN_NEIGHBOR_ALLGATHER] = "MPI_Neighbor_allgather",
    [DN_NEIGHBOR_ALLGATHERV] = "MPI_Neighbor_allgatherv",
    [DN_NEIGHBOR_ALLTOALL] = "MPI_Neighbor_alltoall",
    [DN_NEIGHBOR_ALLTOALLV] = "MPI_Neighbor_alltoallv or w",
};

dn_fingerprint_words dn_fingerprint_describe(dn_fingerprint print)
{
    int root = (int)(print % (1 << DN_OP_SHIFT) >> DN_ROOT_SHIFT) - 1;
    int op = (int)(print % (1 << DN_SIZE_SHIFT) >> DN_OP_SHIFT) - 1;
    int64_t bytes = dn_fingerprint_size(print);

    char details[64] = "";
    int length = 0;
    if (root >= 0)
        length += sprintf(details + length, ", root %d", root);
    if (op >= 0)
        length += sprintf(details + length, ", %s",
                          op < DN_OP_USER ? dn_predefined_ops[op].name : "a user's operation");
    if (bytes >= 0)
        length += sprintf(details + length, ", %" PRId64 " bytes", bytes);

    dn_fingerprint_words words;
    const char *name = names[dn_fingerprint_name(print)];
    if (length > 0)
        snprintf(words.text, sizeof words.text, "%s (%s)", name, details + sizeof ",");
    else
        snprintf(words.text, sizeof words.text, "%s", name);
    return words;
}

int dn_fingerprints_compare(dn_fingerprint mine, dn_fingerprint theirs, int rank)
{
    if (mine == theirs || !dn_setting_value(DN_SETTING_DETECT_DEADLOCK))
        return MPI_SUCCESS;
    bool only_sizes_differ = (mine ^ theirs) % (1 << DN_SIZE_SHIFT) == 0;
    int error_class = !only_sizes_differ ? MPI_ERR_NOT_SAME
                      : theirs > mine    ? MPI_ERR_TRUNCATE
                                         : MPI_ERR_COUNT;
    return dn_error(error_class, "this rank called %s, but rank %d called %s",
                    dn_fingerprint_describe(mine).text, rank, dn_fingerprint_describe(theirs).text);
}
