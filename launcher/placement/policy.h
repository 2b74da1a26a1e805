/* placement/policy.h: what users ask of the ranks' hosts and processors, in the words of --map-by and its
 * relatives.
 *
 * Options, the variables of other launchers and spawn's info keys all fill in one policy. It is interpreted
 * only when it is whole, so the order of its parts does not matter. */
#pragma once

#include "placement/job_spec.h"

typedef enum {
    POLICY_MAP_BY,
    POLICY_RANK_BY,
    POLICY_BIND_TO,
    POLICY_PER_HOST,
    POLICY_CPUS_PER_RANK,
    POLICY_RANK_FILE,
    POLICY_CPU_SET,
    POLICY_TOPICS
} policy_topic;

typedef struct {
    const char *name; /* of the option, variable or key, for messages */
    int program;      /* the number of the one for which it was given */
    bool is_default;  /* it comes from a variable, and gives way to an option */
} policy_source;

typedef struct {
    char *text; /* NULL if nothing is asked */
    char *name;
    int program;
    bool is_default;
} policy_choice;

typedef struct {
    policy_choice choices[POLICY_TOPICS];
} placement_policy;

/* A policy holds for the whole job, so this refuses a choice that differs from another program's. */
bool policy_ask(placement_policy *self, policy_topic topic, const char *text, policy_source source,
                start_failure *failure);

/* Puts the policy into the spec, whose hosts are to be known. Refuses any word that would not be obeyed. */
bool policy_apply(placement_policy *self, job_spec *result, start_failure *failure);
void policy_free(placement_policy *self);

/* The kind of part that a word such as "socket" names, or DN_PART_KINDS. */
dn_part_kind part_named(const char *name);
