/* start.c: starts the processes of a job. */
#include "start.h"

#include "agent.h"
#include "binding.h"
#include "boot/ticket.h"
#include "command.h"
#include "ending.h"
#include "placement.h"
#include "rankfile.h"
#include "remote.h"
#include "server.h"
#include "topology/node.h"
#include "topology/pretended.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

/* Where every rank finds its connection: clear of the descriptors that scripts use, and of those that a
 * nested launcher of another kind would choose. */
enum { LOWEST_CONNECTION = 50 };

static struct {
    pid_t pid;
    int nothing; /* /dev/null, which also keeps the number of the ranks' connection free */
    struct rlimit descriptor_limit;
    bool pretends; /* the processors are made up, so no binding is carried out */
} launcher;

/* All that a new process needs between vfork and exec. */
typedef struct {
    const job *job;
    const command *command;
    int input, connection[2], pipes[2][2];
    bool bound;
    dn_cpus cpus;
    volatile int error; /* the child writes it, in the memory that it shares with the launcher */
} birth;

/* The launcher holds three descriptors for each rank, so it takes all that it may have. */
void start_prepare(void)
{
    launcher.pid = getpid();

    getrlimit(RLIMIT_NOFILE, &launcher.descriptor_limit);
    rlim_t most = launcher.descriptor_limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){most, most});

    if (most <= LOWEST_CONNECTION)
        quit(STATUS_FAILED, "the limit on open files (ulimit -Hn) is %d, and must be above %d", (int)most,
             LOWEST_CONNECTION);

    int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    launcher.nothing = nothing < 0 ? -1 : fcntl(nothing, F_DUPFD_CLOEXEC, LOWEST_CONNECTION);
    if (launcher.nothing < 0)
        quit(STATUS_FAILED, "cannot open /dev/null as descriptor %d: %s", LOWEST_CONNECTION, strerror(errno));
    close(nothing);
}

static bool settle_in(const birth *self)
{
    const job *owner = self->job;

    if (setpgid(0, owner->group) != 0 || prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != launcher.pid)
        return false;
    if (owner->group == 0 && !dn_lifeline_arm(owner->lifeline[0], -getpid()))
        return false;
    if (self->bound && !launcher.pretends)
        dn_cpus_bind(&self->cpus);
    return dup2(self->input, STDIN_FILENO) >= 0 && dup2(self->pipes[0][1], STDOUT_FILENO) >= 0 &&
           dup2(self->pipes[1][1], STDERR_FILENO) >= 0 && dup2(self->connection[1], launcher.nothing) >= 0 &&
           fcntl(owner->rounds[0].memory, F_SETFD, 0) == 0 &&
           fcntl(owner->rounds[0].node_map, F_SETFD, 0) == 0 && fcntl(owner->lifeline[0], F_SETFD, 0) == 0 &&
           (!self->command->directory || chdir(self->command->directory) == 0) &&
           setrlimit(RLIMIT_NOFILE, &launcher.descriptor_limit) == 0 &&
           sigprocmask(SIG_SETMASK, original_signal_mask(), NULL) == 0;
}

/* Not posix_spawn, which can set neither the affinity nor a limit. The launcher has no signal handlers and no
 * threads, so sharing its memory for a moment is safe. */
