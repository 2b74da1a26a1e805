/* jobs/failure.c: ends all jobs, first with a request and then by force. */
#include "jobs/failure.h"

#include "jobs/teardown.h"
#include "options/options.h"
#include "output/sink.h"
#include "support/events.h"
#include "support/quit.h"
#include "support/state.h"
#include "tunnels/upstream.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>

static bool asked_to_end, has_killed;
static timer escalation;

void jobs_kill(void)
{
    has_killed = true;
    jobs_signal(SIGKILL);
}

static void kill_all(void *unused)
{
    (void)unused;
    jobs_kill();
}

static void ask_all_to_end(int signal)
{
    asked_to_end = true;
    jobs_signal(signal);
    jobs_signal(SIGCONT);
}

static void terminate_all(void *unused)
{
    (void)unused;
    ask_all_to_end(SIGTERM);
    timer_start(&escalation, TIME_TO_CLEAN_UP, (callback){kill_all, NULL});
}

void jobs_terminate_after(int milliseconds)
{
    timer_start(&escalation, milliseconds, (callback){terminate_all, NULL});
}

/* An agent leaves the killing to mpiexec. */
void jobs_end_by_signal(int signal)
{
    note_status(STATUS_SIGNAL + signal);
    launcher.is_ending = true;
    jobs_let_save();
    ask_all_to_end(signal);
    if (!is_agent())
        timer_start(&escalation, options.grace_seconds * 1000, (callback){kill_all, NULL});
}

void fail(int status, const char *pattern, ...)
{
    char message[1024];
    va_list values;
    va_start(values, pattern);
    vsnprintf(message, sizeof message, pattern, values);
    va_end(values);

    if (is_agent())
        upstream_send_text((frame){.kind = FRAME_FAIL, .value = status}, message);
    if (is_agent() || launcher.is_ending)
        return;
    launcher.is_ending = true;
    note_status(status);
    jobs_terminate_after(TIME_TO_EXIT);
    if (*message)
        say("%s", message);
}

bool may_have_killed_by(int signal)
{
    return has_killed || (asked_to_end && signal != SIGKILL);
}
