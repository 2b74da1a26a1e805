/* ending.c: signals, the time limit, and how everything is stopped after a failure. */
#include "ending.h"

#include "agent.h"
#include "job.h"
#include "survey.h"

#include <stdarg.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

/* Milliseconds after a Ctrl-C at which the user is told what mpiexec waits for. */
enum { HINT_DELAY = 2000 };

static int first_status = -1;
static bool ending, asked_to_end, has_killed, interrupted;
static timer escalation, hint;
static watch stops, others;
static sigset_t original_mask;

static void kill_all(void *unused)
{
    (void)unused;
    has_killed = true;
    jobs_signal(SIGKILL);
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
    timer_start(&escalation, CLEANING_UP, (callback){kill_all, NULL});
}

void note_status(int status)
{
    if (first_status < 0)
        first_status = status;
}

void fail(int status, const char *pattern, ...)
{
    char message[1024];
    va_list values;
    va_start(values, pattern);
    vsnprintf(message, sizeof message, pattern, values);
    va_end(values);

    if (is_agent())
        agent_send_text((frame){.kind = FRAME_FAIL, .value = status}, message);
    if (is_agent() || ending)
        return;
    ending = true;
    note_status(status);
    timer_start(&escalation, LAST_WORDS, (callback){terminate_all, NULL});
    if (*message)
        say("%s", message);
}

static struct signalfd_siginfo take_signal(const watch *source)
{
    struct signalfd_siginfo taken;
    return read(source->descriptor, &taken, sizeof taken) > 0 ? taken : (struct signalfd_siginfo){0};
}

static void explain_wait(void *unused)
{
    (void)unused;
    say("the ranks have %d s to end; a second Ctrl-C kills them now", options.grace_seconds);
}

/* An agent leaves the killing to mpiexec. */
static void pass_on(int signal)
{
    note_status(STATUS_SIGNAL + signal);
    ending = true;
    jobs_let_save();
    ask_all_to_end(signal);
    if (is_agent())
        return;
    timer_start(&escalation, options.grace_seconds * 1000, (callback){kill_all, NULL});
    if (signal == SIGINT && isatty(STDERR_FILENO))
        timer_start(&hint, HINT_DELAY, (callback){explain_wait, NULL});
}

/* One request to end often arrives twice: timeout signals its child and then its group, and a batch system
 * signals both mpiexec and a script that forwards to it. So only the keyboard's signals insist. */
static void on_stop_signal(void *unused)
{
    int signal = take_signal(&stops).ssi_signo;
    bool again = interrupted;

    interrupted = true;
    if (signal == SIGALRM && !ending) {
        fail(STATUS_TIMED_OUT, "the job reached its time limit of %g s", options.time_limit);
        timer_start(&escalation, survey_start() + 1, (callback){terminate_all, NULL});
    } else if (again && signal != SIGTERM && signal != SIGHUP) {
        kill_all(unused);
    } else if (!again && signal != SIGALRM) {
        pass_on(signal);
    }
}

/* Signals of one kind merge and keep the first one's sender: that is the child which ended first. */
static void reap(pid_t first)
{
    int how;
    if (first > 0 && waitpid(first, &how, WNOHANG) == first)
        jobs_child_ended(first, how);
    for (pid_t child; (child = waitpid(-1, &how, WNOHANG)) > 0;)
        jobs_child_ended(child, how);
}

static void on_other_signal(void *unused)
{
    struct signalfd_siginfo taken = take_signal(&others);

    (void)unused;
    if (taken.ssi_signo == SIGCHLD) {
        reap(taken.ssi_pid);
    } else if (taken.ssi_signo == SIGURG) {
        if (!is_agent())
            survey_start();
    } else if (taken.ssi_signo == SIGTSTP) {
        jobs_signal(SIGTSTP);
        raise(SIGSTOP);
        jobs_signal(SIGCONT);
    } else {
        jobs_signal(taken.ssi_signo);
    }
}

/* A signal that the launcher was told to ignore, as by nohup, stays ignored. */
static void watch_signals(watch *source, const int signals[], void (*handler)(void *), sigset_t *blocked)
{
    sigset_t set;
    sigemptyset(&set);
    for (; *signals; signals++) {
        struct sigaction action;
        if (sigaction(*signals, NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&set, *signals);
    }
    sigorset(blocked, blocked, &set);
    watch_start(source, signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK), EPOLLIN, (callback){handler, NULL});
}

void ending_prepare(void)
{
    sigset_t blocked;

    prctl(PR_SET_CHILD_SUBREAPER, 1);
    signal(SIGCHLD, SIG_DFL);
    signal(SIGALRM, SIG_DFL);
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGPIPE);
    watch_signals(&stops, (int[]){SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGALRM, 0}, on_stop_signal, &blocked);
    watch_signals(&others, (int[]){SIGCHLD, SIGTSTP, SIGUSR1, SIGUSR2, SIGURG, 0}, on_other_signal, &blocked);
    sigprocmask(SIG_BLOCK, &blocked, &original_mask);

    if (options.time_limit > 0) {
        long long microseconds = options.time_limit * 1e6 + 1;
        setitimer(ITIMER_REAL,
                  &(struct itimerval){.it_value = {microseconds / 1000000, microseconds % 1000000}}, NULL);
    }
}

const sigset_t *original_signal_mask(void)
{
    return &original_mask;
}

int exit_status(void)
{
    return first_status < 0 ? 0 : first_status;
}

bool is_ending(void)
{
    return ending;
}

bool may_have_killed_by(int signal)
{
    return has_killed || (asked_to_end && signal != SIGKILL);
}

bool is_interrupted(void)
{
    return interrupted;
}

int stop_signals(void)
{
    return stops.descriptor;
}
