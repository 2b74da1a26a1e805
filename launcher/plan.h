/* plan.h: what to run. It comes from the command line (options.c) or from a rank's order to spawn. */
#pragma once

#include "support.h"

#include <stdbool.h>

enum { MAX_RANKS = 1 << 16 };

typedef struct {
    strings settings; /* NAME=VALUE, later ones winning */
    bool restricted;  /* inherit nothing: only the settings are passed on */
} variables;

typedef struct {
    strings words; /* the command and its arguments */
    int processes;
    char *directory; /* or NULL */
    char *path;      /* searched before PATH; or NULL */
    variables variables;
} program;

typedef enum { BIND_NONE, BIND_SHARE, BIND_CORE, BIND_THREAD } binding_kind;

typedef struct {
    program *programs;
    int program_count;
    variables variables; /* for all programs */
    char *directory;     /* what relative names start from; NULL for the launcher's own */
    char *parent;        /* the port of the spawning processes, or NULL */
    int input_rank;      /* which rank reads standard input; -1 for none */
    binding_kind binding;
    int cores_per_rank; /* with BIND_CORE */
    bool report_bindings;
} plan;

/* What holds for every job that this launcher runs. */
typedef struct {
    const char *label; /* starts each line of output, with %r for the rank; or NULL */
    bool merge_errors;
    double time_limit; /* seconds, or 0 */
    int universe_size; /* or 0, which leaves it to the library */
} launcher_options;

extern launcher_options options;

/* Fills in `options` too. Exits after --help and --version, and on a mistake. */
void plan_from_command_line(plan *result, char **words);

/* Reads an order as boot/ticket.h describes it. False if it is garbled. */
bool plan_from_order(plan *self, int descriptor);

void variables_set(variables *self, const char *name, const char *value);
program *plan_add_program(plan *self);
int plan_size(const plan *self);
void plan_free(plan *self);
