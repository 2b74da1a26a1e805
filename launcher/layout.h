/* layout.h: what users ask of the ranks' hosts and processors, in the words of --map-by and its relatives.
 *
 * Options, the variables of other launchers and spawn's info keys all fill in one request. It is interpreted
 * only when it is whole, so the order of its parts does not matter. */
#pragma once

#include "plan.h"

typedef enum {
    LAYOUT_MAP_BY,
    LAYOUT_RANK_BY,
    LAYOUT_BIND_TO,
    LAYOUT_PER_HOST,
    LAYOUT_CPUS_PER_RANK,
    LAYOUT_RANK_FILE,
    LAYOUT_CPU_SET,
    LAYOUT_TOPICS
} layout_topic;

typedef struct {
    const char *name; /* of the option, variable or key, for messages */
    int program;      /* the number of the one for which it was given */
    bool is_default;  /* it comes from a variable, and gives way to an option */
} layout_source;

typedef struct {
    char *text; /* NULL if nothing is asked */
    char *name;
    int program;
    bool is_default;
} layout_choice;

typedef struct {
    layout_choice choices[LAYOUT_TOPICS];
} layout_request;

/* A layout holds for the whole job, so this refuses a choice that differs from another program's. */
bool layout_ask(layout_request *self, layout_topic topic, const char *text, layout_source source,
                start_failure *failure);

/* Puts the request into the plan, whose hosts are to be known. Refuses any word that would not be obeyed. */
bool layout_apply(layout_request *self, plan *result, start_failure *failure);
void layout_free(layout_request *self);

/* The level that a word such as "socket" names, or DN_PART_KINDS. */
dn_part_kind part_named(const char *name);
