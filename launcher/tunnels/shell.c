/* tunnels/shell.c: starts remote shells, a few at a time, and watches them. */
#include "tunnels/shell.h"

#include "options/options.h"
#include "support/allocate.h"
#include "support/events.h"
#include "support/state.h"
#include "support/text.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <unistd.h>

enum {
    STARTING_AT_ONCE = 64, /* logins cost this node and the site's directory service some work each */
    TIME_TO_FOLLOW = 2000  /* milliseconds for which a shell may outlive its tunnel */
};

typedef struct shell {
    dn_list_link link;
    host *host;
    enum { WAITING, STARTING, RUNNING, CLOSED } state;
    tunnel *tunnel;
    pid_t pid; /* also its process group; 0 unless it runs */
    watch errors;
    char last_errors[400]; /* the end of its standard error */
} shell;

static shell_listener listener;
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
    self->host->shell = NULL;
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
    listener.lost(self->host, story);
    free(story);
}

static void greet(void *subject)
{
    shell *self = subject;
    if (self->errors.watched)
        read_errors(self);
    self->last_errors[0] = '\0';
    set_state(self, RUNNING);
}

static void receive(void *subject, frame head, const char *payload, size_t size)
{
    listener.received(((shell *)subject)->host, head, payload, size);
}

/* Single quotes mean the same to sh, csh and fish. */
static void add_quoted_agent(strings *words, const char *path)
{
    char *text = allocate(4 * strlen(path) + sizeof "exec '' " AGENT_OPTION, 1),
         *end = stpcpy(text, "exec '");

    for (; *path; path++)
        end = *path == '\'' ? stpcpy(end, "'\\''") : mempcpy(end, path, 1);
    strcpy(end, "' " AGENT_OPTION);
    strings_add(words, text);
    free(text);
}

/* The agent is this very program, which every host must have at the same path. */
static strings command_for(const host *target)
{
    char *agent = own_path();
    strings words = {0};

    if (target->allocated && !options.remote_shell) {
        strings_split(&words,
                      "srun --nodes=1 --ntasks=1 --overlap --whole --cpu-bind=none --mpi=none --quiet "
                      "--chdir=/ --nodelist");
        strings_add(&words, target->name);
        strings_add(&words, agent);
        strings_add(&words, AGENT_OPTION);
    } else {
        strings_split(&words, options.remote_shell ? options.remote_shell : USUAL_REMOTE_SHELL);
        strings_split(&words, options.shell_arguments ? options.shell_arguments : "");
        strings_add(&words, target->name);
        add_quoted_agent(&words, agent);
    }
    free(agent);
    return words;
}

/* In a session of its own, a shell gets none of the terminal's signals, which are for the ranks. */
static _Noreturn void become_shell(const host *target, int pipes[3][2])
{
    strings words = command_for(target);

    setsid();
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    sigprocmask(SIG_SETMASK, &launcher.original_mask, NULL);
    dup2(pipes[0][0], STDIN_FILENO);
    dup2(pipes[1][1], STDOUT_FILENO);
    dup2(pipes[2][1], STDERR_FILENO);
    unsetenv("SLURM_LABELIO");
    execvp(words.items[0], words.items);
    fprintf(stderr, "cannot run %s: %s\n", words.items[0], strerror(errno));
    _exit(STATUS_CANNOT_RUN);
}

static void start(shell *self)
{
    int pipes[3][2];

    for (int i = 0; i < 3; i++)
        if (pipe2(pipes[i], O_CLOEXEC) != 0)
            quit(STATUS_FAILED, "cannot reach %s: %s (each host takes 3 descriptors; see ulimit -Hn)",
                 self->host->name, strerror(errno));
    self->pid = fork();
    if (self->pid < 0)
        quit(STATUS_FAILED, "cannot start a remote shell for %s: %s", self->host->name, strerror(errno));
    if (self->pid == 0)
        become_shell(self->host, pipes);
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

void shells_prepare(shell_listener chosen)
{
    listener = chosen;
}

void shell_open(host *target)
{
    if (target->shell)
        return;
    shell *self = target->shell = allocate(1, sizeof *self);
    dn_list_append(&shells, &self->link);
    self->host = target;
    self->tunnel = tunnel_create((tunnel_listener){greet, receive, lose, self});
    set_state(self, WAITING);
}

void shell_send(host *target, frame head, const void *payload, size_t size)
{
    if (target->shell)
        tunnel_send(target->shell->tunnel, head, payload, size);
}

void shells_send(frame head)
{
    for (int number = 1; number < host_count(); number++)
        shell_send(host_numbered(number), head, NULL, 0);
}

void shells_stop_starting(void)
{
    for (shell *each = shell_at(shells.first); each; each = shell_at(each->link.next))
        if (each->state < RUNNING)
            lose(each, "the job is ending");
}

bool shells_child_ended(pid_t child)
{
    for (shell *each = shell_at(shells.first); each; each = shell_at(each->link.next))
        if (each->pid == child) {
            each->pid = 0;
            return true;
        }
    return false;
}

static void kill_shells(void *unused)
{
    (void)unused;
    for (shell *each = shell_at(shells.first); each; each = shell_at(each->link.next))
        if (each->pid > 0 && kill(-each->pid, SIGKILL) != 0)
            each->pid = 0;
}

void shells_close(void)
{
    timer deadline = {0};

    for (shell *each = shell_at(shells.first); each; each = shell_at(each->link.next))
        if (each->state != CLOSED)
            hang_up(each);
    timer_start(&deadline, TIME_TO_FOLLOW, (callback){kill_shells, NULL});
    for (shell *each = shell_at(shells.first); each; each = shell_at(each->link.next))
        while (each->pid > 0)
            events_step();
    timer_stop(&deadline);
}
