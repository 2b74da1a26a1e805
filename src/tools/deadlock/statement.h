/* tools/deadlock/statement.h: what one thread of one process is doing, and the report made of many. */
#pragma once

#include "progress/wait_reason.h"
#include "tools/source.h"

typedef enum {
    DN_STATE_WAITS,
    DN_STATE_FINISHED,
    DN_STATE_DIED,
    DN_STATE_LOST,

    /* These are for mpiexec's survey. */
    DN_STATE_POLLS,
    DN_STATE_RUNS,
    DN_STATE_SLEEPS,
    DN_STATE_STOPPED,
    DN_STATE_NOT_BEGUN,
    DN_STATE_FINALIZED,
    DN_STATE_UNKNOWN,
} dn_state;

/* No job has the id 0, so these are no process's name. */
enum { DN_NOBODY, DN_ANY_RANK, DN_ANOTHER_RANK };

/* Plain bytes, which travel between processes. */
typedef struct {
    dn_name who;
    int job_size;
    dn_state state;
    char function[48];
    dn_site site;

    /* It waits for `whom` to do the `action`. In a collective, `whom` may itself be waiting there. */
    dn_name whom;
    char action[288];
    uint8_t is_collective;

    /* It holds a message from `near_sender` that would have done, but for this. */
    dn_name near_sender;
    char near_miss[168];

    uint8_t is_congested; /* so that even short sends to it wait */
    uint8_t is_main_thread, awaits_only_one;

    /* Such as "server 1 in Solver.Step: diverged", or "". */
    char failure[512];
} dn_statement;

/* Has reports show a failure of the calling thread that nobody has been told of, or none for "". The text
 * must last until another is set. The library of collective calls uses this function, if it finds it. */
void dn_statement_set_failure(const char *text);

/* Of the calling thread, which is inside a wait. `reason` may be NULL. */
dn_statement dn_statement_make(const dn_wait_reason *reason);

/* ---- report.c, which needs nothing of the engine, so that mpiexec can use it too ---- */

/* Zeroed, it is empty. */
typedef struct {
    size_t count;
    dn_statement *items;
} dn_statements;

void dn_statements_add(dn_statements *all, size_t count, const dn_statement added[]);

/* Whether bytes that came from another process are fit to print. */
bool dn_statement_is_sound(const dn_statement *statement);

/* A line or a few for each place where ranks are, which the caller frees; NULL without memory. Those of
 * `own_job` are named by their rank alone. */
char *dn_report_make(uint64_t own_job, const dn_statements *statements);
