/* ranks/child.c: starts the process of one rank, with its descriptors and variables. */
#include "ranks/child.h"

#include "boot/ticket.h"
#include "jobs/pmi_socket.h"
#include "jobs/teardown.h"
#include "options/options.h"
#include "output/input.h"
#include "support/state.h"
#include "tunnels/upstream.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

/* Where every rank finds its PMI socket: clear of the descriptors that scripts use, and of those that a
 * nested launcher of another kind would choose. */
enum { LOWEST_SOCKET = 50 };

/* What is the same for every child. */
static struct {
    pid_t launcher;
    int nothing; /* /dev/null. In each rank, the PMI socket takes this descriptor's number */
    struct rlimit descriptor_limit;
} shared;

/* All that a new process needs between vfork and exec. */
typedef struct {
    const job *job;
    const command *command;
    int input, socket[2], pipes[2][2];
    const dn_cpus *cpus;
    volatile int error; /* the child writes it, in the memory that it shares with the launcher */
} child_setup;

/* The launcher holds three descriptors for each rank, so it takes all that it may have. */
void children_prepare(void)
{
    shared.launcher = getpid();

    getrlimit(RLIMIT_NOFILE, &shared.descriptor_limit);
    rlim_t most = shared.descriptor_limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){most, most});

    if (most <= LOWEST_SOCKET)
        quit(STATUS_FAILED, "the limit on open files (ulimit -Hn) is %d, and must be above %d", (int)most,
             LOWEST_SOCKET);

    int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    shared.nothing = nothing < 0 ? -1 : fcntl(nothing, F_DUPFD_CLOEXEC, LOWEST_SOCKET);
    if (shared.nothing < 0)
        quit(STATUS_FAILED, "cannot open /dev/null as descriptor %d: %s", LOWEST_SOCKET, strerror(errno));
    close(nothing);
}

static bool set_up_child(const child_setup *self)
{
    const job *owner = self->job;

    if (setpgid(0, owner->group) != 0 || prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 ||
        getppid() != shared.launcher)
        return false;
    if (owner->group == 0 && !dn_lifeline_arm(owner->lifeline[0], -getpid()))
        return false;
    if (self->cpus)
        dn_cpus_bind(self->cpus);
    return dup2(self->input, STDIN_FILENO) >= 0 && dup2(self->pipes[0][1], STDOUT_FILENO) >= 0 &&
           dup2(self->pipes[1][1], STDERR_FILENO) >= 0 && dup2(self->socket[1], shared.nothing) >= 0 &&
           fcntl(owner->worlds[0].memory, F_SETFD, 0) == 0 &&
           fcntl(owner->worlds[0].node_map, F_SETFD, 0) == 0 && fcntl(owner->lifeline[0], F_SETFD, 0) == 0 &&
           (!self->command->directory || chdir(self->command->directory) == 0) &&
           setrlimit(RLIMIT_NOFILE, &shared.descriptor_limit) == 0 &&
           sigprocmask(SIG_SETMASK, &launcher.original_mask, NULL) == 0;
}

/* Not posix_spawn, which can set neither the affinity nor a limit. The launcher has no signal handlers and no
 * threads, so sharing its memory for a moment is safe. */
static pid_t fork_and_run(child_setup *self)
{
    pid_t child = vfork(); /* NOLINT(bugprone-unsafe-functions) */
    if (child != 0)
        return child;
    if (set_up_child(self))
        execvpe(self->command->file, self->command->words, self->command->environment);
    self->error = errno;
    _exit(STATUS_CANNOT_RUN);
}

static void describe_descriptor(uint64_t field[2], int number, int descriptor)
{
    struct stat file = {0};
    fstat(descriptor, &file);
    field[0] = number;
    field[1] = file.st_ino;
}

typedef char own_variables[OWN_VARIABLES][32 + 21 * DN_TICKET_FIELDS];

