/* tunnels/reach.c: the commands of ssh and the schedulers, and the order in which they are tried. */
#include "tunnels/reach.h"

#include "hosts/allocation.h"
#include "options/options.h"
#include "support/allocate.h"
#include "support/events.h"
#include "support/state.h"
#include "topology/node.h"
#include "tunnels/call.h"
#include "tunnels/shell.h"
#include "tunnels/tree.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define SRUN "srun --overlap --whole --cpu-bind=none --mpi=none --quiet --chdir=/"

typedef enum {
    NO_WAY,
    SSH_TREE,
    SSH,
    QRSH_TREE,
    QRSH,
    SLURM_STEP,
    SRUN_EACH,
    PBS_TASKS,
    LSF_TASKS,
    WAYS
} way;

static reach_listener listener;
static timer next_start;
static char *agent; /* this very program, which every host must have at the same path */

/* ---- Remote shells ---- */

/* Single quotes mean the same to sh, csh and fish. */
static char *quote_agent(void)
{
    char *text = allocate(4 * strlen(agent) + sizeof "exec '' " AGENT_OPTION, 1),
         *end = stpcpy(text, "exec '");

    for (const char *letter = agent; *letter; letter++)
        end = *letter == '\'' ? stpcpy(end, "'\\''") : mempcpy(end, letter, 1);
    strcpy(end, "' " AGENT_OPTION);
    return text;
}

static void log_in(way chosen, const tree_host hosts[], int count)
{
    char *command = quote_agent();
    login how = {.last_word = command, .secret = ""};
    int together = chosen == SSH_TREE || chosen == QRSH_TREE ? count : 1;

    if (chosen == QRSH_TREE || chosen == QRSH) {
        strings_split(&how.words, "qrsh -inherit");
    } else {
        strings_split(&how.words, options.remote_shell ? options.remote_shell : USUAL_REMOTE_SHELL);
        strings_split(&how.words, options.shell_arguments ? options.shell_arguments : "");
    }
    for (int first = 0; first < count; first += together)
        tree_extend(&how, hosts + first, together);
    strings_free(&how.words);
    free(command);
}

static void run_steps(way chosen, const tree_host hosts[], int count)
{
    (void)chosen;
    for (int i = 0; i < count; i++) {
        strings words = {0};
        strings_split(&words, SRUN " --nodes=1 --ntasks=1 --nodelist");
        strings_add(&words, hosts[i].name);
        strings_add(&words, agent);
        strings_add(&words, AGENT_OPTION);
        tree_add_branch(words, &(login){.last_word = "", .secret = ""}, hosts + i, 1);
    }
}

/* ---- Agents that a scheduler starts, and their parents call ---- */

static void add_names(strings *words, const tree_host hosts[], int count, char separator)
{
    size_t size = 0;

    for (int i = 0; i < count; i++)
        size += strlen(hosts[i].name) + 1;
    char *text = allocate(size, 1), *end = text;
    for (int i = 0; i < count; i++) {
        end = stpcpy(end, hosts[i].name);
        *end++ = i + 1 < count ? separator : '\0';
    }
    strings_add(words, text);
    free(text);
}

static void add_agent(strings *words, const char *option, const char *tag)
{
    strings_add(words, agent);
    strings_add(words, option);
    strings_add(words, tag);
}

/* The agents that it was to start would be called in vain. */
static void give_up_calls(const char *reason)
{
    for (int number = 0; number < host_count(); number++) {
        const host *each = host_numbered(number);
        if (each->state == BEING_REACHED && (each->way == PBS_TASKS || each->way == LSF_TASKS))
            tree_cut(number, reason);
    }
}

/* On Slingshot, only the processes of one step may talk to each other. Its first task, which the arbitrary
 * distribution puts on the first host, has srun's input. So no connection need cross from a login node.
 * Newer releases of Slurm refuse --nodes beside that distribution. */
static void run_step(const login *how, const char *tag, const tree_host hosts[], int count)
{
    char *text = format(SRUN " --ntasks=%d --distribution=arbitrary --input=0 --export=ALL "
                             "--kill-on-bad-exit=0 --wait=0 --nodelist",
                        count);
    strings words = {0};

    strings_split(&words, text);
    add_names(&words, hosts, count, ',');
    add_agent(&words, STEP_OPTION, tag);
    tree_add_branch(words, how, hosts, count);
    free(text);
}

/* Only the first host of a PBS job has the list of nodes that pbs_tmrsh needs. */
static void run_pbs_tasks(const login *how, const char *tag, const tree_host hosts[], int count)
{
    for (int i = 0; i < count; i++) {
        strings words = {0};
        strings_add(&words, "pbs_tmrsh");
        strings_add(&words, hosts[i].name);
        add_agent(&words, AWAIT_OPTION, tag);
        starter_run(words, NULL, give_up_calls);
    }
    tree_extend(how, hosts, count);
}

static void run_lsf_tasks(const login *how, const char *tag, const tree_host hosts[], int count)
{
    strings words = {0};

    strings_split(&words, "blaunch -n -z");
    add_names(&words, hosts, count, ' ');
    strings_add(&words, "-no-shell");
    add_agent(&words, AWAIT_OPTION, tag);
    starter_run(words, how->secret, give_up_calls);
    tree_extend(how, hosts, count);
}

