/* tools/profile/collect.c: bringing the ranks' tallies to rank 0, and the files that it writes. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/descriptors.h"
#include "base/memory.h"
#include "boot/boot.h"
#include "op/op.h"
#include "p2p/p2p.h"
#include "profile_page.h"
#include "tools/profile/profile.h"
#include "tools/profile/tally.h"

/* A span takes about 150 bytes of the trace, so that stays near 75 MB up to 1,000 ranks. */
enum { SPANS_IN_A_JOB = 500000, FEWEST_SPANS = 500, MOST_SPANS = 100000 };

typedef struct {
    const char *variable;
    char *path; /* NULL if it is not wanted */
    FILE *file;
} output;

static output profile = {.variable = "DUNLIN_PROFILE"}, trace = {.variable = "DUNLIN_TRACE"};

/* Leaves an earlier file as it is, since this job may never finish. */
static bool can_write(const char *path)
{
    int made = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (made >= 0)
        unlink(path);
    else if (errno == EEXIST)
        made = open(path, O_WRONLY | O_NONBLOCK | O_CLOEXEC);
    return made >= 0 && close(made) == 0;
}

/* The program may change its directory, and the jobs that it starts must not write the same file. */
static int take_path(output *self)
{
    const char *given = getenv(self->variable);
    if (!given || !*given)
        return MPI_SUCCESS;
    char *directory = *given == '/' ? NULL : get_current_dir_name();
    if (asprintf(&self->path, "%s%s%s", directory ? directory : "", directory ? "/" : "", given) < 0)
        dn_fatal("no memory for the name of a file");
    free(directory);
    unsetenv(self->variable);
    if (dn_boot.rank == 0 && !can_write(self->path))
        return dn_error(MPI_ERR_IO, "cannot write %s: %s", self->path, strerror(errno));
    return MPI_SUCCESS;
}

int dn_profile_start(void)
{
    dn_try(take_path(&profile));
    dn_try(take_path(&trace));
    if (profile.path && trace.path && strcmp(profile.path, trace.path) == 0)
        return dn_error(MPI_ERR_ARG, "the profile and the trace cannot both be %s", trace.path);
    int spans = dn_min(dn_max(SPANS_IN_A_JOB / dn_boot.size, FEWEST_SPANS), MOST_SPANS);
    if (profile.path || trace.path)
        dn_record_start(trace.path ? (size_t)spans : 0);
    return MPI_SUCCESS;
}

/* From another rank to rank 0, which is given room for the bytes. */
static void *pass(dn_comm *comm, int from, void *bytes, size_t size)
{
    dn_buffer data = dn_bytes(comm->rank == 0 ? dn_allocate(size + 1) : bytes, size);
    if (comm->rank == 0)
        dn_receive(&data, from, 0, comm, NULL);
    else
        dn_send(&data, 0, 0, comm);
    return data.base;
}

static void pass_tally(dn_comm *comm, int from, dn_tally *tally)
{
    dn_summary *summary = pass(comm, from, &tally->summary, sizeof *summary);
    if (comm->rank == 0) {
        tally->summary = *summary;
        free(summary);
        summary = &tally->summary;
    }
    tally->sites = pass(comm, from, tally->sites, (size_t)summary->site_count * sizeof *tally->sites);
    tally->peers = pass(comm, from, tally->peers, (size_t)summary->peer_count * sizeof *tally->peers);
    tally->spans = pass(comm, from, tally->spans, (size_t)summary->span_count * sizeof *tally->spans);
}

static void free_tally(dn_tally *tally)
{
    free(tally->sites);
    free(tally->peers);
    free(tally->spans);
}

static bool open_output(output *self)
{
    dn_descriptors_reserve_standard();
    if (self->path && !(self->file = fopen(self->path, "we")))
        dn_warn("cannot write %s: %s", self->path, strerror(errno));
    return self->file;
}

static void close_output(output *self)
{
    if (self->file && (ferror(self->file) | fclose(self->file)))
        dn_warn("cannot write %s: %s", self->path, strerror(errno));
}

static bool is_json(const char *path)
{
    const char *suffix = strrchr(path, '.');
    return suffix && strcasecmp(suffix, ".json") == 0;
}

static void write_files(dn_comm *comm, dn_tally *tally, int64_t origin)
{
    dn_atlas atlas = {0};
    bool is_page = open_output(&profile) && !is_json(profile.path);
    if (is_page)
        fputs(page_before_data, profile.file);
    if (profile.file)
        dn_profile_write_start(profile.file);
    if (open_output(&trace))
        dn_trace_write_start(trace.file);

    for (int rank = 0; rank < comm->size; rank++) {
        if (rank > 0)
            pass_tally(comm, rank, tally);
        int *numbers = dn_atlas_add(&atlas, tally);
        if (profile.file)
            dn_profile_write_rank(profile.file, rank, tally, numbers);
        if (trace.file)
            dn_trace_write_rank(trace.file, rank, tally, numbers, &atlas, origin);
        free(numbers);
        free_tally(tally);
    }

    if (profile.file)
        dn_profile_write_end(profile.file, &atlas);
    if (is_page)
        fputs(page_after_data, profile.file);
    if (trace.file)
        dn_trace_write_end(trace.file);
    close_output(&profile);
    close_output(&trace);
    free(atlas.origins);
    free(atlas.locations);
}

void dn_profile_finish(dn_group *world)
{
    dn_tally tally = dn_record_stop();
    dn_comm *comm = dn_comm_new(world, NULL, dn_context_derive(dn_boot.job, UINT64_MAX - 1), NULL);
    dn_scope_set_name(&comm->scope, "the profile");
    int64_t origin = 0;
    dn_buffer earliest = {&origin, 1, dn_type_predefined(MPI_INT64_T)};
    dn_reduce(&tally.summary.start, &earliest, &dn_predefined_ops[DN_OP_MIN], 0, comm, DN_BLOCKING);
    if (comm->rank == 0) {
        write_files(comm, &tally, origin);
    } else {
        pass_tally(comm, comm->rank, &tally);
        free_tally(&tally);
    }
    dn_comm_release(comm);
}
