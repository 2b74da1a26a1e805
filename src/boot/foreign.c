/* boot/foreign.c: joining a job under another launcher that serves PMI, such as Hydra.
 *
 * Rank 0 makes the job's memory and hands it to the others, at an address that it puts in the launcher's
 * key-value store. A rank on another machine cannot reach that address, and fails. */
#include "base/error.h"
#include "boot/handover.h"
#include "boot/launchers.h"
#include "boot/machine.h"
#include "boot/pmi.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static atomic_int launcher = -1;

static int ask(const char *request, dn_pmi_line *answer)
{
    if (!dn_pmi_send(launcher, NULL, "%s", request))
        return dn_error(MPI_ERR_OTHER, "the launcher has closed its PMI connection");
    if (!dn_pmi_receive(launcher, answer))
        return dn_error(MPI_ERR_OTHER, "the launcher refused \"%s\": %s", request, answer->text);
    return MPI_SUCCESS;
}

/* This rank may be bound to a part of the job's processors, but the launcher is not. */
static int count_cores(void)
{
    dn_cpus mine, launchers;
    dn_machine_cpus(0, &mine);
    dn_machine_cpus(dn_socket_peer(launcher), &launchers);
    CPU_OR_S(sizeof mine, mine.set, mine.set, launchers.set);
    return dn_machine_cores(&mine);
}

static int give_memory(dn_boot_job *job, const char *store)
{
    dn_pmi_line request, answer;
    dn_handover handover;

    job->cores = count_cores();
    dn_try(dn_boot_found(job));
    dn_try(dn_handover_open(&handover));
    snprintf(request.text, sizeof request.text,
             "cmd=put kvsname=%s key=dunlin value=%" PRIu64 "-%" PRIu64 "-%d", store, job->job,
             handover.address, job->cores);
    dn_try(ask(request.text, &answer));
    dn_try(ask("cmd=barrier_in", &answer));
    return dn_handover_give(&handover, job->memory, job->size - 1);
}

static int take_memory(dn_boot_job *job, const char *store)
{
    dn_pmi_line request, answer;
    uint64_t address;

    dn_try(ask("cmd=barrier_in", &answer));
    snprintf(request.text, sizeof request.text, "cmd=get kvsname=%s key=dunlin", store);
    dn_try(ask(request.text, &answer));
    if (sscanf(dn_pmi_find(answer.text, "value"), "%" SCNu64 "-%" SCNu64 "-%d", &job->job, &address,
               &job->cores) != 3)
        return dn_error(MPI_ERR_OTHER, "the launcher gave a garbled answer: %s", answer.text);
    return dn_handover_take(address, &job->memory);
}

int dn_foreign_join(dn_boot_job *job)
{
    int connection = dn_boot_variable("PMI_FD");
    struct stat file;

    job->rank = dn_boot_variable("PMI_RANK");
    job->size = dn_boot_variable("PMI_SIZE");
    if (job->rank < 0 || job->rank >= job->size)
        return dn_error(MPI_ERR_OTHER, "PMI_FD is set, but PMI_RANK and PMI_SIZE name no rank of a job");
    if (fstat(connection, &file) != 0 || !S_ISSOCK(file.st_mode))
        return dn_error(MPI_ERR_OTHER,
                        "the launcher's socket (PMI_FD=%d) is not open: has a wrapper closed it? "
                        "To run this program alone, unset PMI_FD",
                        connection);
    fcntl(connection, F_SETFD, FD_CLOEXEC);
    launcher = connection;

    dn_pmi_line answer;
    char store[256] = "";
    dn_try(ask("cmd=init pmi_version=1 pmi_subversion=1", &answer));
    dn_try(ask("cmd=get_appnum", &answer));
    job->appnum = dn_pmi_number(answer.text, "appnum");
    dn_try(ask("cmd=get_universe_size", &answer));
    job->universe_size = dn_pmi_number(answer.text, "size");
    dn_try(ask("cmd=get_my_kvsname", &answer));
    sscanf(dn_pmi_find(answer.text, "kvsname"), "%255s", store);
    return job->rank == 0 ? give_memory(job, store) : take_memory(job, store);
}

/* PMI can be finalized only once. Later sessions do without it: they have the job's memory. */
void dn_foreign_finalize(void)
{
    int connection = atomic_exchange(&launcher, -1);
    if (connection < 0)
        return;
    dn_pmi_line answer;
    if (dn_pmi_send(connection, NULL, "cmd=finalize"))
        dn_pmi_receive(connection, &answer);
    close(connection);
}

void dn_foreign_abort(int status)
{
    if (launcher >= 0)
        dn_pmi_send(launcher, NULL, "cmd=abort exitcode=%d", status);
}
