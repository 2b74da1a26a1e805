/* main.c: mpiexec. docs/mpiexec.md is its manual. */
#include "boot/ticket.h"
#include "handlers/from_agents.h"
#include "handlers/from_mpiexec.h"
#include "handlers/from_ranks.h"
#include "handlers/signals.h"
#include "jobs/failure.h"
#include "jobs/pmi_socket.h"
#include "options/command_line.h"
#include "output/sink.h"
#include "ranks/child.h"
#include "ranks/start.h"
#include "support/events.h"
#include "support/quit.h"
#include "support/state.h"
#include "tunnels/shell.h"
#include "tunnels/upstream.h"

#include <errno.h>
#include <fcntl.h>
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

/* Sinks, shells and sockets lie below the code that acts on their events, and reach it through these. */
static void prepare(void)
{
    sinks_prepare(fail_to_write);
    shells_prepare((shell_listener){serve_agent_frame, serve_lost_agent});
    pmi_sockets_prepare((pmi_listener){serve_socket_line, serve_socket_end, serve_socket_failure});
    signals_prepare();
    children_prepare();
}

static _Noreturn void run_agent(void)
{
    prepare();
    upstream_connect((tunnel_listener){.received = serve_mpiexec_frame, .lost = serve_lost_mpiexec});
    for (;;)
        events_step();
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
    if (count == 2 && strcmp(words[1], AGENT_OPTION) == 0)
        run_agent();
    if (count == 2 && strcmp(words[1], DN_SERVE_OPTION) == 0)
        serve_spawns();
    else
        run_command_line(words + 1);
    while (!dn_list_is_empty(&jobs))
        events_step();
    shells_close();
    return dn_max(launcher.status, 0);
}
