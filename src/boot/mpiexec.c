/* boot/mpiexec.c: the library's side of the conversation with our own mpiexec (see ticket.h). */
#include "base/descriptors.h"
#include "base/error.h"
#include "boot/launchers.h"
#include "boot/pmi.h"
#include "boot/spawn.h"
#include "boot/ticket.h"

#include <dlfcn.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static atomic_int launcher = -1;
static atomic_bool is_asked, only_spawns, have_all_come;

/* How many addresses may be asked for at once. The answers all fit in the socket's buffer, so mpiexec never
 * blocks on a rank that is not reading. */
enum { MOST_AWAITED = 64 };

/* Guards reading from the launcher, and the ranks whose network addresses have been asked for. */
static pthread_mutex_t one_listener = PTHREAD_MUTEX_INITIALIZER;
static int awaited[MOST_AWAITED], awaited_count;

static bool read_ticket(uint64_t ticket[DN_TICKET_FIELDS])
{
    char *text = getenv(DN_TICKET_VARIABLE);
    for (int field = 0; field < DN_TICKET_FIELDS; field++) {
        ticket[field] = strtoull(text, &text, 10);
        if (*text++ != ',')
            return false;
    }
    return *text == '\0' && ticket[DN_TICKET_VERSION] == DN_PROTOCOL_VERSION;
}

/* The ticket's descriptor, now close-on-exec; or -1 if it is no longer what the launcher handed down. */
static int inherit(const uint64_t ticket[], int field)
{
    struct stat file;
    int descriptor = ticket[field];
    if (fstat(descriptor, &file) != 0 || file.st_ino != ticket[field + 1])
        return -1;
    fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    return descriptor;
}

/* A wrapper such as timeout takes its command out of the job's process group. Opening the lifeline anew gives
 * a descriptor with an owner of its own. */
static void hold_lifeline(int lifeline)
{
    if (fcntl(lifeline, F_GETOWN) == -getpgrp())
        return;
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", lifeline);
    dn_lifeline_arm(open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC), getpid());
}

/* A rank may start two programs at once. The lock lets only one find the socket unclaimed, and makes its join
 * reach mpiexec before the other's claim does. */
static bool claim_socket(int socket)
{
    TEMP_FAILURE_RETRY(fcntl(socket, F_SETLKW, &(struct flock){.l_type = F_WRLCK}));
    bool claimed = (fcntl(socket, F_GETFL) & DN_UNCLAIMED) && fcntl(socket, F_SETFL, 0) == 0 &&
                   dn_pmi_send(socket, NULL, "cmd=dunlin_join pid=%d", getpid());
    fcntl(socket, F_SETLK, &(struct flock){.l_type = F_UNLCK});
    return claimed;
}

static bool join_as_first(const uint64_t ticket[], dn_boot_job *job, int *node_map)
{
    int socket = inherit(ticket, DN_TICKET_SOCKET);
    int lifeline = inherit(ticket, DN_TICKET_LIFELINE);

    job->memory = inherit(ticket, DN_TICKET_MEMORY);
    *node_map = inherit(ticket, DN_TICKET_NODE_MAP);
    if (socket < 0 || lifeline < 0 || job->memory < 0 || *node_map < 0 || !claim_socket(socket))
        return false;
    hold_lifeline(lifeline);
    launcher = socket;
    return true;
}

static int claim_rank(uint64_t address, dn_boot_job *job)
{
    dn_pmi_line answer = {.text = ""};
    int socket = dn_socket_connect(address);

    if (socket < 0)
        return dn_error(MPI_ERR_OTHER,
                        "cannot reach the mpiexec that started this rank (%s); to run alone, unset "
                        "PMI_FD and " DN_TICKET_VARIABLE,
                        strerror(errno));
    dn_pmi_send(socket, NULL, "cmd=dunlin_claim job=%" PRIu64 " rank=%d pid=%d", job->job, job->rank,
                getpid());
    bool answered = dn_pmi_receive(socket, &answer);
    if (answered && answer.parcel.count == 3) {
        job->memory = answer.parcel.descriptors[0];
        hold_lifeline(answer.parcel.descriptors[2]);
        launcher = socket;
        return dn_boot_read_node_map(answer.parcel.descriptors[1], job);
    }
    close(socket);
    if (!answered || !dn_pmi_number(answer.text, "held"))
        return dn_error(MPI_ERR_OTHER, "mpiexec did not let rank %d join: %s", job->rank,
                        dn_pmi_find(answer.text, "msg"));
    return MPI_SUCCESS;
}