static pid_t give_birth(birth *self)
{
    pid_t child = vfork(); /* NOLINT(bugprone-unsafe-functions) */
    if (child != 0)
        return child;
    if (settle_in(self))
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

static void write_variables(own_variables text, const rank *self, int local_rank, int connection)
{
    const job *owner = self->job;
    uint64_t ticket[DN_TICKET_FIELDS] = {
        [DN_TICKET_ADDRESS] = server_address(),
        [DN_TICKET_JOB] = owner->rounds[0].id,
        [DN_TICKET_RANK] = self->number,
        [DN_TICKET_APPNUM] = self->appnum,
        [DN_TICKET_UNIVERSE] = options.universe_size,
        [DN_TICKET_OTHER_HOSTS] = is_agent() || host_count() > 1,
    };
    describe_descriptor(ticket + DN_TICKET_CONNECTION, launcher.nothing, connection);
    describe_descriptor(ticket + DN_TICKET_MEMORY, owner->rounds[0].memory, owner->rounds[0].memory);
    describe_descriptor(ticket + DN_TICKET_NODE_MAP, owner->rounds[0].node_map, owner->rounds[0].node_map);
    describe_descriptor(ticket + DN_TICKET_LIFELINE, owner->lifeline[0], owner->lifeline[0]);

    char *end = stpcpy(text[OWN_TICKET], DN_TICKET_VARIABLE "=");
    for (int field = 0; field < DN_TICKET_FIELDS; field++)
        end += sprintf(end, "%" PRIu64 ",", ticket[field]);
    sprintf(text[OWN_RANK], "PMI_RANK=%d", self->number);
    sprintf(text[OWN_SIZE], "PMI_SIZE=%d", owner->size);
    sprintf(text[OWN_CONNECTION], "PMI_FD=%d", launcher.nothing);
    sprintf(text[OWN_LOCAL_RANK], "MPI_LOCALRANKID=%d", local_rank);
    sprintf(text[OWN_LOCAL_SIZE], "MPI_LOCALNRANKS=%d", owner->local_size);
}

static void welcome(rank *self, pid_t child, birth *born)
{
    job *owner = self->job;

    rank_started(self, child);
    if (owner->group == 0) {
        owner->group = child;
        setpgid(child, child); /* for where vfork is a plain fork, as under some sanitizers and emulators */
    }
    connection_open(born->connection[0], self);
    born->connection[0] = -1;
    for (int i = 0; i < 2; i++) {
        stream_open(&self->streams[i], born->pipes[i][0], (callback){job_stream_ended, owner});
        born->pipes[i][0] = -1;
        owner->open_streams++;
    }
}

static void close_pair(const int ends[2])
{
    for (int i = 0; i < 2; i++)
        if (ends[i] >= 0)
            close(ends[i]);
}

static void report_binding(const rank *self, birth *born)
{
    if (!born->bound)
        dn_cpus_of_process(0, &born->cpus);
    char *list = describe_cpus(&born->cpus);
    say("rank %d %s processors %s", self->number, born->bound ? "is bound to" : "may run on", list);
    free(list);
}

static bool find_slots(const plan *plan, const rank *self, dn_cpus *cpus)
{
    dn_part_kind unit = plan->binding.counts_threads ? DN_PART_THREAD : DN_PART_CORE;
    return rankfile_find_slots(plan->slots.items[self->number], unit, cpus);
}

/* False if the rank is left to the kernel. */
static bool find_binding(const plan *plan, const rank *self, int local_rank, dn_cpus *cpus)
{
    return plan->slots.count > 0 ? find_slots(plan, self, cpus)
                                 : binding_choose(&plan->binding, local_rank, self->job->local_size, cpus);
}

/* They go into the node map before any rank starts, so no rank waits to learn another's. */
static void find_localities(job *self, const plan *plan)
{
    dn_cpus cpus;
    int local_rank = 0;

    self->localities = allocate(self->local_size, sizeof *self->localities);
    for (const rank *each = self->ranks; each < self->ranks + self->count; each++)
        if (!rank_is_remote(each)) {
            bool is_bound = find_binding(plan, each, local_rank, &cpus);
            self->localities[local_rank++] = locality_of(is_bound ? &cpus : NULL);
        }
}

static bool start_rank(rank *self, int local_rank, const plan *plan, const command *command,
                       start_failure *failure)
{
    birth born = {
        .job = self->job, .command = command, .connection = {-1, -1}, .pipes = {{-1, -1}, {-1, -1}}};
    own_variables variables;
    pid_t child = -1;

    born.bound = find_binding(plan, self, local_rank, &born.cpus);
    born.input = self->number == plan->input_rank ? input_open() : launcher.nothing;
    if (born.input >= 0 && socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, born.connection) == 0 &&
        fcntl(born.connection[1], F_SETFL, DN_UNCLAIMED) == 0 && pipe2(born.pipes[0], O_CLOEXEC) == 0 &&
        pipe2(born.pipes[1], O_CLOEXEC) == 0) {
        write_variables(variables, self, local_rank, born.connection[1]);
        for (int i = 0; i < OWN_VARIABLES; i++)
            command->environment[i] = variables[i];
        child = give_birth(&born);
    }
    if (child < 0)
        refuse(failure, STATUS_FAILED, "cannot start rank %d: %s%s", self->number, strerror(errno),
               errno == EMFILE ? " (each rank takes 3 descriptors; see ulimit -Hn)" : "");
    else
        welcome(self, child, &born);
    if (born.error)
        refuse(failure, STATUS_CANNOT_RUN, "cannot run %s: %s", command->words[0], strerror(born.error));

    if (born.input >= 0 && born.input != launcher.nothing)
        close(born.input);
    close_pair(born.connection);
    close_pair(born.pipes[0]);
    close_pair(born.pipes[1]);
    if (plan->binding.reported)
        report_binding(self, &born);
    return child >= 0 && !born.error;
}

