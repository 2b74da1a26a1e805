/* boot/boot.c: finds out what started this process, and joins its job. */
#include "boot/boot.h"

#include "base/compiler.h"
#include "base/descriptors.h"
#include "base/error.h"
#include "boot/launchers.h"
#include "boot/ticket.h"
#include "topology/node.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

dn_boot_job dn_boot;

int dn_boot_variable(const char *name)
{
    const char *text = getenv(name);
    return text && *text ? atoi(text) : -1;
}

/* The plug-ins of libpmix look for its symbols among the global ones. */
bool dn_boot_load(const char *library, const dn_boot_function functions[])
{
    void *loaded = dlopen(library, RTLD_NOW | RTLD_GLOBAL);

    for (; functions->name; functions++) {
        void *function = loaded ? dlsym(loaded, functions->name) : NULL;
        if (!function)
            return false;
        memcpy(functions->place, &function, sizeof function);
    }
    return true;
}

int dn_boot_make_node_files(dn_boot_job *job, const dn_job_facts *facts, const int hosts[], int *node_map)
{
    job->memory = memfd_create("dunlin", MFD_CLOEXEC);
    *node_map = job->memory < 0 ? -1 : dn_node_map_make(facts, hosts, job->rank, NULL);
    if (*node_map < 0)
        return dn_error(MPI_ERR_OTHER, "cannot make the job's shared memory: %s", strerror(errno));
    return MPI_SUCCESS;
}

/* The variable which shows that this process may be one of several under a launcher without PMI_FD. */
static const char *sign_of_other_launcher(void)
{
    if (dn_boot_variable("OMPI_COMM_WORLD_SIZE") == 1)
        return NULL;
    if (getenv("PMIX_RANK"))
        return "PMIX_RANK";
    /* The rank has been joined through PMIx, and this is its child. */
    if (getenv("PMIX_NAMESPACE"))
        return NULL;
    const char *const signs[] = {"OMPI_COMM_WORLD_SIZE", "PMI_PORT", "PALS_RANKID"};
    for (size_t i = 0; i < dn_length_of(signs); i++)
        if (getenv(signs[i]))
            return signs[i];
    /* With PMI_RANK, the step's tasks have been joined through PMI, and this is a child of one. */
    if (dn_boot_variable("SLURM_STEP_NUM_TASKS") > 1 && !getenv("PMI_RANK"))
        return "SLURM_STEP_NUM_TASKS";
    return NULL;
}

static int join(dn_boot_job *job)
{
    /* Our mpiexec removes other launchers' variables, so any that are here come from one nested in it. */
    const char *sign = sign_of_other_launcher();

    if (getenv(DN_TICKET_VARIABLE) && !sign)
        return dn_mpiexec_join(job);
    if (getenv("PMI_FD") && !getenv(DN_TICKET_VARIABLE))
        return dn_foreign_join(&dn_pmi_store, job);
    if (!sign)
        return MPI_SUCCESS;
    if (getenv("PMIX_RANK"))
        return dn_foreign_join(&dn_pmix_store, job);
    if (strcmp(sign, "PALS_RANKID") == 0)
        return dn_foreign_join(&dn_pmi2_store, job);
    return dn_error(MPI_ERR_OTHER,
                    "this program was started by a launcher that offers neither PMI_FD nor PMIx (%s is set); "
                    "use Dunlin's mpiexec, srun --mpi=pmi2 or srun --mpi=pmix",
                    sign);
}

static int start_alone(dn_boot_job *job)
{
    dn_job_facts facts = dn_job_facts_draw(1);
    dn_cpus cpus;
    int node_map;

    dn_cpus_of_process(0, &cpus);
    facts.cores = dn_node_cores(&cpus);
    *job = (dn_boot_job){0};
    dn_try(dn_boot_make_node_files(job, &facts, NULL, &node_map));
    return dn_boot_read_node_map(node_map, job);
}

int dn_boot_start(void)
{
    if (dn_boot.size > 0)
        return MPI_SUCCESS;

    dn_descriptors_reserve_standard();
    dn_boot_job job = {0};
    dn_try(join(&job));
    if (job.size == 0)
        dn_try(start_alone(&job));
    else if (__fbufsize(stdout) != 1)
        setlinebuf(stdout); /* it is a pipe, and what stayed in a full buffer would be lost in a crash */

    /* Room for at least one spawned process, even when the ranks fill the cores. */
    if (job.universe_size < job.size)
        job.universe_size = job.cores > job.size ? job.cores : job.size + 1;

    /* Programs that this one runs must not take its rank. */
    unsetenv("PMI_FD");
    unsetenv("PMIX_RANK");
    if (!getenv("PMIX_NAMESPACE"))
        unsetenv("PALS_RANKID");
    unsetenv(DN_TICKET_VARIABLE);
    unsetenv(DN_PARENT_VARIABLE);
    dn_boot = job;
    return MPI_SUCCESS;
}

void dn_boot_set_active(bool active)
{
    dn_mpiexec_report(active);
    dn_foreign_report(active);
}

static int announce_abort(int code)
{
    /* An exit status has 8 bits, and a failure must not read as success. */
    int status = code != 0 && (code & 0xff) == 0 ? 1 : code & 0xff;

    fflush(stdout);
    fflush(stderr);
    dn_mpiexec_abort(status);
    dn_foreign_abort(status);
    return status;
}

void dn_boot_abort(int code)
{
    _exit(announce_abort(code));
}

void dn_boot_abort_together(int code)
{
    int status = announce_abort(code);
    dn_mpiexec_await_end();
    _exit(status);
}
