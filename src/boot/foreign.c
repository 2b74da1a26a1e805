/* boot/foreign.c: joining a job under another launcher.
 *
 * Rank 0 draws the job's id and secret. The leader of each node, its lowest rank, fetches them, makes the
 * memory and the node map, and hands both to its neighbours at addresses that it has put in the store. */
#include "base/error.h"
#include "base/memory.h"
#include "boot/handover.h"
#include "boot/launchers.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#define JOB_KEY "dunlin-job"
#define MEMORY_KEY "dunlin-memory"
#define NET_ADDRESS_KEY "dunlin-address"

static const dn_store *store;
static pthread_mutex_t one_request = PTHREAD_MUTEX_INITIALIZER;
static _Atomic pid_t opener;      /* 0 once the store is closed */
static bool finalized, is_mapped; /* the launcher tells where ranks run */

static int put_numbers(const char *key, const uint64_t numbers[], int count)
{
    dn_boot_text text;
    char *end = text;
    for (int i = 0; i < count; i++)
        end += sprintf(end, "%" PRIu64 "-", numbers[i]);
    return store->put(key, text);
}

static int get_numbers(int rank, const char *key, uint64_t numbers[], int count)
{
    dn_boot_text text;
    dn_try(store->get(rank, key, text));
    char *rest = text;
    for (int i = 0; i < count; i++) {
        numbers[i] = strtoull(rest, &rest, 10);
        if (*rest++ != '-')
            return dn_error(MPI_ERR_OTHER, "the launcher gave a garbled value for %s", key);
    }
    return MPI_SUCCESS;
}

static int set_up_node(dn_boot_job *job, int *node_map)
{
    uint64_t drawn[3];
    dn_try(get_numbers(0, JOB_KEY, drawn, 3));
    dn_job_facts facts = {drawn[0], {drawn[1], drawn[2]}, job->size};

    int *hosts = dn_new(int, job->size);
    int code = is_mapped ? store->locate(job->size, hosts)
                         : dn_neighbours_locate(store, DN_NODE_KEY, job->size, hosts);
    if (code == MPI_SUCCESS)
        code = dn_boot_make_node_files(job, &facts, hosts, node_map);
    free(hosts);
    return code;
}

static int lead(dn_boot_job *job)
{
    dn_handover of_memory, of_node_map;
    int node_map;

    if (job->rank == 0) {
        dn_job_facts drawn = dn_job_facts_draw(job->size);
        dn_try(put_numbers(JOB_KEY, (uint64_t[]){drawn.job, drawn.secret[0], drawn.secret[1]}, 3));
    }
    dn_try(dn_handover_open(&of_memory));
    dn_try(dn_handover_open(&of_node_map));
    dn_try(put_numbers(MEMORY_KEY, (uint64_t[]){of_memory.address, of_node_map.address}, 2));
    dn_try(store->fence());
    dn_try(set_up_node(job, &node_map));
    dn_try(dn_boot_read_node_map(dup(node_map), job));
    dn_try(dn_handover_give(&of_memory, job->memory, job->local_size - 1));
    dn_try(dn_handover_give(&of_node_map, node_map, job->local_size - 1));
    close(node_map);
    return MPI_SUCCESS;
}

static int follow(int leader, dn_boot_job *job)
{
    uint64_t addresses[2];
    int node_map;

    dn_try(store->fence());
    dn_try(get_numbers(leader, MEMORY_KEY, addresses, 2));
    dn_try(dn_handover_take(addresses[0], &job->memory));
    dn_try(dn_handover_take(addresses[1], &node_map));
    return dn_boot_read_node_map(node_map, job);
}

int dn_foreign_join(const dn_store *chosen, dn_boot_job *job)
{
    int leader;

    dn_try(chosen->open(job, &leader));
    store = chosen;
    opener = getpid();
    is_mapped = leader >= 0;
    if (!is_mapped)
        dn_try(dn_neighbours_find_leader(store, job->rank, &leader));
    dn_try(job->rank == leader ? lead(job) : follow(leader, job));
    dn_boot_share_binding(job);
    return MPI_SUCCESS;
}

bool dn_foreign_is_joined(void)
{
    return store != NULL;
}

int dn_foreign_publish(const char *net_address)
{
    dn_try(store->put(NET_ADDRESS_KEY, net_address));
    return store->fence();
}

int dn_foreign_lookup(int rank, dn_boot_text net_address)
{
    pthread_mutex_lock(&one_request);
    int code = store->get(rank, NET_ADDRESS_KEY, net_address);
    pthread_mutex_unlock(&one_request);
    return code;
}

static void close_store(void)
{
    if (opener != getpid())
        return;
    pthread_mutex_lock(&one_request);
    opener = 0;
    store->close();
    pthread_mutex_unlock(&one_request);
}

/* A store can be closed only once. On one node, later sessions find all that they need in the node map. On
 * several, they may need more network addresses, so the store stays open until the process exits. */
void dn_foreign_report(bool active)
{
    finalized = !active;
    if (finalized && dn_boot.nodes == 1)
        close_store();
}

/* An exit without closing tells the launcher that the rank has failed. */
__attribute__((destructor)) static void leave(void)
{
    if (finalized)
        close_store();
}

/* When Hydra hears of an abort, it drops what it has not yet read of standard error. That would be the
 * message which says why the job ends. */
static void let_errors_be_read(void)
{
    enum { MOST_MILLISECONDS = 1000 };
    struct stat errors;
    int unread;

    if (fstat(STDERR_FILENO, &errors) != 0 || !S_ISFIFO(errors.st_mode))
        return;
    for (int waited = 0;
         waited < MOST_MILLISECONDS && ioctl(STDERR_FILENO, FIONREAD, &unread) == 0 && unread > 0; waited++)
        usleep(1000);
}

void dn_foreign_abort(int status)
{
    if (opener == 0)
        return;
    let_errors_be_read();
    store->abort(status);
}
