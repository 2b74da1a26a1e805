/* remote.c: the parts of jobs that run on other hosts. */
#include "remote.h"

#include "ending.h"
#include "server.h"
#include "shell.h"

#include <stdlib.h>
#include <unistd.h>

/* A job's ranks on one host. The job lives until all of its parts are over. */
typedef struct part {
    struct part *next; /* on that host */
    job *job;
    bool started;
    bool is_over; /* it is kept only for the processes that its ranks have left behind */
} part;

static part *parts[MAX_HOSTS];

static part **find_part(const host *place, int key)
{
    part **found = &parts[place->number];
    while (*found && (*found)->job->key != key)
        found = &(*found)->next;
    return found;
}

void remote_start(job *owner, const plan *plan)
{
    char *text = NULL;
    size_t size = 0;

    for (rank *each = owner->ranks; each < owner->ranks + owner->count; each++) {
        if (!rank_is_remote(each))
            continue;
        rank_started(each, REMOTE_PID);
        part **place = find_part(each->host, owner->key);
        if (*place)
            continue;
        *place = allocate(1, sizeof **place);
        (*place)->job = owner;
        owner->parts++;
        owner->parts_starting++;
        if (!text)
            text = plan_write(plan, &size);
        shell_open(each->host);
        shell_send(each->host, (frame){FRAME_START, owner->key, each->number, 0}, text, size);
    }
    free(text);
}

void remote_tell(const job *owner, frame_kind kind)
{
    for (int number = 1; number < host_count(); number++)
        if (*find_part(host_numbered(number), owner->key))
            shell_send(host_numbered(number), (frame){.kind = kind, .job = owner->key}, NULL, 0);
}

static void remove_part(part **place)
{
    part *self = *place;
    *place = self->next;
    free(self);
}

void remote_forget(const job *owner)
{
    for (int number = 1; number < host_count(); number++) {
        part **place = find_part(host_numbered(number), owner->key);
        if (*place)
            remove_part(place);
    }
}

static void tell_all(frame head)
{
    for (int number = 1; number < host_count(); number++)
        shell_send(host_numbered(number), head, NULL, 0);
}

void remote_let_save(void)
{
    tell_all((frame){.kind = FRAME_LET_SAVE});
}

void remote_signal(int signal)
{
    if (is_ending())
        shells_stop_starting();
    if (signal == SIGKILL)
        channels_lose_patience();
    tell_all((frame){.kind = FRAME_SIGNAL, .value = signal});
}

static void note_start(part *self, const host *place, int status, const char *reason)
{
    start_failure failure;

    self->started = true;
    refuse(&failure, status, "on host %s: %s", place->name, reason);
    job_part_started(self->job, status == 0 ? NULL : &failure);
}

static void end_part(part **place, const host *source, bool has_processes)
{
    part ended = **place;

    if (has_processes)
        (*place)->is_over = true;
    else
        remove_part(place);
    if (!ended.is_over)
        job_part_ended(ended.job, source);
}

static void pass_output(rank *writer, int descriptor, const char *bytes, size_t size)
{
    if (!stream_pass_on(&writer->streams[descriptor == STDERR_FILENO], bytes, size) && !is_interrupted())
        shell_send(writer->host, (frame){.kind = FRAME_UNREAD, .value = descriptor}, NULL, 0);
}

static void receive_for_rank(rank *self, frame head, const char *payload, size_t size)
{
    if (head.kind == FRAME_LINE)
        server_serve(self, payload);
    else if (head.kind == FRAME_OUTPUT)
        pass_output(self, head.value, payload, size);
    else if (head.kind == FRAME_SPAWN)
        server_spawn(self, payload, size);
    else if (head.kind == FRAME_ENDED && self->pid != 0)
        rank_ended(self, head.value);
}

void remote_receive(host *source, frame head, const char *payload, size_t size)
{
    part **place = find_part(source, head.job);
    rank *subject = *place && !(*place)->is_over ? job_rank((*place)->job, head.rank) : NULL;

    if (head.kind == FRAME_HUNGRY)
        input_read_for(source);
    else if (head.kind == FRAME_SAY)
        say("on host %s: %s", source->name, payload);
    else if (head.kind == FRAME_FAIL)
        fail(head.value, "on host %s: %s", source->name, payload);
    else if (head.kind == FRAME_STARTED && *place && !(*place)->started && !(*place)->is_over)
        note_start(*place, source, head.value, payload);
    else if (head.kind == FRAME_OVER && *place)
        end_part(place, source, head.value);
    else if (subject && subject->host == source)
        receive_for_rank(subject, head, payload, size);
}

/* Such as "ranks 2-3,6"; or NULL if none is running there. */
static char *name_ranks(const job *owner, const host *place)
{
    int *numbers = allocate(owner->count, sizeof *numbers), count = 0;

    for (const rank *each = owner->ranks; each < owner->ranks + owner->count; each++)
        if (each->host == place && each->pid != 0)
            numbers[count++] = each->number;
    char *list = describe_numbers(numbers, count);
    char *name =
        format("rank%s %.200s%s", count > 1 ? "s" : "", list, owner->spawned ? " of a spawned job" : "");
    free(list);
    free(numbers);
    if (count > 0)
        return name;
    free(name);
    return NULL;
}

/* A host whose ranks have all ended is not missed. */
void remote_lost(host *source, const char *reason)
{
    for (part **place = &parts[source->number]; *place; end_part(place, source, false)) {
        char *ranks = name_ranks((*place)->job, source);
        if (!(*place)->started && !(*place)->is_over) {
            char *story = format("cannot start %s: %s", ranks, reason);
            note_start(*place, source, STATUS_FAILED, story);
            free(story);
        } else if (ranks && !(*place)->job->abandoned) {
            fail(STATUS_FAILED, "lost host %s, with %s: %s", source->name, ranks, reason);
        }
        free(ranks);
    }
}
