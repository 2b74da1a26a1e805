/* boot/launchers.h: the ways of joining a job, among which boot.c chooses. Private to boot/.
 *
 * A join fills in the rank, the appnum, the universe's size and the memory, and reads a node map for the
 * rest. It leaves the size 0 if this process turns out to be no rank, and so runs alone. */
#pragma once

#include "boot/node_map.h"

/* A network address, as dn_pmi_encode writes it. */
typedef char dn_boot_text[2 * DN_NET_ADDRESS_SIZE + 1];

/* Our mpiexec. Reports and aborts go to it whether it started this process or only spawns for it. */
int dn_mpiexec_join(dn_boot_job *job);
int dn_mpiexec_publish(const char *net_address);
int dn_mpiexec_seek_net_address(int rank); /* it is in the node map after this call or a later one */
void dn_mpiexec_report(bool active);
void dn_mpiexec_abort(int status);
void dn_mpiexec_await_end(void); /* returns at once unless it has started this process */

/* Another launcher is a store of values. What was put before a fence can be got after it. One thread calls at
 * a time, except to abort. */
typedef struct {
    /* Sets the rank, size, appnum and universe's size, and finds the lowest rank on this node. That is -1,
     * at every rank, if the launcher does not tell where ranks run; `locate` is then not called. */
    int (*open)(dn_boot_job *job, int *leader);
    int (*locate)(int size, int hosts[]); /* as dn_node_map_make takes them */
    int (*put)(const char *key, const char *value);
    int (*fence)(void);
    int (*get)(int rank, const char *key, dn_boot_text value);
    void (*close)(void);
    void (*abort)(int status);
} dn_store;

extern const dn_store dn_pmi_store;  /* the PMI wire protocol on PMI_FD: Hydra, Flux, srun --mpi=pmi2 */
extern const dn_store dn_pmi2_store; /* Cray's libpmi2: PALS, srun --mpi=cray_shasta */
extern const dn_store dn_pmix_store; /* libpmix: prterun, srun --mpi=pmix */

/* For a launcher that does not tell where ranks run. All ranks call it, and each puts its node's name under
 * DN_NODE_KEY. */
#define DN_NODE_KEY "dunlin-node"
int dn_neighbours_find_leader(const dn_store *store, int rank, int *leader);

/* As a store's `locate`, from the name of its node that each rank has under `key`. */
int dn_neighbours_locate(const dn_store *store, const char *key, int size, int hosts[]);

int dn_foreign_join(const dn_store *chosen, dn_boot_job *job);
bool dn_foreign_is_joined(void);
int dn_foreign_publish(const char *net_address);
int dn_foreign_lookup(int rank, dn_boot_text net_address);
void dn_foreign_report(bool active);
void dn_foreign_abort(int status);

/* Makes the memory and the node map of the node that runs `job->rank`. */
int dn_boot_make_node_files(dn_boot_job *job, const dn_job_facts *facts, const int hosts[], int *node_map);

/* Maps a node map for good, and fills in `job` from it. Closes the descriptor. */
int dn_boot_read_node_map(int descriptor, dn_boot_job *job);

/* Another launcher does not tell how it has bound the ranks. So each writes its own locality and processors
 * into the node map, and waits until all ranks of the node have. The job's cores are those of all together.
 */
void dn_boot_share_binding(dn_boot_job *job);

/* Puts a network address into the node map, for all the ranks of this node. */
void dn_boot_keep_net_address(int rank, const char *text);

/* An environment variable as a number, or -1. */
int dn_boot_variable(const char *name);

/* Loads a launcher's library, and stores its functions, of which the last has no name. If it gives false,
 * dlerror says why. */
typedef struct {
    const char *name;
    void *place;
} dn_boot_function;
bool dn_boot_load(const char *library, const dn_boot_function functions[]);
