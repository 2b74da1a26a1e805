/* main.c: mpiexec. docs/mpiexec.md is its manual. */
#include "agent.h"
#include "boot/ticket.h"
#include "ending.h"
#include "job.h"
#include "shell.h"
#include "start.h"

#include <errno.h>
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

static void run_command_line(char **words)
{
    plan plan;

    plan_from_command_line(&plan, words);
    plan_check_spelling(&plan);
    output_prepare();
    ending_prepare();
    start_prepare();
    start_job(&plan, NULL);
    plan_free(&plan);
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
    ending_prepare();
    start_prepare();
    job_adopt(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0));
}

int main(int count, char **words)
{
    fill_standard_descriptors();
    if (count == 2 && strcmp(words[1], AGENT_OPTION) == 0)
        agent_run();
    if (count == 2 && strcmp(words[1], DN_SERVE_OPTION) == 0)
        serve_spawns();
    else
        run_command_line(words + 1);
    while (jobs_newest())
        events_step();
    shells_close();
    return exit_status();
}
