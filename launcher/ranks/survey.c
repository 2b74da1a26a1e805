/* ranks/survey.c: gathers a statement on every rank, and prints them as a deadlock report would. */
#include "ranks/survey.h"

#include "jobs/gathering.h"
#include "jobs/pmi_socket.h"
#include "output/sink.h"
#include "support/allocate.h"
#include "support/lineage.h"
#include "tools/deadlock/statement.h"
#include "tunnels/tree.h"
#include "tunnels/upstream.h"

#include <stdlib.h>
#include <string.h>

/* In milliseconds. A waiting rank wakes at least every 500. */
enum { TIME_TO_ANSWER = 800 };

_Static_assert(2 * sizeof(dn_statement) + sizeof "cmd=dunlin_statement bytes=\n" <
                   sizeof((dn_pmi_line){0}.text),
               "a statement fits a line");

static timer deadline;
static dn_statements statements;

static dn_name name_of(const rank *self)
{
    const job *owner = self->job;
    return dn_name_of(owner->world_count ? owner->worlds[owner->world_count - 1].id : owner->facts.job,
                      self->number);
}

static dn_state state_of_silent(const rank *self)
{
    if (self->worlds_joined == 0)
        return DN_STATE_NOT_BEGUN;
    if (self->pid == 0)
        return self->active ? DN_STATE_DIED : DN_STATE_FINISHED;
    if (!self->active)
        return DN_STATE_FINALIZED;
    switch (self->survey.process) {
    case 'R':
        return DN_STATE_RUNS;
    case 'S':
    case 'D':
        return DN_STATE_SLEEPS;
    case 'T':
    case 't':
        return DN_STATE_STOPPED;
    default:
        return DN_STATE_UNKNOWN;
    }
}

static void print(void *unused)
{
    uint64_t first_job = 0;

    (void)unused;
    each_job (each) {
        first_job = dn_name_job(name_of(each->ranks));
        each_rank (member, each)
            if (!member->survey.has_answered)
                dn_statements_add(&statements, 1,
                                  &(dn_statement){.who = name_of(member), .state = state_of_silent(member)});
    }
    say("what the ranks are doing:");
    char *report = needed(dn_report_make(first_job, &statements));
    say_more(report);
    free(report);
    statements.count = 0;
}

int survey_start(void)
{
    bool has_asked = false;

    if (deadline.due != 0)
        return TIME_TO_ANSWER;
    each_job (each)
        each_rank (member, each) {
            memset(&member->survey, 0, sizeof member->survey);
            /* An agent may be holding the news of a first join, and sends it with its answer. */
            bool may_be_active = member->active || (rank_is_remote(member) && member->worlds_joined == 0);
            if (member->pid == 0 || !may_be_active)
                continue;
            has_asked = true;
            if (rank_is_remote(member))
                tree_send((frame){FRAME_INSPECT, each->key, member->number, .host = member->host->number},
                          NULL, 0);
            else
                survey_inspect(member);
        }
    if (!has_asked) {
        print(NULL);
        return 0;
    }
    timer_start(&deadline, TIME_TO_ANSWER, (callback){print, NULL});
    return TIME_TO_ANSWER;
}

void survey_inspect(rank *self)
{
    /* A program of another MPI names no holder, and would not understand the question. */
    if (self->holder > 0)
        rank_question(self);
    char state = process_facts_of(self->holder > 0 ? self->holder : self->pid).state;
    char *line = format("cmd=dunlin_process state=%.1s", &state);
    if (is_agent())
        gathering_send_up((frame){FRAME_LINE, self->job->key, self->number}, line, strlen(line));
    else
        survey_note_process(self, line);
    free(line);
}

void survey_note_process(rank *self, const char *line)
{
    self->survey.process = *dn_pmi_find(line, "state");
}

/* A rank that was busy finds the question, and answers it, long after the survey. */
void survey_note_statement(rank *self, const char *line)
{
    dn_statement statement;

    dn_pmi_decode(dn_pmi_find(line, "bytes"), &statement, sizeof statement);
    if (deadline.due == 0 || !dn_statement_is_sound(&statement))
        return;
    self->survey.has_answered = true;
    dn_statements_add(&statements, 1, &statement);
}