int dn_mpiexec_join(dn_boot_job *job)
{
    uint64_t ticket[DN_TICKET_FIELDS];

    if (!read_ticket(ticket))
        return dn_error(MPI_ERR_OTHER, DN_TICKET_VARIABLE " is garbled: is mpiexec of another version?");
    /* Another launcher, nested in one of our ranks, has set PMI_FD anew. */
    if (getenv("PMI_FD") && dn_boot_variable("PMI_FD") != (int)ticket[DN_TICKET_SOCKET])
        return dn_foreign_join(&dn_pmi_store, job);

    *job = (dn_boot_job){.job = ticket[DN_TICKET_JOB],
                         .rank = ticket[DN_TICKET_RANK],
                         .appnum = ticket[DN_TICKET_APPNUM],
                         .universe_size = ticket[DN_TICKET_UNIVERSE],
                         .has_other_hosts = ticket[DN_TICKET_OTHER_HOSTS],
                         .parent = getenv(DN_PARENT_VARIABLE)};
    int node_map;
    if (join_as_first(ticket, job, &node_map))
        return dn_boot_read_node_map(node_map, job);
    return claim_rank(ticket[DN_TICKET_ADDRESS], job);
}

int dn_mpiexec_publish(const char *net_address)
{
    if (!dn_pmi_send(launcher, NULL, "cmd=dunlin_publish address=%s", net_address))
        return dn_error(MPI_ERR_OTHER, "cannot give mpiexec this rank's address: %s", strerror(errno));
    return MPI_SUCCESS;
}

/* The rank's index in `awaited`, or awaited_count if it is not there. */
static int place_among_awaited(int rank)
{
    int place = 0;
    while (place < awaited_count && awaited[place] != rank)
        place++;
    return place;
}

static void take_net_address(const char *line)
{
    int rank = (int)dn_pmi_number(line, "rank"), place = place_among_awaited(rank);

    if (place == awaited_count)
        return;
    awaited[place] = awaited[--awaited_count];
    dn_boot_keep_net_address(rank, dn_pmi_find(line, "address"));
}

/* Reads up to the answer to a request, and handles the lines that mpiexec may send at any time. False if no
 * answer has come. */
static bool receive_answer(dn_pmi_line *line, int flags)
{
    for (;;) {
        ssize_t size = TEMP_FAILURE_RETRY(recv(launcher, line->text, sizeof line->text, MSG_PEEK | flags));
        char *end = size > 0 ? memchr(line->text, '\n', (size_t)size) : NULL;
        if (!end || recv(launcher, line->text, (size_t)(end + 1 - line->text), 0) < 0)
            return false;
        *end = '\0';
        if (end == line->text)
            is_asked = true;
        else if (strncmp(line->text, "rank=", strlen("rank=")) == 0)
            take_net_address(line->text);
        else if (strcmp(line->text, "cmd=barrier_out") == 0)
            have_all_come = true;
        else
            return true;
    }
}

int dn_mpiexec_seek_net_address(int rank)
{
    dn_pmi_line line;
    int code = MPI_SUCCESS;

    if (pthread_mutex_trylock(&one_listener) != 0)
        return code;
    if (place_among_awaited(rank) == awaited_count && awaited_count < MOST_AWAITED) {
        awaited[awaited_count++] = rank;
        if (!dn_pmi_send(launcher, NULL, "cmd=dunlin_lookup rank=%d", rank))
            code = dn_error(MPI_ERR_OTHER, "cannot ask mpiexec: %s", strerror(errno));
    }
    receive_answer(&line, MSG_DONTWAIT);
    pthread_mutex_unlock(&one_listener);
    return code;
}

bool dn_boot_has_barrier(void)
{
    return !dn_foreign_is_joined() && dn_boot.size > 1;
}

int dn_boot_enter_barrier(void)
{
    if (!dn_pmi_send(launcher, NULL, "cmd=barrier_in"))
        return dn_error(MPI_ERR_OTHER, "cannot wait for the other ranks at mpiexec: %s", strerror(errno));
    return MPI_SUCCESS;
}

bool dn_boot_await_barrier(int milliseconds)
{
    dn_pmi_line line;

    if (have_all_come)
        return true;
    poll(&(struct pollfd){.fd = launcher, .events = POLLIN}, 1, milliseconds);
    pthread_mutex_lock(&one_listener);
    receive_answer(&line, MSG_DONTWAIT);
    pthread_mutex_unlock(&one_listener);
    return have_all_come;
}

void dn_mpiexec_report(bool active)
{
    static bool reported = true;
    if (launcher >= 0 && active != reported)
        dn_pmi_send(launcher, NULL, "cmd=dunlin_state active=%d", active);
    reported = active;
}

/* A launcher that is not reading must not hold up the rank. */
static bool launcher_has_room(void)
{
    return poll(&(struct pollfd){.fd = launcher, .events = POLLOUT}, 1, 0) == 1;
}

void dn_boot_report_standstill(void)
{
    if (launcher_has_room())
        dn_pmi_send(launcher, NULL, "cmd=dunlin_standstill");
}

