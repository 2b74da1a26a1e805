/* boot/pmi_store.c: the store of a launcher that serves version 1 of the PMI wire protocol. */
#include "base/error.h"
#include "base/memory.h"
#include "boot/launchers.h"
#include "boot/mapping.h"
#include "boot/pmi.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int launcher = -1, own_rank;
static char space[256]; /* the name of the job's keys and values */
static char *mapping;

static int ask(const char *request, dn_pmi_line *answer)
{
    if (!dn_pmi_send(launcher, NULL, "%s", request))
        return dn_error(MPI_ERR_OTHER, "the launcher has closed its PMI connection");
    /* The message leaves out what was put, which may be the secret. */
    if (!dn_pmi_receive(launcher, answer))
        return dn_error(MPI_ERR_OTHER, "the launcher refused \"%.*s\": %s", (int)strcspn(request, " "),
                        request, answer->text);
    return MPI_SUCCESS;
}

/* All ranks share one space, so a key ends with its rank. Slurm reads only 1,024 characters of a request, so
 * a long value goes in pieces. Each but the last ends in "+", and the next one's key has one more of those.
 */
enum { PIECE = 600 };
#define MORE "++++"
_Static_assert(sizeof(dn_boot_text) <= PIECE * sizeof MORE, "there is a key for each piece");

static int put(const char *key, const char *value)
{
    dn_pmi_line request, answer;

    for (int piece = 0;; piece++, value += PIECE) {
        bool is_last = strlen(value) <= PIECE;
        snprintf(request.text, sizeof request.text, "cmd=put kvsname=%s key=%s-%d%.*s value=%.*s%s", space,
                 key, own_rank, piece, MORE, PIECE, value, is_last ? "" : "+");
        dn_try(ask(request.text, &answer));
        if (is_last)
            return MPI_SUCCESS;
    }
}

static int get(int rank, const char *key, dn_boot_text value)
{
    dn_pmi_line request, answer;

    for (size_t done = 0;; done += PIECE) {
        snprintf(request.text, sizeof request.text, "cmd=get kvsname=%s key=%s-%d%.*s", space, key, rank,
                 (int)(done / PIECE), MORE);
        dn_try(ask(request.text, &answer));
        dn_pmi_copy(answer.text, "value", value + done, sizeof(dn_boot_text) - done);
        if (strlen(value + done) != PIECE + 1 || value[done + PIECE] != '+')
            return MPI_SUCCESS;
    }
}

static int fence(void)
{
    dn_pmi_line answer;
    return ask("cmd=barrier_in", &answer);
}

/* Slurm's mapping has no limit, and grows with each node that differs from the one before. Hydra has none
 * when that would pass the limit of a value, and Flux then gives an empty one. */
static void fetch_mapping(void)
{
    char *answer = NULL;
    size_t length = 0;
    ssize_t size = dn_pmi_send(launcher, NULL, "cmd=get kvsname=%s key=PMI_process_mapping", space);

    for (size_t room = DN_PMI_MAX_VALUE; size > 0 && (length == 0 || answer[length - 1] != '\n');) {
        room = dn_max(room, 2 * length);
        answer = dn_reallocate(answer, room + 1);
        size = dn_socket_read(launcher, answer + length, room - length, 0, NULL);
        length += dn_max(size, 0);
        answer[length] = '\0';
    }
    free(mapping);
    mapping = dn_duplicate_text(size > 0 ? dn_pmi_find(answer, "value") : "");
    free(answer);
}

static int locate(int size, int hosts[])
{
    dn_mapping_read(mapping, size, hosts);
    return MPI_SUCCESS;
}

static int open_store(dn_boot_job *job, int *leader)
{
    struct stat file;
    dn_pmi_line answer;

    launcher = dn_boot_variable("PMI_FD");
    job->rank = own_rank = dn_boot_variable("PMI_RANK");
    job->size = dn_boot_variable("PMI_SIZE");
    if (job->rank < 0 || job->rank >= job->size)
        return dn_error(MPI_ERR_OTHER, "PMI_FD is set, but PMI_RANK and PMI_SIZE name no rank of a job");
    if (fstat(launcher, &file) != 0 || !S_ISSOCK(file.st_mode))
        return dn_error(MPI_ERR_OTHER,
                        "the launcher's socket (PMI_FD=%d) is not open: has a wrapper closed it? "
                        "To run this program alone, unset PMI_FD",
                        launcher);
    /* Two programs on one socket would take each other's answers. The lock lasts until the socket is closed.
     */
    if (fcntl(launcher, F_SETLK, &(struct flock){.l_type = F_WRLCK}) != 0 && errno == EAGAIN)
        return dn_error(MPI_ERR_OTHER, "another MPI program is running as rank %d", job->rank);
    fcntl(launcher, F_SETFD, FD_CLOEXEC);

    dn_try(ask("cmd=init pmi_version=1 pmi_subversion=1", &answer));
    dn_try(ask("cmd=get_appnum", &answer));
    /* Slurm answers with its job's id. */
    job->appnum = getenv("PMI_JOBID") ? 0 : dn_pmi_number(answer.text, "appnum");
    dn_try(ask("cmd=get_universe_size", &answer));
    job->universe_size = dn_pmi_number(answer.text, "size");
    dn_try(ask("cmd=get_my_kvsname", &answer));
    dn_pmi_copy(answer.text, "kvsname", space, sizeof space);
    fetch_mapping();
    *leader = dn_mapping_find_leader(mapping, own_rank);
    return MPI_SUCCESS;
}

static void close_store(void)
{
    dn_pmi_line answer;
    if (dn_pmi_send(launcher, NULL, "cmd=finalize"))
        dn_pmi_receive(launcher, &answer);
    close(launcher);
}

static void abort_job(int status)
{
    dn_pmi_send(launcher, NULL, "cmd=abort exitcode=%d", status);
}

const dn_store dn_pmi_store = {.open = open_store,
                               .locate = locate,
                               .put = put,
                               .fence = fence,
                               .get = get,
                               .close = close_store,
                               .abort = abort_job};
