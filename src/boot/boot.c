/* boot/boot.c: finds out what started this process, and joins its job. */
#include "boot/boot.h"

#include "base/error.h"
#include "boot/launchers.h"
#include "boot/machine.h"
#include "boot/ticket.h"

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

int dn_boot_found(dn_boot_job *job)
{
    job->job = dn_machine_random(DN_JOB_BITS);
    job->memory = memfd_create("dunlin", MFD_CLOEXEC);
    if (job->memory < 0)
        return dn_error(MPI_ERR_OTHER, "cannot make the job's shared memory: %s", strerror(errno));
    return MPI_SUCCESS;
}

/* The variable which shows that this process may be one of several under a launcher that we cannot join. */
static const char *sign_of_other_launcher(void)
{
    if (dn_boot_variable("OMPI_COMM_WORLD_SIZE") == 1 || dn_boot_variable("SLURM_STEP_NUM_TASKS") == 1)
        return NULL;
    const char *const signs[] = {"PMIX_RANK", "OMPI_COMM_WORLD_SIZE", "PMI_PORT", "PALS_RANKID"};
    for (size_t i = 0; i < sizeof signs / sizeof *signs; i++)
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
        return dn_foreign_join(job);
    if (!sign)
        return MPI_SUCCESS;
    return dn_error(MPI_ERR_OTHER,
                    "this program was started by a launcher that Dunlin cannot join (%s is set); "
                    "use Dunlin's mpiexec, or a launcher that serves PMI on PMI_FD",
                    sign);
}

static int start_alone(dn_boot_job *job)
{
    dn_cpus cpus;
    dn_machine_cpus(0, &cpus);
    *job = (dn_boot_job){.size = 1, .cores = dn_machine_cores(&cpus)};
    return dn_boot_found(job);
}

int dn_boot_start(void)
{
    if (dn_boot.size > 0)
        return MPI_SUCCESS;

    dn_boot_job job = {0};
    dn_try(join(&job));
    if (job.size == 0)
        dn_try(start_alone(&job));
    else if (__fbufsize(stdout) != 1)
        setlinebuf(stdout); /* it is a pipe, and what stayed in a full buffer would be lost in a crash */

    job.machines = 1;
    job.local_rank = job.rank;
    job.local_size = job.size;
    job.secret[0] = job.job;

    /* Room for at least one spawned process, even when the ranks fill the cores. */
    if (job.universe_size < job.size)
        job.universe_size = job.cores > job.size ? job.cores : job.size + 1;

    /* Programs that this one runs must not take its rank. */
    unsetenv("PMI_FD");
    unsetenv(DN_TICKET_VARIABLE);
    unsetenv(DN_PARENT_VARIABLE);
    dn_boot = job;
    return MPI_SUCCESS;
}

int dn_boot_machine_of(int rank)
{
    (void)rank;
    return 0;
}

int dn_boot_local_rank(int rank)
{
    return rank;
}

int dn_boot_publish(const void *card, size_t size)
{
    (void)card, (void)size;
    return MPI_SUCCESS;
}

int dn_boot_lookup(int rank, void *card)
{
    (void)card;
    return dn_error(MPI_ERR_INTERN, "rank %d is on this machine, and has no card", rank);
}

void dn_boot_set_active(bool active)
{
    dn_mpiexec_report(active);
    if (!active)
        dn_foreign_finalize();
}

void dn_boot_abort(int code)
{
    /* An exit status has 8 bits, and a failure must not read as success. */
    int status = code != 0 && (code & 0xff) == 0 ? 1 : code & 0xff;

    fflush(stdout);
    fflush(stderr);
    dn_mpiexec_abort(status);
    dn_foreign_abort(status);
    _exit(status);
}
