/* plan.h: what to run. It comes from the command line (options.c) or from a rank's order to spawn.
 * An agent gets a copy. */
#pragma once

#include "boot/node_map.h"
#include "hosts.h"
#include "processors.h"

#include <stdbool.h>

enum { MAX_RANKS = 1 << 20, MAX_RANKS_ON_HOST = 1 << 16 };

typedef struct {
    strings settings;                                                  /* NAME=VALUE, later ones winning */
    enum { INHERIT_UNSAID, INHERIT_ALL, INHERIT_NOTHING } inheritance; /* of the launcher's variables */
} variables;

typedef struct {
    strings words; /* the command and its arguments */
    int processes;
    host_list hosts; /* if empty, the plan's */
    char *directory; /* or NULL */
    char *path;      /* searched before PATH; or NULL */
    char *soft;      /* the numbers of processes that would do, as the standard writes them; or NULL */
    variables variables;
} program;

/* Deals a host's ranks out to its parts, such as sockets. A rank is then bound within its own. */
typedef struct {
    dn_part_kind level;
    int parts;      /* of that level that count as one; 0 for no mapping */
    int ranks;      /* that each gets before the next gets any; 0 to spread them evenly */
    bool is_cyclic; /* neighbouring ranks go to different parts */
} mapping;

typedef struct {
    mapping mapping;
    enum { BIND_NONE, BIND_SHARE, BIND_TO_LEVEL } kind;
    dn_part_kind level;
    int parts;           /* of that level, for each rank */
    bool counts_threads; /* PE=N and rank files count hardware threads, not cores */
    bool reported;
} binding;

typedef struct {
    program *programs;
    int program_count;
    strings environment; /* what the programs inherit */
    variables variables; /* for all programs */
    char *directory;     /* what relative names start from; NULL for the launcher's own */
    char *parent;        /* the port of the spawning processes, or NULL */
    int input_rank;      /* which rank reads standard input; -1 for none */
    binding binding;
    char *cpus;    /* the only processors to use on each host, or NULL */
    strings slots; /* each rank's processors, if a rank file gives them */

    host_list hosts;
    int per_host;         /* from -ppn, or 0 */
    bool by_node;         /* neighbouring ranks go to different hosts */
    int default_slots;    /* of a host that is listed without any; 0 for one */
    int ranks_in_a_row;   /* unless 0, the placed ranks are numbered anew: this many on each host in turn */
    bool lists_each_rank; /* every entry of the hosts is one rank */
    bool keeps_to_slots, avoids_this_host;
    bool local_only; /* it takes no hosts from an allocation */

    /* Set when the job is started. */
    int *places; /* the number of each rank's host */
    dn_job_facts facts;
} plan;

/* What holds for every job that this launcher runs. */
typedef struct {
    const char *label; /* starts each line of output, with %r for the rank; or NULL */
    bool merge_errors;
    double time_limit;     /* seconds, or 0 */
    int grace_seconds;     /* from a signal that is passed on, to SIGKILL */
    int universe_size;     /* or 0, which leaves it to the library */
    char *remote_shell;    /* or NULL for ssh, and for srun within an allocation */
    char *shell_arguments; /* for that or ssh; or NULL */
} launcher_options;

extern launcher_options options;

/* Fills in `options` too. Exits after --help and --version, and on a mistake. */
void plan_from_command_line(plan *result, char **words);

void options_from_environment(void);

/* Reads an order as boot/ticket.h describes it. Free the plan in either case. */
bool plan_from_order(plan *self, const char *text, size_t size, start_failure *failure);

/* A placed plan as text for agents, which the caller frees. It carries what they need of mpiexec's options
 * and state, and reading it applies those. */
char *plan_write(const plan *self, size_t *size);
bool plan_read(plan *self, const char *text, size_t size);

/* Warns once of each mistyped DUNLIN_ variable in the plan, and tells the ranks that this is done. */
void plan_check_spelling(plan *self);

void variables_set(variables *self, const char *name, const char *value);

/* Takes NAME=VALUE, or a NAME that is to keep its value even if nothing is inherited. */
void variables_export(variables *self, const char *entry);

/* Whether a setting describes a place in some other job, in which this launcher is nested. */
bool is_outer_identity(const char *setting);

/* The value that the plan's first program gets, or would get if it inherited; or NULL. */
const char *plan_variable(const plan *self, const char *name);
bool program_inherits(const program *self, const plan *plan);

/* The standard's "soft" and "arch". Dunlin starts all processes or none, on hosts that are alike, so these
 * only refuse. */
bool program_check_soft(const program *self, start_failure *failure);
bool check_architecture(const char *name, start_failure *failure);

program *plan_add_program(plan *self);
int plan_size(const plan *self);
void plan_free(plan *self);