static void write_variables(own_variables text, const rank *self, int local_rank, int socket)
{
    const job *owner = self->job;
    uint64_t ticket[DN_TICKET_FIELDS] = {
        [DN_TICKET_ADDRESS] = pmi_listener_address(),
        [DN_TICKET_JOB] = owner->worlds[0].id,
        [DN_TICKET_RANK] = self->number,
        [DN_TICKET_APPNUM] = self->appnum,
        [DN_TICKET_UNIVERSE] = options.universe_size,
        [DN_TICKET_OTHER_HOSTS] = is_agent() || host_count() > 1,
        [DN_TICKET_VERSION] = DN_PROTOCOL_VERSION,
    };
    describe_descriptor(ticket + DN_TICKET_SOCKET, shared.nothing, socket);
    describe_descriptor(ticket + DN_TICKET_MEMORY, owner->worlds[0].memory, owner->worlds[0].memory);
    describe_descriptor(ticket + DN_TICKET_NODE_MAP, owner->worlds[0].node_map, owner->worlds[0].node_map);
    describe_descriptor(ticket + DN_TICKET_LIFELINE, owner->lifeline[0], owner->lifeline[0]);

    char *end = stpcpy(text[OWN_TICKET], DN_TICKET_VARIABLE "=");
    for (int field = 0; field < DN_TICKET_FIELDS; field++)
        end += sprintf(end, "%" PRIu64 ",", ticket[field]);
    sprintf(text[OWN_RANK], "PMI_RANK=%d", self->number);
    sprintf(text[OWN_SIZE], "PMI_SIZE=%d", owner->size);
    sprintf(text[OWN_SOCKET], "PMI_FD=%d", shared.nothing);
    sprintf(text[OWN_LOCAL_RANK], "MPI_LOCALRANKID=%d", local_rank);
    sprintf(text[OWN_LOCAL_SIZE], "MPI_LOCALNRANKS=%d", owner->local_size);
}

static void watch_child(rank *self, pid_t child, child_setup *setup)
{
    job *owner = self->job;

    rank_mark_started(self, child);
    if (owner->group == 0) {
        owner->group = child;
        setpgid(child, child); /* for where vfork is a plain fork, as under some sanitizers and emulators */
    }
    pmi_socket_open(setup->socket[0], self);
    setup->socket[0] = -1;
    for (int i = 0; i < 2; i++) {
        output_open(&self->outputs[i], setup->pipes[i][0], (callback){job_output_ended, owner});
        setup->pipes[i][0] = -1;
        owner->open_outputs++;
    }
}

static void close_pair(const int ends[2])
{
    for (int i = 0; i < 2; i++)
        if (ends[i] >= 0)
            close(ends[i]);
}

bool child_start(rank *self, int local_rank, const command *command, const dn_cpus *cpus, bool reads_input,
                 start_failure *failure)
{
    child_setup setup = {.job = self->job,
                         .command = command,
                         .cpus = cpus,
                         .socket = {-1, -1},
                         .pipes = {{-1, -1}, {-1, -1}}};
    own_variables variables;
    pid_t child = -1;

    setup.input = reads_input ? input_open() : shared.nothing;
    if (setup.input >= 0 && socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, setup.socket) == 0 &&
        fcntl(setup.socket[1], F_SETFL, DN_UNCLAIMED) == 0 && pipe2(setup.pipes[0], O_CLOEXEC) == 0 &&
        pipe2(setup.pipes[1], O_CLOEXEC) == 0) {
        write_variables(variables, self, local_rank, setup.socket[1]);
        for (int i = 0; i < OWN_VARIABLES; i++)
            command->environment[i] = variables[i];
        child = fork_and_run(&setup);
    }
    if (child < 0)
        refuse(failure, STATUS_FAILED, "cannot start rank %d: %s%s", self->number, strerror(errno),
               errno == EMFILE ? " (each rank takes 3 descriptors; see ulimit -Hn)" : "");
    else
        watch_child(self, child, &setup);
    if (setup.error)
        refuse(failure, STATUS_CANNOT_RUN, "cannot run %s: %s", command->words[0], strerror(setup.error));

    if (setup.input >= 0 && setup.input != shared.nothing)
        close(setup.input);
    close_pair(setup.socket);
    close_pair(setup.pipes[0]);
    close_pair(setup.pipes[1]);
    return child >= 0 && !setup.error;
}
