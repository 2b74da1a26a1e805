/* placement/job_spec.h: what to run, and where. A job's spec comes from the command line or from a rank that
 * spawns. An agent gets a copy. */
#pragma once

#include "boot/node_map.h"
#include "hosts/host_list.h"
#include "placement/binding.h"
#include "support/text.h"

typedef struct {
    strings settings;                                                  /* NAME=VALUE, later ones winning */
    enum { INHERIT_UNSAID, INHERIT_ALL, INHERIT_NOTHING } inheritance; /* of the launcher's variables */
} variables;

typedef struct {
    strings words; /* the command and its arguments */
    int processes;
    host_list hosts; /* if empty, the spec's */
    char *directory; /* or NULL */
    char *path;      /* searched before PATH; or NULL */
    char *soft;      /* the numbers of processes that would do, as the standard writes them; or NULL */
    variables variables;
} program;

typedef struct {
    program *programs;
    int program_count;
    strings environment; /* what the programs inherit */
    variables variables; /* for all programs */
    char *directory;     /* what relative names start from; NULL for the launcher's own */
    char *parent;        /* the port of the spawning processes, or NULL */
    int input_rank;      /* which rank reads standard input; -1 for none */
    binding binding;
    char *cpus;         /* the only processors to use on each host, or NULL */
    strings rank_slots; /* each rank's processors, if a rank file gives them */

    host_list hosts;
    int per_host;         /* from -ppn, or 0 */
    bool by_node;         /* neighbouring ranks go to different hosts */
    int default_slots;    /* of a host that is listed without any; 0 for one */
    int ranks_in_a_row;   /* unless 0, the placed ranks are numbered anew: this many on each host in turn */
    bool lists_each_rank; /* every entry of the hosts is one rank */
    bool keeps_to_slots, avoids_this_host;
    bool local_only; /* it takes no hosts from an allocation */

    /* Set when the job is started. */
    int *host_numbers; /* the number of each rank's host */
    dn_job_facts facts;
} job_spec;

/* Warns once of each mistyped DUNLIN_ variable in the spec, and tells the ranks that this is done. */
void spec_check_spelling(job_spec *self);

void variables_set(variables *self, const char *name, const char *value);

/* Takes NAME=VALUE, or a NAME that is to keep its value even if nothing is inherited. */
void variables_export(variables *self, const char *entry);

/* Whether a setting describes a place in some other job, in which this launcher is nested. */
bool is_outer_identity(const char *setting);

/* The value that the spec's first program gets, or would get if it inherited; or NULL. */
const char *spec_variable(const job_spec *self, const char *name);
bool program_inherits(const program *self, const job_spec *spec);

/* The standard's "soft" and "arch". Dunlin starts all processes or none, on hosts that are alike, so these
 * only refuse. */
bool program_check_soft(const program *self, start_failure *failure);
bool check_architecture(const char *name, start_failure *failure);

program *spec_add_program(job_spec *self);
int spec_size(const job_spec *self);
void spec_free(job_spec *self);