void dn_boot_report_disconnection(void)
{
    dn_pmi_send(launcher, NULL, "cmd=dunlin_disconnected");
}

bool dn_boot_is_asked(void)
{
    dn_pmi_line line;

    if (launcher < 0 || pthread_mutex_trylock(&one_listener) != 0)
        return false;
    receive_answer(&line, MSG_DONTWAIT);
    pthread_mutex_unlock(&one_listener);
    return atomic_exchange(&is_asked, false);
}

void dn_boot_answer(const void *statement, size_t size)
{
    dn_pmi_line encoded;

    dn_pmi_encode(statement, size, encoded.text);
    if (launcher_has_room())
        dn_pmi_send(launcher, NULL, "cmd=dunlin_statement bytes=%s", encoded.text);
}

void dn_mpiexec_abort(int status)
{
    if (launcher >= 0)
        dn_pmi_send(launcher, NULL, "cmd=abort exitcode=%d", status);
}

void dn_mpiexec_await_end(void)
{
    if (launcher >= 0 && !only_spawns && dn_pmi_send(launcher, NULL, "cmd=dunlin_deadlock"))
        TEMP_FAILURE_RETRY(poll(&(struct pollfd){.fd = launcher, .events = POLLRDHUP}, 1, -1));
}

/* The launcher forks at once and its first process exits, so the program is left with no child to wait for.
 */
static int start_launcher(void)
{
    Dl_info library;
    char path[PATH_MAX];
    int ends[2];

    if (!dladdr(&dn_boot, &library) || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return dn_error(MPI_ERR_SPAWN, "cannot prepare to start mpiexec: %s", strerror(errno));
    const char *slash = strrchr(library.dli_fname, '/');
    snprintf(path, sizeof path, "%.*s../bin/mpiexec", slash ? (int)(slash + 1 - library.dli_fname) : 0,
             library.dli_fname);

    pid_t child;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    int failure = posix_spawn(&child, path, &actions, NULL, (char *[]){path, DN_SERVE_OPTION, NULL}, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (failure) {
        close(ends[0]);
        return dn_error(MPI_ERR_SPAWN, "cannot run %s: %s", path, strerror(failure));
    }
    TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
    only_spawns = true;
    launcher = ends[0];
    return MPI_SUCCESS;
}

/* `first` and `rest` may each be NULL. */
static void write_list(FILE *spec, const char *first, char *const rest[])
{
    int count = 0;
    while (rest && rest[count])
        count++;
    fprintf(spec, "%d%c", (first != NULL) + count, 0);
    if (first)
        fprintf(spec, "%s%c", first, 0);
    for (int i = 0; i < count; i++)
        fprintf(spec, "%s%c", rest[i], 0);
}

static bool write_spawn_spec(FILE *spec, const dn_boot_program *programs, int count, const char *port)
{
    char directory[PATH_MAX];

    if (!getcwd(directory, sizeof directory))
        return false;
    fprintf(spec, "%s%c%s%c", port, 0, directory, 0);
    write_list(spec, NULL, environ);
    fprintf(spec, "%d%c", count, 0);
    for (const dn_boot_program *program = programs; program < programs + count; program++) {
        fprintf(spec, "%d%c", program->processes, 0);
        write_list(spec, program->command, program->arguments);
        write_list(spec, NULL, program->info);
    }
    return fflush(spec) == 0 && !ferror(spec);
}

static int send_spawn_spec(int spec)
{
    dn_pmi_line answer;

    if (launcher < 0)
        dn_try(start_launcher());
    dn_pmi_send(launcher, &(dn_parcel){1, {spec}}, "cmd=dunlin_spawn");
    if (!receive_answer(&answer, 0))
        return dn_error(MPI_ERR_SPAWN, "the launcher does not answer");
    if (dn_pmi_number(answer.text, "rc") != 0)
        return dn_error(MPI_ERR_SPAWN, "%s", dn_pmi_find(answer.text, "msg"));
    return MPI_SUCCESS;
}

int dn_boot_spawn(const dn_boot_program *programs, int count, const char *port)
{
    dn_descriptors_reserve_standard();
    int file = memfd_create("dunlin-spawn-spec", MFD_CLOEXEC);
    FILE *spec = file < 0 ? NULL : fdopen(file, "w");
    int code;

    if (spec && write_spawn_spec(spec, programs, count, port)) {
        pthread_mutex_lock(&one_listener);
        code = send_spawn_spec(fileno(spec));
        pthread_mutex_unlock(&one_listener);
    } else {
        code = dn_error(MPI_ERR_SPAWN, "cannot write down what to spawn: %s", strerror(errno));
    }
    if (spec)
        fclose(spec);
    return code;
}
