/* tools/deadlock/verdict.c: what a leader makes of its waves. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"
#include "base/settings.h"
#include "boot/boot.h"
#include "comm/world_barrier.h"
#include "tools/deadlock/wave.h"
#include "tools/observing.h"

/* Long enough for a launcher to act first on a rank that has crashed. */
#define SECOND_LOOK (300 * DN_MILLISECOND)

enum { STATUS_DEADLOCK = 1 };

static bool wave_is_out, has_voiced_suspicion;
static dn_question question = DN_ASKED_TALLY; /* of the next wave */
static int64_t next_wave;

/* What the waves have found since it last changed. */
static dn_wave_tally standing = {.is_spoiled = true};
static int64_t standing_since;

/* A job that was spawned leaves the report to its parents. */
uint64_t dn_reporter_key(void)
{
    return (uint64_t)(dn_boot.parent != NULL) << DN_JOB_BITS | dn_boot.job;
}

int64_t dn_verdict_seek(void)
{
    int64_t time_left = next_wave - dn_now();
    if (!wave_is_out && time_left <= 0 && dn_is_leader()) {
        wave_is_out = true;
        dn_wave_start(question, standing.turn);
    }
    return wave_is_out || time_left <= 0 ? INT64_MAX : time_left;
}

static bool confirms(dn_wave_tally earlier, dn_wave_tally later)
{
    return !earlier.is_spoiled && !later.is_spoiled && earlier.balance == 0 && later.balance == 0 &&
           earlier.signature == later.signature && earlier.is_doubtful == later.is_doubtful;
}

static bool is_suspicious(int64_t now)
{
    int64_t patience = dn_setting_value(DN_SETTING_SUSPECT_SECONDS) * DN_SECOND;
    return patience && now - standing_since >= patience;
}

static bool is_worth_reporting(int64_t now)
{
    return standing.reporter == dn_reporter_key() &&
           (!standing.is_doubtful || (!has_voiced_suspicion && is_suspicious(now)));
}

/* With other threads about there is no proof. But a rank whose main thread waits for nothing but a rank in
 * MPI_Finalize is as good as stuck, and so is a job whose main threads have all waited for long. */
static bool seems_stuck(int64_t now, const dn_statements *statements)
{
    int main_threads = 0;
    for (size_t i = 0; i < statements->count; i++) {
        const dn_statement *each = &statements->items[i];
        if (!each->is_main_thread)
            continue;
        if (each->awaits_only_one && dn_world_barrier_holds(each->whom) && !dn_world_barrier_holds(each->who))
            return true;
        main_threads += dn_name_job(each->who) == dn_boot.job;
    }
    return main_threads == dn_boot.size && is_suspicious(now);
}

/* In one piece, so that the ranks' own output does not come between its lines. */
static void print_report(const char *headline, const dn_statements *statements)
{
    char *report = dn_report_make(dn_boot.job, statements);
    dprintf(STDERR_FILENO, "%s%s", headline, report ? report : "");
    free(report);
}

static void ask_next(dn_question next, int64_t now)
{
    question = next;
    next_wave = now;
}

void dn_verdict_consider(dn_wave_tally all, const dn_statements *statements)
{
    int64_t now = dn_now();
    wave_is_out = false;
    question = DN_ASKED_TALLY;
    next_wave = now + DN_SECOND;

    if (!confirms(standing, all)) {
        standing = all;
        standing_since = now;
        next_wave = now + SECOND_LOOK;
    } else if (standing.turn != DN_NO_TURN && !all.is_doubtful) {
        ask_next(DN_ASKED_TO_GIVE_UP, now);
    } else if (dn_world_barrier_holds_any() && !statements) {
        ask_next(DN_ASKED_STATEMENTS, now);
    } else if (dn_world_barrier_holds_any() && (!all.is_doubtful || seems_stuck(now, statements))) {
        /* The standstill is judged anew once those ranks have exited. */
        dn_warn("some ranks are in MPI_Finalize and the rest are stuck, so MPI_Finalize waits no longer");
        dn_world_barrier_dismiss();
    } else if (!is_worth_reporting(now)) {
        if (all.is_doubtful)
            dn_boot_report_standstill();
    } else if (!statements) {
        ask_next(DN_ASKED_STATEMENTS, now);
    } else if (all.is_doubtful) {
        has_voiced_suspicion = true;
        print_report("Dunlin: suspected deadlock: all ranks wait, but another thread may yet act, so the "
                     "job goes on\n",
                     statements);
    } else {
        print_report("Dunlin: deadlock: no rank can go on, so the job ends\n", statements);
        if (dn_checking)
            fputs("Dunlin: check: no send is buffered in this mode. A program that runs without --check "
                  "relies on that buffering\n",
                  stderr);
        /* If this rank left first, the next would become the leader and report again. */
        dn_boot_abort_together(STATUS_DEADLOCK);
    }
}
