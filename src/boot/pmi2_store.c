/* boot/pmi2_store.c: the store of Cray's launchers, whose protocol only their libpmi2 speaks.
 *
 * The functions below are those of the PMI-2 interface, so building needs no header. */
#include "base/error.h"
#include "boot/launchers.h"
#include "boot/mapping.h"
#include "boot/pmi.h"

#include <dlfcn.h>
#include <stdio.h>

enum { PMI2_SUCCESS = 0, PMI2_MAX_KEYLEN = 64 };

static struct {
    int (*init)(int *spawned, int *size, int *rank, int *appnum);
    int (*finalize)(void);
    int (*abort)(int ends_all, const char *message);
    int (*get_job)(char *job, int room);
    int (*get_attribute)(const char *name, char *value, int room, int *found);
    int (*put)(const char *key, const char *value);
    int (*fence)(void);
    int (*get)(const char *job, int rank, const char *key, char *value, int room, int *length);
} pmi2;

static int own_rank;
static char space[256]; /* the name of the job's keys and values */
static char mapping[DN_PMI_MAX_VALUE];

static int load(void)
{
    const dn_boot_function functions[] = {
        {"PMI2_Init", &pmi2.init},
        {"PMI2_Finalize", &pmi2.finalize},
        {"PMI2_Abort", &pmi2.abort},
        {"PMI2_Job_GetId", &pmi2.get_job},
        {"PMI2_Info_GetJobAttr", &pmi2.get_attribute},
        {"PMI2_KVS_Put", &pmi2.put},
        {"PMI2_KVS_Fence", &pmi2.fence},
        {"PMI2_KVS_Get", &pmi2.get},
        {0},
    };
    if (!dn_boot_load("libpmi2.so.0", functions))
        return dn_error(MPI_ERR_OTHER,
                        "this program's launcher needs Cray's libpmi2 (PALS_RANKID is set), which cannot be "
                        "loaded: %s. Load the module cray-pmi, or launch with PMIx",
                        dlerror());
    return MPI_SUCCESS;
}

static int check(int status, const char *action, const char *subject)
{
    if (status == PMI2_SUCCESS)
        return MPI_SUCCESS;
    return dn_error(MPI_ERR_OTHER, "cannot %s %s through libpmi2: error %d", action, subject, status);
}

/* All ranks share one space, so a key ends with its rank. */
static int put(const char *key, const char *value)
{
    char whole_key[PMI2_MAX_KEYLEN];

    snprintf(whole_key, sizeof whole_key, "%s-%d", key, own_rank);
    return check(pmi2.put(whole_key, value), "put", key);
}

static int get(int rank, const char *key, dn_boot_text value)
{
    char whole_key[PMI2_MAX_KEYLEN];

    snprintf(whole_key, sizeof whole_key, "%s-%d", key, rank);
    return check(pmi2.get(space, rank, whole_key, value, sizeof(dn_boot_text), &(int){0}), "get", key);
}

static int fence(void)
{
    return check(pmi2.fence(), "wait for", "the other ranks");
}

static int locate(int size, int hosts[])
{
    dn_mapping_read(mapping, size, hosts);
    return MPI_SUCCESS;
}

static int open_store(dn_boot_job *job, int *leader)
{
    int found = 0;

    dn_try(load());
    dn_try(check(pmi2.init(&(int){0}, &job->size, &job->rank, &job->appnum), "reach",
                 "the launcher (PALS_RANKID is set)"));
    /* Slurm's library of the same name finds no launcher here, and makes a job of one. */
    if (job->rank != dn_boot_variable("PALS_RANKID") || job->size <= job->rank ||
        job->size < dn_max(dn_boot_variable("PMI_SIZE"), dn_boot_variable("PALS_LOCAL_SIZE")))
        return dn_error(MPI_ERR_OTHER, "libpmi2.so.0 does not know this launcher (PALS_RANKID is set); put "
                                       "Cray's first in LD_LIBRARY_PATH, or launch with PMIx");
    own_rank = job->rank;
    job->appnum = dn_max(job->appnum, 0);
    dn_try(check(pmi2.get_job(space, sizeof space), "get", "the job's id"));
    /* A mapping that has been cut short reads as garbled. */
    int status = pmi2.get_attribute("PMI_process_mapping", mapping, sizeof mapping - 1, &found);
    *leader = status == PMI2_SUCCESS && found ? dn_mapping_find_leader(mapping, own_rank) : -1;
    return MPI_SUCCESS;
}

static void close_store(void)
{
    pmi2.finalize();
}

static void abort_job(int status)
{
    char message[32];

    snprintf(message, sizeof message, "MPI_Abort with status %d", status);
    pmi2.abort(true, message);
}

const dn_store dn_pmi2_store = {.open = open_store,
                                .locate = locate,
                                .put = put,
                                .fence = fence,
                                .get = get,
                                .close = close_store,
                                .abort = abort_job};