static void start_and_call(way chosen, const tree_host hosts[], int count)
{
    char *tag = format("%" PRIx64, dn_node_random(64));
    char *secret = format("%016" PRIx64 "%016" PRIx64, dn_node_random(64), dn_node_random(64));
    login how = {.last_word = "", .secret = chosen == PBS_TASKS ? getenv(PBS_SECRET_VARIABLE) : secret};

    add_agent(&how.words, CALL_OPTION, tag);
    (chosen == SLURM_STEP  ? run_step
     : chosen == PBS_TASKS ? run_pbs_tasks
                           : run_lsf_tasks)(&how, tag, hosts, count);
    strings_free(&how.words);
    free(secret);
    free(tag);
}

/* ---- The order of the ways ---- */

static const struct {
    void (*start)(way chosen, const tree_host hosts[], int count);
    way next;
    const char *warning; /* on going to the next; NULL if that only has mpiexec run the same command itself */
} ways[WAYS] = {
    [SSH_TREE] = {log_in, SSH},
    [SSH] = {log_in},
    [QRSH_TREE] = {log_in, QRSH},
    [QRSH] = {log_in, SSH, "with qrsh -inherit, so ssh is used"},
    [SLURM_STEP] = {start_and_call, SRUN_EACH, "within one step, so it gets a step of its own"},
    [SRUN_EACH] = {run_steps},
    [PBS_TASKS] = {start_and_call, SSH, "with pbs_tmrsh, so ssh is used"},
    [LSF_TASKS] = {start_and_call, SSH, "with blaunch, so ssh is used"},
};

/* The cookie is all that keeps strangers from the agents, so one that could be guessed will not do. */
static bool can_use_pbs_tmrsh(void)
{
    enum { SHORTEST_COOKIE = 16 };
    const char *version = getenv("PBS_VERSION"), *cookie = getenv(PBS_SECRET_VARIABLE);
    return cookie && strlen(cookie) >= SHORTEST_COOKIE && !(version && starts_with(version, "TORQUE"));
}

static way first_way(const host *target)
{
    scheduler owner = target->listed_name && !options.remote_shell ? allocation_scheduler() : NO_SCHEDULER;

    if (owner == SLURM)
        return SLURM_STEP;
    if (owner == PBS && can_use_pbs_tmrsh())
        return PBS_TASKS;
    if (owner == LSF)
        return LSF_TASKS;
    if (owner == GRID_ENGINE)
        return QRSH_TREE;
    /* An agent that runs as another user would log in to its children as that user. */
    return strchr(target->name, '@') ? SSH : SSH_TREE;
}

static void start_wanted(void *unused)
{
    tree_host *hosts = allocate(host_count(), sizeof *hosts);

    (void)unused;
    if (!agent)
        agent = own_path();
    for (way each = NO_WAY + 1; each < WAYS; each++) {
        int count = 0;
        for (int number = 0; number < host_count(); number++) {
            host *target = host_numbered(number);
            if (target->state != WANTED || target->way != (int)each)
                continue;
            target->state = BEING_REACHED;
            hosts[count++] = (tree_host){number, each > SSH ? target->listed_name : target->name};
        }
        way chosen = each;
        if (count == 1 && each == SLURM_STEP)
            host_numbered(hosts[0].number)->way = chosen = SRUN_EACH;
        if (count > 0)
            ways[chosen].start(chosen, hosts, count);
    }
    free(hosts);
}

static void want(host *target, way chosen)
{
    target->state = WANTED;
    target->way = chosen;
    timer_start(&next_start, 0, (callback){start_wanted, NULL});
}

static void warn_once(const host *target, const char *warning, const char *reason)
{
    static bool has_warned;
    char *message = format("cannot reach host %s %s: %s", target->name, warning, reason);

    if (!has_warned)
        listener.warn(message);
    has_warned = true;
    free(message);
}

static void give_up(host *target, const char *reason)
{
    target->state = NOT_REACHED;
    listener.lost(target, reason);
}

static void note_loss(int number, const char *reason, bool is_child)
{
    host *target = host_numbered(number);
    way failed = target->way;

    if (is_child && !ways[failed].warning && ways[failed].next)
        failed = ways[failed].next;
    if (target->state == BEING_REACHED && ways[failed].next && !launcher.is_ending) {
        if (ways[failed].warning)
            warn_once(target, ways[failed].warning, reason);
        want(target, ways[failed].next);
    } else if (target->state != NOT_REACHED) {
        give_up(target, reason);
    }
}

static void note_arrival(int number)
{
    host *target = host_numbered(number);

    if (target->state != BEING_REACHED)
        return;
    target->state = REACHED;
    listener.reached(target);
}

void reach_prepare(reach_listener chosen)
{
    listener = chosen;
    tree_prepare((tree_listener){chosen.received, note_arrival, note_loss});
}

/* Ranks that mpiexec starts itself are outside the step. That matters only on Slingshot, and elsewhere they
 * are better off: rank 0 then has mpiexec's input itself, and none of it is read ahead. */
void reach_plan(const int host_numbers[], int count)
{
    if (first_way(this_host()) != SLURM_STEP || !allocation_needs_one_step())
        return;
    for (int i = 0; i < count; i++)
        this_host()->has_agent |= host_numbers[i] != 0 && host_numbered(host_numbers[i])->listed_name;
}

void reach_host(host *target)
{
    if (target->state == NOT_REACHED)
        want(target, first_way(target));
}

void reach_stop(void)
{
    shells_stop_starting();
    for (int number = 0; number < host_count(); number++) {
        host *each = host_numbered(number);
        if (each->state == WANTED || each->state == BEING_REACHED)
            give_up(each, "the job is ending");
    }
}
