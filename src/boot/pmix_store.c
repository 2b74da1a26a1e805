/* boot/pmix_store.c: the store of a launcher that serves PMIx, reached through libpmix.
 *
 * The few types and numbers below are those of the PMIx standard's ABI, so building needs no header. */
#include "base/compiler.h"
#include "base/error.h"
#include "boot/launchers.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { PMIX_SUCCESS = 0, PMIX_ERR_NOT_FOUND = -46, PMIX_GLOBAL = 3 };
enum { PMIX_BOOL = 1, PMIX_STRING = 3, PMIX_UINT32 = 14 };
#define PMIX_RANK_WILDCARD (UINT32_MAX - 1)

typedef struct {
    char space[256];
    uint32_t rank;
} pmix_process;

typedef struct {
    uint16_t type;
    union {
        bool flag;
        char *string;
        uint32_t number;
        char largest[24];
    };
} pmix_value;

typedef struct {
    char key[512];
    uint32_t flags;
    pmix_value value;
} pmix_hint;

static struct {
    int (*init)(pmix_process *self, void *hints, size_t hint_count);
    int (*finalize)(const void *hints, size_t hint_count);
    int (*abort)(int status, const char *message, pmix_process *processes, size_t count);
    int (*put)(uint8_t scope, const char *key, pmix_value *value);
    int (*commit)(void);
    int (*fence)(const pmix_process *processes, size_t count, const void *hints, size_t hint_count);
    int (*get)(const pmix_process *owner, const char *key, const void *hints, size_t hint_count,
               pmix_value **value);
    const char *(*describe)(int status);
} pmix;

static pmix_process self;

static int load(void)
{
    const dn_boot_function functions[] = {
        {"PMIx_Init", &pmix.init}, {"PMIx_Finalize", &pmix.finalize},     {"PMIx_Abort", &pmix.abort},
        {"PMIx_Put", &pmix.put},   {"PMIx_Commit", &pmix.commit},         {"PMIx_Fence", &pmix.fence},
        {"PMIx_Get", &pmix.get},   {"PMIx_Error_string", &pmix.describe}, {0},
    };
    if (!dn_boot_load("libpmix.so.2", functions))
        return dn_error(MPI_ERR_OTHER,
                        "this program's launcher needs libpmix (PMIX_RANK is set), which cannot be "
                        "loaded: %s. Install it, or add its directory to LD_LIBRARY_PATH",
                        dlerror());
    return MPI_SUCCESS;
}

static int check(int status, const char *action, const char *subject)
{
    if (status == PMIX_SUCCESS)
        return MPI_SUCCESS;
    return dn_error(MPI_ERR_OTHER, "cannot %s %s through PMIx: %s", action, subject, pmix.describe(status));
}

/* Slurm 22.05 lets ranks out of a fence early unless it collects data. So a value that a rank puts may not be
 * there yet, and is asked for again. The caller frees a string. */
static int fetch(uint32_t rank, const char *key, uint16_t type, pmix_value *result)
{
    enum { FIRST_PAUSE = 1000, LAST_PAUSE = 1000 * 1000, TRIES = 600 }; /* microseconds; ten minutes */
    bool is_launchers = strncmp(key, "pmix.", 5) == 0;
    pmix_process owner = self;
    pmix_value *value;
    int status, tries = 0;

    owner.rank = rank;
    for (int pause = FIRST_PAUSE; (status = pmix.get(&owner, key, NULL, 0, &value)) == PMIX_ERR_NOT_FOUND &&
                                  !is_launchers && ++tries < TRIES;
         pause = dn_min(2 * pause, LAST_PAUSE))
        usleep(pause);
    dn_try(check(status, "get", key));
    *result = *value;
    free(value);
    if (result->type != type)
        return dn_error(MPI_ERR_OTHER, "PMIx gave %s the type %d, not %d", key, result->type, type);
    return MPI_SUCCESS;
}

static int fetch_number(uint32_t rank, const char *key, int *number)
{
    pmix_value value;
    dn_try(fetch(rank, key, PMIX_UINT32, &value));
    *number = value.number;
    return MPI_SUCCESS;
}

static int get(int rank, const char *key, dn_boot_text text)
{
    pmix_value value;
    dn_try(fetch(rank, key, PMIX_STRING, &value));
    snprintf(text, sizeof(dn_boot_text), "%s", value.string);
    free(value.string);
    return MPI_SUCCESS;
}

static int put(const char *key, const char *text)
{
    pmix_value value = {.type = PMIX_STRING, .string = (char *)text};
    return check(pmix.put(PMIX_GLOBAL, key, &value), "put", key);
}

/* It collects no data: a value travels when it is asked for. */
static int fence(void)
{
    dn_try(check(pmix.commit(), "commit", "values"));
    return check(pmix.fence(NULL, 0, NULL, 0), "wait for", "the other ranks");
}

/* The names come with the job's description. Node numbers do not, when libpmix is older than the server. */
static int locate(int size, int hosts[])
{
    return dn_neighbours_locate(&dn_pmix_store, "pmix.hname", size, hosts);
}

static int find_leader(int *leader)
{
    pmix_value neighbours;

    dn_try(fetch(PMIX_RANK_WILDCARD, "pmix.lpeers", PMIX_STRING, &neighbours));
    *leader = self.rank;
    for (char *rest = neighbours.string; rest;) {
        int neighbour = atoi(strsep(&rest, ","));
        *leader = dn_min(*leader, neighbour);
    }
    free(neighbours.string);
    return MPI_SUCCESS;
}

static int open_store(dn_boot_job *job, int *leader)
{
    dn_try(load());
    dn_try(check(pmix.init(&self, NULL, 0), "reach", "the launcher (PMIX_RANK is set)"));
    /* Without a server, libpmix makes a job of one. */
    if (!getenv("PMIX_NAMESPACE") || strcmp(self.space, getenv("PMIX_NAMESPACE")) != 0)
        return dn_error(MPI_ERR_OTHER, "no PMIx server answers (PMIX_RANK is set); to run alone, unset it");
    job->rank = self.rank;
    dn_try(fetch_number(PMIX_RANK_WILDCARD, "pmix.job.size", &job->size));
    /* A launcher need not give these two. */
    fetch_number(PMIX_RANK_WILDCARD, "pmix.univ.size", &job->universe_size);
    fetch_number(self.rank, "pmix.appnum", &job->appnum);
    return find_leader(leader);
}

/* A value is fetched from its rank's node, so no node may leave while another can still ask. */
static void close_store(void)
{
    if (dn_boot.nodes > 1)
        pmix.fence(NULL, 0, &(pmix_hint){"pmix.collect", 0, {.type = PMIX_BOOL, .flag = true}}, 1);
    pmix.finalize(NULL, 0);
}

static void abort_job(int status)
{
    pmix.abort(status, "MPI_Abort", NULL, 0);
}

const dn_store dn_pmix_store = {.open = open_store,
                                .locate = locate,
                                .put = put,
                                .fence = fence,
                                .get = get,
                                .close = close_store,
                                .abort = abort_job};
