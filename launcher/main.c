/* main.c: mpiexec. docs/mpiexec.md is its manual. */
#include "boot/ticket.h"
#include "handlers/from_agents.h"
#include "handlers/from_mpiexec.h"
#include "handlers/from_ranks.h"
#include "handlers/signals.h"
#include "jobs/failure.h"
#include "jobs/pmi_socket.h"
#include "jobs/subjob.h"
#include "options/command_line.h"
#include "output/sink.h"
#include "ranks/child.h"
#include "ranks/start.h"
#include "support/events.h"
#include "support/quit.h"
#include "support/state.h"
#include "tunnels/call.h"
#include "tunnels/reach.h"
#include "tunnels/shell.h"
#include "tunnels/tree.h"
#include "tunnels/upstream.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Otherwise a descriptor made later could be taken for one of the standard three. */
static void fill_standard_descriptors(void)
{
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0 && open("/dev/null", O_RDWR) < 0)
            quit(STATUS_FAILED, "cannot open /dev/null: %s", strerror(errno));
}

static void fail_to_write(int reason)
{
    fail(STATUS_FAILED, "cannot write the job's output: %s", strerror(reason));
}

static void warn(const char *message)
{
    say("%s", message);
}

/* Sinks, shells and sockets lie below the code that acts on their events, and reach it through these. */
static void prepare(void)
{
    sinks_prepare(fail_to_write);
    reach_prepare((reach_listener){serve_agent_frame, subjobs_note_reached, serve_lost_agent, warn});
    pmi_sockets_prepare((pmi_listener){serve_socket_line, serve_socket_end, serve_socket_failure});
    signals_prepare();
    children_prepare();
}

static _Noreturn void run_agent(void)
{
    unsetenv(SECRET_VARIABLE);
    prepare();
    tree_prepare((tree_listener){.received = relay_agent_frame});
    upstream_connect((tunnel_listener){.received = serve_mpiexec_frame, .lost = serve_lost_mpiexec});
    while (upstream_is_open())
        events_step();
    shells_close();
    _exit(0);
}

/* How the step's agents were placed must not bind an srun that a rank runs. */
static _Noreturn void run_agent_of_step(const char *tag)
{
    const char *task = getenv("SLURM_PROCID");

    unsetenv("SLURM_DISTRIBUTION");
    unsetenv("SLURM_ARBITRARY_NODELIST");
    if (task && atoi(task) > 0)
        call_await(tag);
    run_agent();
}

/* Returns unless another mpiexec has started this one. */
static void run_for_parent(int count, char **words)
{
    if (count == 4 && strcmp(words[1], CALL_OPTION) == 0)
        call_host(words[2], words[3]);
    if (count == 3 && strcmp(words[1], STEP_OPTION) == 0)
        run_agent_of_step(words[2]);
    if (count == 3 && strcmp(words[1], AWAIT_OPTION) == 0) {
        call_await(words[2]);
        run_agent();
    }
    if (count == 2 && strcmp(words[1], AGENT_OPTION) == 0)
        run_agent();
}

static void run_command_line(char **words)
{
    job_spec spec;

    spec_from_command_line(&spec, words);
    spec_check_spelling(&spec);
    sinks_reopen_terminal();
    prepare();
    start_job(&spec, NULL);
    spec_free(&spec);
}

/* The program that needs a launcher should find no new child, and none of its files held open. The terminal's
 * signals are for that program: this launcher notices if it dies of one. */
static void serve_spawns(void)
{
    pid_t child = fork();
    if (child != 0)
        _exit(child < 0 ? STATUS_FAILED : 0);
    setsid();
    options_from_environment();
    syscall(SYS_close_range, STDERR_FILENO + 1, ~0U, 0);
    prepare();
    job_adopt(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0));
}

int main(int count, char **words)
{
    fill_standard_descriptors();
    run_for_parent(count, words);
    if (count == 2 && strcmp(words[1], DN_SERVE_OPTION) == 0)
        serve_spawns();
    else
        run_command_line(words + 1);
    while (!dn_list_is_empty(&jobs))
        events_step();
    shells_close();
    return dn_max(launcher.status, 0);
}
