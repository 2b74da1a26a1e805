/* tunnels/shell.c: starts remote shells, a few at a time, and starters, and watches them. */
#include "tunnels/shell.h"

#include "support/allocate.h"
#include "support/events.h"
#include "support/quit.h"
#include "support/state.h"
#include "tunnels/call.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    STARTING_AT_ONCE = 64, /* logins cost this node and the site's directory service some work each */
    TIME_TO_FOLLOW = 1500, /* milliseconds for which a shell may outlive its tunnel, until SIGTERM */
    TIME_TO_OBEY = 500     /* and then until SIGKILL */
};

struct shell {
    dn_list_link link;
    strings words; /* a shell's are freed when it starts */
    char *secret;
    tunnel_listener listener;
    void (*starter_failed)(const char *reason);
    enum { WAITING, STARTING, RUNNING, CLOSED } state; /* a starter's is CLOSED */
    tunnel *tunnel;
    pid_t pid; /* also its process group; 0 unless it runs */
    watch errors;
    char last_errors[400]; /* the end of its standard error */
};

static dn_list shells;
static timer next_start;

static shell *shell_at(dn_list_link *link)
{
    return link ? dn_container_of(link, shell, link) : NULL;
}

static void read_errors(void *subject)
{
    shell *self = subject;
    char text[sizeof self->last_errors + 4096];
    size_t kept = stpcpy(text, self->last_errors) - text;
    ssize_t size = read(self->errors.descriptor, text + kept, sizeof text - kept - 1);

    if (size == 0)
        watch_close(&self->errors);
    if (size <= 0)
        return;
    size_t length = kept + size, room = sizeof self->last_errors - 1;
    for (char *letter = text + kept; letter < text + length; letter++)
        if ((unsigned char)*letter < ' ')
            *letter = ' ';
    text[length] = '\0';
    strcpy(self->last_errors, text + (length > room ? length - room : 0));
}

static void start_some(void *unused);

static void set_state(shell *self, int state)
{
    self->state = state;
    timer_start(&next_start, 0, (callback){start_some, NULL});
}

static void hang_up(shell *self)
{
    tunnel_close(self->tunnel);
    self->tunnel = NULL;
    set_state(self, CLOSED);
}

/* Banners and warnings are shown only when they may explain a loss. */
static void lose(void *subject, const char *reason)
{
    shell *self = subject;

    for (int reads = 0; reads < 16 && self->errors.watched; reads++)
        read_errors(self);
    char *end = strchr(self->last_errors, '\0');
    while (end > self->last_errors && end[-1] == ' ')
        *--end = '\0';
    char *story = format(*self->last_errors ? "%s (%s)" : "%s", reason, self->last_errors);
    hang_up(self);
    if (self->pid > 0)
        kill(-self->pid, SIGTERM);
    self->listener.lost(self->listener.subject, story);
    free(story);
}

static void greet(void *subject)
{
    shell *self = subject;
    if (self->errors.watched)
        read_errors(self);
    self->last_errors[0] = '\0';
    set_state(self, RUNNING);
    self->listener.greeted(self->listener.subject);
}

static void receive(void *subject, frame head, const char *payload, size_t size)
{
    const shell *self = subject;
    self->listener.received(self->listener.subject, head, payload, size);
}

