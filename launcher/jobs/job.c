/* jobs/job.c: the records of jobs, their worlds and their ranks. */
#include "jobs/job.h"

#include "options/options.h"
#include "support/allocate.h"
#include "tunnels/upstream.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

dn_list jobs;

/* Hydra's patterns: the rank, its host's name and number, and its job's number. */
static bool write_field(FILE *label, const rank *self, char field)
{
    if (field == 'r')
        fprintf(label, "%s%d", self->job->spawned ? "spawned " : "", self->number);
    else if (field == 'h')
        fputs(self->host->name, label);
    else if (field == 'p' || field == 'g')
        fprintf(label, "%d", field == 'p' ? self->host->number : self->job->key - 1);
    else if (field == '%')
        fputc('%', label);
    else
        return false;
    return true;
}

static char *label_of(const rank *self)
{
    char *text;
    size_t length;

    if (!options.label)
        return NULL;
    FILE *label = needed(open_memstream(&text, &length));
    for (const char *letter = options.label; *letter; letter++)
        if (*letter == '%' && write_field(label, self, letter[1]))
            letter++;
        else
            fputc(*letter, label);
    return needed(fclose(label) == 0 ? text : NULL);
}

static void add_rank(job *self, int number, int appnum, host *place)
{
    rank *added = &self->ranks[self->count++];

    *added = (rank){.job = self, .number = number, .appnum = appnum, .host = place};
    self->local_size += !rank_is_remote(added);
    for (int i = 0; i < 2; i++)
        added->outputs[i] =
            (rank_output){.sink = i == 0 || options.merge_errors ? STDOUT_FILENO : STDERR_FILENO,
                          .label = label_of(added),
                          .job = self->key,
                          .rank = number};
}

job *job_create(const job_spec *spec, int key, int rank_here)
{
    static int last_key;
    job *self = allocate(1, sizeof *self);
    int size = spec_size(spec), held = 0;

    for (int i = 0; i < size; i++)
        held += !is_agent() || spec->host_numbers[i] == spec->host_numbers[rank_here];
    *self = (job){.key = key ? key : ++last_key,
                  .ranks = allocate(held, sizeof(rank)),
                  .size = size,
                  .host_numbers = memcpy(allocate(size, sizeof(int)), spec->host_numbers, size * sizeof(int)),
                  .facts = spec->facts,
                  .hosts_starting = 1,
                  .lifeline = {-1, -1},
                  .spawned = spec->parent != NULL};
    for (int appnum = 0, number = 0; appnum < spec->program_count; appnum++)
        for (int i = 0; i < spec->programs[appnum].processes; i++, number++)
            if (!is_agent())
                add_rank(self, number, appnum, host_numbered(spec->host_numbers[number]));
            else if (spec->host_numbers[number] == spec->host_numbers[rank_here])
                add_rank(self, number, appnum, this_host());
    dn_list_prepend(&jobs, &self->link);
    return self;
}

void job_world_close(const job_world *world)
{
    close(world->memory);
    close(world->node_map);
}

void rank_mark_started(rank *self, pid_t pid)
{
    self->pid = pid;
    self->job->running++;
    self->host->busy++;
}

void rank_mark_ended(rank *self)
{
    self->pid = 0;
    self->job->running--;
    self->host->busy--;
}

job *job_with_key(int key)
{
    each_job (each)
        if (each->key == key)
            return each;
    return NULL;
}

static int compare_numbers(const void *number, const void *member)
{
    return *(const int *)number - ((const rank *)member)->number;
}

rank *job_rank(const job *self, long long number)
{
    if (number < 0 || number >= self->size)
        return NULL;
    return bsearch(&(int){number}, self->ranks, self->count, sizeof(rank), compare_numbers);
}

job *job_find(uint64_t id)
{
    each_job (each)
        if (each->facts.job == id)
            return each;
    return NULL;
}

static bool open_world(const job *self, job_world *world)
{
    dn_job_facts facts = self->facts;
    const rank *local = self->ranks;

    while (rank_is_remote(local))
        local++;
    facts.job = world->id;
    world->memory = memfd_create("dunlin", MFD_CLOEXEC);
    if (world->memory < 0)
        return false;
    world->node_map = dn_node_map_make(&facts, self->local_size < self->size ? self->host_numbers : NULL,
                                       local->number, self->localities);
    if (world->node_map < 0)
        close(world->memory);
    return world->node_map >= 0;
}

/* Every host derives the same id for a world. */
job_world *job_world_at(job *self, int index)
{
    if (index == self->world_count) {
        job_world world = {.id = (self->facts.job - 1 + index) % ((1ULL << DN_JOB_BITS) - 1) + 1};
        if (self->local_size > 0 && !open_world(self, &world))
            return NULL;
        self->worlds = resize(self->worlds, ++self->world_count, sizeof(job_world));
        self->worlds[index] = world;
    }
    return &self->worlds[index];
}

void rank_drain_output(rank *self)
{
    output_drain(&self->outputs[0]);
    output_drain(&self->outputs[1]);
}
