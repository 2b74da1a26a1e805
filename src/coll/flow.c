/* The steps that steer a schedule: conditions, insertions and pipelines. */
#include "coll/schedule.h"

/* ---- conditions ---- */

typedef struct {
    dn_step step;
    const bool *condition;
    dn_step *last; /* of those that depend on it */
} branch;

static dn_hook_state take_branch(dn_schedule *schedule, dn_step *step)
{
    const branch *self = (const branch *)step;
    if (!*self->condition)
        schedule->stage->current = self->last;
    return DN_HOOK_DONE;
}

dn_step *dn_schedule_if(dn_schedule *schedule, const bool *condition)
{
    branch *self = dn_schedule_add(schedule, take_branch, sizeof *self);
    self->condition = condition;
    return &self->step;
}

void dn_schedule_end_if(dn_schedule *schedule, dn_step *start)
{
    ((branch *)start)->last = dn_container_of(schedule->end, dn_step, next);
}

/* ---- insertions ---- */

dn_insertion dn_schedule_insert(dn_schedule *schedule, dn_step *running, dn_partner any)
{
    dn_insertion insertion = {running->next, schedule->comm, schedule->context};
    schedule->end = &running->next;
    schedule->comm = any.comm;
    schedule->context = any.context;
    return insertion;
}

void dn_schedule_end_insert(dn_schedule *schedule, dn_insertion insertion)
{
    *schedule->end = insertion.rest;
    schedule->comm = insertion.comm;
    schedule->context = insertion.context;
    dn_schedule_among(schedule, NULL);
}

/* ---- pipelines ---- */

typedef struct dn_pipeline {
    dn_step step;
    dn_stage *first, *last;
    bool is_running;
} pipeline;

static dn_hook_state advance_pipeline(dn_schedule *schedule, dn_step *step)
{
    pipeline *self = (pipeline *)step;
    for (dn_stage *stage = self->first; stage && !self->is_running; stage = stage->next) {
        stage->current = stage->first;
        stage->done = 0;
    }
    bool moved = self->is_running = false;
    for (dn_stage *stage = self->first; stage; stage = stage->next) {
        if (stage->done == DN_ALL_BYTES)
            continue;
        dn_hook_state state = dn_stage_advance(schedule, stage);
        if (state == DN_HOOK_DONE)
            stage->done = DN_ALL_BYTES;
        self->is_running |= state != DN_HOOK_DONE;
        moved |= state != DN_HOOK_IDLE;
    }
    schedule->stage = &schedule->main;
    return !self->is_running ? DN_HOOK_DONE : moved ? DN_HOOK_MOVED : DN_HOOK_IDLE;
}

void dn_schedule_pipeline(dn_schedule *schedule)
{
    pipeline *self = schedule->pipeline = dn_schedule_add(schedule, advance_pipeline, sizeof *self);
    self->step.is_owed = true;
    self->first = self->last = NULL;
    self->is_running = false;
}

void dn_schedule_stage(dn_schedule *schedule)
{
    pipeline *self = schedule->pipeline;
    if (!self)
        return;
    dn_stage *stage = dn_schedule_array(schedule, dn_stage, 1);
    *stage = (dn_stage){.input = self->last ? &self->last->done : schedule->main.input};
    *(self->last ? &self->last->next : &self->first) = stage;
    self->last = stage;
    schedule->end = &stage->first;
}

void dn_schedule_end_pipeline(dn_schedule *schedule)
{
    if (schedule->pipeline)
        schedule->end = &schedule->pipeline->step.next;
    schedule->pipeline = NULL;
}

typedef struct {
    dn_step step;
    size_t done, needed;
} gate;

static dn_hook_state pass_gate(dn_schedule *schedule, dn_step *step)
{
    const gate *self = (const gate *)step;
    schedule->stage->done = self->done;
    return *schedule->stage->input >= self->needed ? DN_HOOK_DONE : DN_HOOK_IDLE;
}

void dn_schedule_gate(dn_schedule *schedule, size_t done, size_t needed)
{
    if (!schedule->pipeline)
        return;
    gate *self = dn_schedule_add(schedule, pass_gate, sizeof *self);
    self->done = done;
    self->needed = needed;
}
