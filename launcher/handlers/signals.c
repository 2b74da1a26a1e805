/* handlers/signals.c: acts on signals, the time limit, and the ends of children. */
#include "handlers/signals.h"

#include "jobs/failure.h"
#include "jobs/pmi_socket.h"
#include "jobs/teardown.h"
#include "options/options.h"
#include "output/sink.h"
#include "ranks/survey.h"
#include "ranks/verdict.h"
#include "support/events.h"
#include "support/quit.h"
#include "support/state.h"
#include "tunnels/shell.h"
#include "tunnels/upstream.h"

#include <signal.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

/* Milliseconds after a Ctrl-C at which the user is told what mpiexec waits for. */
enum { HINT_DELAY = 2000 };

static timer hint;
static watch stops, others;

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

/* One request to end often arrives twice: timeout signals its child and then its group, and a batch system
 * signals both mpiexec and a script that forwards to it. So only a repeated signal from the keyboard kills
 * the ranks at once. */
static void on_stop_signal(void *unused)
{
    int signal = take_signal(&stops).ssi_signo;
    bool again = launcher.is_interrupted;

    (void)unused;
    launcher.is_interrupted = true;
    if (signal == SIGALRM && !launcher.is_ending) {
        fail(STATUS_TIMED_OUT, "the job reached its time limit of %g s", options.time_limit);
        jobs_terminate_after(survey_start() + 1);
    } else if (again && signal != SIGTERM && signal != SIGHUP) {
        jobs_kill();
    } else if (!again && signal != SIGALRM) {
        jobs_end_by_signal(signal);
        if (signal == SIGINT && !is_agent() && isatty(STDERR_FILENO))
            timer_start(&hint, HINT_DELAY, (callback){explain_wait, NULL});
    }
}

static void note_child_end(pid_t child, int how)
{
    if (shells_child_ended(child, how))
        return;
    each_job (each)
        each_rank (member, each)
            if (member->pid == child) {
                pmi_socket_drain(member->socket);
                rank_ended(member, how);
                return;
            }
    jobs_destroy_if_over(); /* it was an orphan, perhaps the last process of its job */
}

/* Signals of one kind merge and keep the first one's sender: that is the child which ended first. */
static void reap(pid_t first)
{
    int how;
    if (first > 0 && waitpid(first, &how, WNOHANG) == first)
        note_child_end(first, how);
    for (pid_t child; (child = waitpid(-1, &how, WNOHANG)) > 0;)
        note_child_end(child, how);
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

void signals_prepare(void)
{
    sigset_t blocked;

    prctl(PR_SET_CHILD_SUBREAPER, 1);
    signal(SIGCHLD, SIG_DFL);
    signal(SIGALRM, SIG_DFL);
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGPIPE);
    watch_signals(&stops, (int[]){SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGALRM, 0}, on_stop_signal, &blocked);
    watch_signals(&others, (int[]){SIGCHLD, SIGTSTP, SIGUSR1, SIGUSR2, SIGURG, 0}, on_other_signal, &blocked);
    sigprocmask(SIG_BLOCK, &blocked, &launcher.original_mask);
    launcher.stop_signals = stops.descriptor;

    if (options.time_limit > 0) {
        long long microseconds = options.time_limit * 1e6 + 1;
        setitimer(ITIMER_REAL,
                  &(struct itimerval){.it_value = {microseconds / 1000000, microseconds % 1000000}}, NULL);
    }
}