static bool choose_processors(job *self, const plan *plan, start_failure *failure)
{
    dn_cpus usable;
    const char *pretended = plan_variable(plan, DN_PRETENDED_VARIABLE);

    if (pretended)
        setenv(DN_PRETENDED_VARIABLE, pretended, false);
    launcher.pretends = dn_pretended_cpus(&usable);
    if (plan->cpus && (!dn_cpus_parse(plan->cpus, &usable) || !restrict_processors(&usable)))
        return refuse(failure, STATUS_USAGE, "--cpu-set %s names none of this machine's processors",
                      plan->cpus);
    for (const rank *each = self->ranks; plan->slots.count > 0 && each < self->ranks + self->count; each++)
        if (!rank_is_remote(each) && !find_slots(plan, each, &usable))
            return refuse(
                failure, STATUS_USAGE,
                "the rank file gives rank %d slot=%s, but the host has %d sockets and %d cores to use",
                each->number, plan->slots.items[each->number],
                count_parts(usable_processors(), DN_PART_SOCKET),
                count_parts(usable_processors(), DN_PART_CORE));
    dn_cpus_of_process(0, &usable);
    self->facts.cores = dn_node_cores(&usable);
    if (self->local_size > 1)
        find_localities(self, plan);
    return true;
}

static bool start_ranks(job *self, const plan *plan, const command commands[], start_failure *failure)
{
    bool started = true;

    if (self->local_size > MAX_RANKS_ON_HOST)
        return refuse(failure, STATUS_USAGE, "a job can have at most %d processes on a host",
                      MAX_RANKS_ON_HOST);
    if (!choose_processors(self, plan, failure))
        return false;
    if (!job_round_at(self, 0) || pipe2(self->lifeline, O_CLOEXEC) != 0)
        return refuse(failure, STATUS_FAILED, "cannot prepare the job: %s", strerror(errno));
    for (int i = 0, local_rank = 0; started && i < self->count; i++) {
        rank *next = &self->ranks[i];
        if (!rank_is_remote(next))
            started = start_rank(next, local_rank++, plan, &commands[next->appnum], failure);
        channels_keep_alive(); /* many ranks on a slow file system may take longer than a link's patience */
    }
    return started;
}

/* A program need exist only on the hosts that run it. */
static bool start_here(job *self, const plan *plan, start_failure *failure)
{
    command *commands = allocate(plan->program_count, sizeof *commands);
    bool started = true;

    for (const rank *each = self->ranks; started && each < self->ranks + self->count; each++)
        if (!rank_is_remote(each) && !commands[each->appnum].words)
            started = command_prepare(&commands[each->appnum], plan, &plan->programs[each->appnum], failure);
    started = started && (self->local_size == 0 || start_ranks(self, plan, commands, failure));
    for (int i = 0; i < plan->program_count; i++)
        command_free(&commands[i]);
    free(commands);
    return started;
}

void report_start(rank *spawner, const start_failure *failure)
{
    if (spawner)
        rank_tell(spawner, "rc=%d msg=%s", failure != NULL, failure ? failure->reason : "");
    else if (failure)
        fail(failure->status, "%s", failure->reason);
}

void start_job(plan *plan, rank *spawner)
{
    start_failure failure;

    bool placed = plan_size(plan) > MAX_RANKS
                      ? refuse(&failure, STATUS_USAGE, "a job can have at most %d processes", MAX_RANKS)
                      : placement_choose(plan, spawner ? spawner->host : this_host(), &failure);
    if (!placed) {
        report_start(spawner, &failure);
        return;
    }
    plan->facts = dn_job_facts_draw(plan_size(plan));
    job *self = job_create(plan, 0, 0);
    if (spawner) {
        self->parent = spawner->job;
        self->spawner.job = spawner->job->key;
        self->spawner.rank = spawner->number;
    }
    bool started = start_here(self, plan, &failure);
    if (started)
        remote_start(self, plan);
    job_part_started(self, started ? NULL : &failure);
}

void start_part_of_job(const plan *plan, int key, int rank_here)
{
    start_failure failure;
    job *self = job_create(plan, key, rank_here);
    job_part_started(self, start_here(self, plan, &failure) ? NULL : &failure);
}