/* In a session of its own, a command gets none of the terminal's signals, which are for the ranks. */
static void run(shell *self, int input, int output, int errors)
{
    self->pid = fork();
    if (self->pid < 0)
        quit(STATUS_FAILED, "cannot start %s: %s", self->words.items[0], strerror(errno));
    if (self->pid > 0)
        return;
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    sigprocmask(SIG_SETMASK, &launcher.original_mask, NULL);
    dup2(input, STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
    dup2(errors, STDERR_FILENO);
    unsetenv("SLURM_LABELIO");
    if (self->secret)
        setenv(SECRET_VARIABLE, self->secret, true);
    execvp(self->words.items[0], self->words.items);
    fprintf(stderr, "cannot run %s: %s\n", self->words.items[0], strerror(errno));
    _exit(STATUS_CANNOT_RUN);
}

static void start(shell *self)
{
    int pipes[3][2];

    for (int i = 0; i < 3; i++)
        if (pipe2(pipes[i], O_CLOEXEC) != 0)
            quit(STATUS_FAILED, "cannot start %s: %s (each login takes 3 descriptors; see ulimit -Hn)",
                 self->words.items[0], strerror(errno));
    run(self, pipes[0][0], pipes[1][1], pipes[2][1]);
    strings_free(&self->words);
    close(pipes[0][0]);
    close(pipes[1][1]);
    close(pipes[2][1]);
    fcntl(pipes[2][0], F_SETFL, O_NONBLOCK);
    watch_start(&self->errors, pipes[2][0], EPOLLIN, (callback){read_errors, self});
    tunnel_connect(self->tunnel, pipes[1][0], pipes[0][1], false);
    self->state = STARTING;
}

/* Shells start in the order of the list, so none that is starting comes after one that waits. */
static void start_some(void *unused)
{
    int starting = 0;

    (void)unused;
    for (shell *each = shell_at(shells.first); each && starting < STARTING_AT_ONCE;
         each = shell_at(each->link.next)) {
        if (each->state == WAITING && !launcher.is_ending)
            start(each);
        starting += each->state == STARTING;
    }
}

static shell *add_shell(strings words, const char *secret)
{
    shell *self = allocate(1, sizeof *self);

    *self = (shell){.words = words, .secret = secret ? format("%s", secret) : NULL, .state = CLOSED};
    dn_list_append(&shells, &self->link);
    return self;
}

shell *shell_open(strings words, const char *secret, tunnel_listener listener)
{
    shell *self = add_shell(words, secret);

    self->listener = listener;
    self->tunnel = tunnel_create((tunnel_listener){greet, receive, lose, self});
    set_state(self, WAITING);
    return self;
}

void starter_run(strings words, const char *secret, void (*failed)(const char *reason))
{
    shell *self = add_shell(words, secret);
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);

    if (nothing < 0)
        quit(STATUS_FAILED, "cannot open /dev/null: %s", strerror(errno));
    self->starter_failed = failed;
    run(self, nothing, nothing, STDERR_FILENO);
    close(nothing);
}

tunnel *shell_tunnel(const shell *self)
{
    return self->tunnel;
}

void shell_give_up(shell *self, const char *reason)
{
    lose(self, reason);
}

void shells_stop_starting(void)
{
    for (shell *each = shell_at(shells.first); each; each = shell_at(each->link.next))
        if (each->state < RUNNING)
            lose(each, "the job is ending");
}

static void note_end(shell *self, int how)
{
    self->pid = 0;
    if (!self->starter_failed || how == 0)
        return;
    char *reason = format("%s ended with status %d", self->words.items[0],
                          WIFSIGNALED(how) ? STATUS_SIGNAL + WTERMSIG(how) : WEXITSTATUS(how));
    self->starter_failed(reason);
    free(reason);
}

bool shells_child_ended(pid_t child, int how)
{
    for (shell *each = shell_at(shells.first); each; each = shell_at(each->link.next))
        if (each->pid == child) {
            note_end(each, how);
            return true;
        }
    return false;
}

static void signal_shells(int signal)
{
    for (shell *each = shell_at(shells.first); each; each = shell_at(each->link.next))
        if (each->pid > 0 && kill(-each->pid, signal) != 0)
            each->pid = 0;
}

static void kill_shells(void *unused)
{
    (void)unused;
    signal_shells(SIGKILL);
}

/* A scheduler's command ends its tasks on SIGTERM, and would leave them behind on SIGKILL. */
static void terminate_shells(void *deadline)
{
    signal_shells(SIGTERM);
    timer_start(deadline, TIME_TO_OBEY, (callback){kill_shells, NULL});
}

void shells_close(void)
{
    timer deadline = {0};

    for (shell *each = shell_at(shells.first); each; each = shell_at(each->link.next)) {
        each->starter_failed = NULL;
        if (each->state != CLOSED)
            hang_up(each);
    }
    timer_start(&deadline, TIME_TO_FOLLOW, (callback){terminate_shells, &deadline});
    for (shell *each = shell_at(shells.first); each; each = shell_at(each->link.next))
        while (each->pid > 0)
            events_step();
    timer_stop(&deadline);
}
