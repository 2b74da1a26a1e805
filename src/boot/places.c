/* boot/places.c: where the job's ranks run, and their network addresses. */
#include "base/error.h"
#include "boot/launchers.h"
#include "boot/pmi.h"
#include "topology/node.h"
#include "topology/pretended.h"

#include <errno.h>
#include <linux/futex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { BLANK, BEING_WRITTEN, WRITTEN };

static dn_node_map *node_map;

static void read_cores(dn_boot_job *job)
{
    dn_cpus pretended;

    job->cores = node_map->facts.cores;
    job->is_oversubscribed =
        job->local_size > (dn_pretended_cpus(&pretended) ? dn_cpus_count(&pretended) : job->cores);
}

int dn_boot_read_node_map(int descriptor, dn_boot_job *job)
{
    node_map = dn_node_map_map(descriptor);
    close(descriptor);
    if (!node_map)
        return dn_error(MPI_ERR_OTHER, "cannot map the job's node map: %s", strerror(errno));
    job->job = node_map->facts.job;
    memcpy(job->secret, node_map->facts.secret, sizeof job->secret);
    job->size = node_map->facts.size;
    job->nodes = node_map->nodes;
    job->node = node_map->node;
    job->local_size = node_map->local_size;
    job->local_rank = dn_boot_local_rank(job->rank);
    read_cores(job);
    return MPI_SUCCESS;
}

int dn_boot_node_of(int rank)
{
    return dn_node_map_node_of(node_map, rank);
}

int dn_boot_local_rank(int rank)
{
    if (node_map->nodes == 1)
        return rank;
    return dn_boot_node_of(rank) == node_map->node ? dn_node_map_index_of(node_map, rank) : -1;
}

dn_locality dn_boot_locality(int local_rank)
{
    return node_map->localities[local_rank];
}

/* The last rank to come counts the cores for all, which so agree even if their cgroups differ. */
void dn_boot_share_binding(dn_boot_job *job)
{
    dn_cpus cpus;

    dn_cpus_of_process(0, &cpus);
    for (size_t i = 0; i < dn_length_of(cpus.words); i++)
        __atomic_fetch_or(&node_map->bound_to.words[i], cpus.words[i], __ATOMIC_RELAXED);
    if (job->local_size > 1)
        node_map->localities[job->local_rank] =
            (dn_locality){dn_part_holding(DN_PART_SOCKET, &cpus), dn_part_holding(DN_PART_NUMA, &cpus),
                          dn_part_holding(DN_PART_L3, &cpus)};
    if (++node_map->located == job->local_size) {
        node_map->facts.cores = dn_node_cores(&node_map->bound_to);
        node_map->located++;
        syscall(SYS_futex, &node_map->located, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
    }
    for (int seen; (seen = node_map->located) <= job->local_size;)
        syscall(SYS_futex, &node_map->located, FUTEX_WAIT, seen, NULL, NULL, 0);
    read_cores(job);
}

void dn_boot_keep_net_address(int rank, const char *text)
{
    dn_node_map_net_address *kept = &dn_node_map_net_addresses(node_map)[rank];

    if (!atomic_compare_exchange_strong(&kept->state, &(int){BLANK}, BEING_WRITTEN))
        return;
    dn_pmi_decode(text, kept->bytes, DN_NET_ADDRESS_SIZE);
    atomic_store(&kept->state, WRITTEN);
}

int dn_boot_publish(const void *net_address, size_t size)
{
    dn_boot_text text;

    if (size > DN_NET_ADDRESS_SIZE)
        return dn_error(MPI_ERR_INTERN, "a network address of %zu bytes is longer than %d", size,
                        DN_NET_ADDRESS_SIZE);
    dn_pmi_encode(net_address, size, text);
    dn_boot_keep_net_address(dn_boot.rank, text);
    if (dn_boot.size == 1)
        return MPI_SUCCESS;
    return dn_foreign_is_joined() ? dn_foreign_publish(text) : dn_mpiexec_publish(text);
}

static int seek_net_address(int rank)
{
    dn_boot_text text;

    if (!dn_foreign_is_joined())
        return dn_mpiexec_seek_net_address(rank);
    dn_try(dn_foreign_lookup(rank, text)); /* publishing was a fence, so it is there */
    dn_boot_keep_net_address(rank, text);
    return MPI_SUCCESS;
}

int dn_boot_lookup(int rank, void *net_address, bool *found)
{
    dn_node_map_net_address *kept = &dn_node_map_net_addresses(node_map)[rank];

    if (atomic_load(&kept->state) == BLANK)
        dn_try(seek_net_address(rank));
    *found = atomic_load(&kept->state) == WRITTEN;
    if (*found)
        memcpy(net_address, kept->bytes, DN_NET_ADDRESS_SIZE);
    return MPI_SUCCESS;
}
