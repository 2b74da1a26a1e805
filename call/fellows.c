/* call/fellows.c: the servers' own collectives, and the alarm. */
#include "fellows.h"

#include <stdlib.h>

/* Seconds. Servers that are merely slower should make it: one that loads classes, or throws its first
 * exception on a busy machine, is late by up to a second. */
enum { LEAST_PATIENCE = 5 };

/* Absent under another MPI. */
__attribute__((weak)) void dn_statement_set_failure(const char *text);

static int count_of(const dn_fellows *fellows)
{
    return fellows->link->address.receivers;
}

void dn_fellows_open(dn_fellows *fellows, dn_link *link)
{
    *fellows = (dn_fellows){.link = link, .comm = MPI_COMM_NULL, .call = 1};
    if (count_of(fellows) == 1)
        return;
    MPI_Group all, servers;
    MPI_Comm_group(link->comm, &all);
    MPI_Group_range_incl(all, 1, (int[][3]){{0, count_of(fellows) - 1, 1}}, &servers);
    MPI_Comm_create_group(link->comm, servers, 0, &fellows->comm);
    MPI_Comm_set_name(fellows->comm, "dunlin/call servers");
    MPI_Group_free(&servers);
    MPI_Group_free(&all);
}

void dn_fellows_close(dn_fellows *fellows)
{
    if (fellows->comm != MPI_COMM_NULL)
        MPI_Comm_free(&fellows->comm);
    dn_bytes_free(&fellows->alarm);
    dn_fellows_forget_failure(fellows);
}

void dn_fellows_forget_failure(dn_fellows *fellows)
{
    if (fellows->unseen)
        dn_statement_set_failure("");
    free(fellows->unseen);
    fellows->unseen = NULL;
}

void dn_fellows_note_failure(dn_fellows *fellows, int64_t longest_run, dunlin_failure *failure)
{
    if (dn_statement_set_failure && !fellows->unseen && (fellows->unseen = strdup(failure->text)))
        dn_statement_set_failure(fellows->unseen);
    if (count_of(fellows) == 1)
        return;
    dn_alarm alarm = {fellows->call, (uint64_t)(LEAST_PATIENCE + 2 * longest_run), failure};
    dn_alarm_write(&fellows->alarm, &alarm);
    fellows->patience = (double)alarm.patience;
    fellows->pause = (dn_pause){0};
}

static void pause_or_raise_alarm(dn_fellows *fellows)
{
    dn_pause_once(&fellows->pause);
    if (fellows->pause.waited < fellows->patience)
        return;
    dn_link_tell_all(fellows->link, &fellows->alarm, DN_TAG_SHORT);
    fellows->alarms++;
}

void dn_fellows_await(dn_fellows *fellows, int rank, int tag)
{
    while (fellows->alarm.size > 0 && !dn_link_has(fellows->link, rank, tag))
        pause_or_raise_alarm(fellows);
}

unsigned dn_fellows_unite(dn_fellows *fellows, unsigned flags)
{
    if (count_of(fellows) == 1)
        return flags;
    MPI_Request request;
    MPI_Iallreduce(MPI_IN_PLACE, &flags, 1, MPI_UNSIGNED, MPI_BOR, fellows->comm, &request);
    for (int done = false; fellows->alarm.size > 0 && !done;) {
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
        if (!done)
            pause_or_raise_alarm(fellows);
    }
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    return flags;
}

/* The sizes and places of each server's bytes, as MPI takes them. */
typedef struct {
    MPI_Count *sizes;
    MPI_Aint *offsets;
} blocks;

static blocks blocks_new(int count)
{
    return (blocks){dn_allocate((size_t)count, sizeof(MPI_Count)),
                    dn_allocate((size_t)count, sizeof(MPI_Aint))};
}

static void blocks_free(blocks all)
{
    free(all.sizes);
    free(all.offsets);
}

static dn_gathered make_room(blocks all, int count)
{
    dn_gathered gathered = {.from = dn_allocate((size_t)count, sizeof *gathered.from)};
    for (int rank = 1; rank < count; rank++)
        all.offsets[rank] = all.offsets[rank - 1] + all.sizes[rank - 1];
    dn_bytes_extend(&gathered.bytes, (size_t)(all.offsets[count - 1] + all.sizes[count - 1]));
    for (int rank = 0; rank < count; rank++)
        gathered.from[rank] = (dn_cursor){gathered.bytes.data + all.offsets[rank], (size_t)all.sizes[rank]};
    return gathered;
}

static dn_gathered from_itself(const dn_bytes *bytes)
{
    dn_gathered gathered = make_room((blocks){&(MPI_Count){(MPI_Count)bytes->size}, &(MPI_Aint){0}}, 1);
    dn_copy(gathered.bytes.data, bytes->data, bytes->size);
    return gathered;
}

dn_gathered dn_fellows_share(const dn_fellows *fellows, const dn_bytes *for_all)
{
    if (count_of(fellows) == 1)
        return from_itself(for_all);
    MPI_Count size = (MPI_Count)for_all->size;
    blocks in = blocks_new(count_of(fellows));
    MPI_Allgather(&size, 1, MPI_COUNT, in.sizes, 1, MPI_COUNT, fellows->comm);
    dn_gathered gathered = make_room(in, count_of(fellows));
    MPI_Allgatherv_c(for_all->data, size, MPI_BYTE, gathered.bytes.data, in.sizes, in.offsets, MPI_BYTE,
                     fellows->comm);
    blocks_free(in);
    return gathered;
}

dn_gathered dn_fellows_exchange(const dn_fellows *fellows, const dn_bytes *for_each)
{
    int count = count_of(fellows);
    if (count == 1)
        return from_itself(for_each);
    blocks out = blocks_new(count), in = blocks_new(count);
    dn_bytes joined = {0};
    for (int rank = 0; rank < count; rank++) {
        out.sizes[rank] = (MPI_Count)for_each[rank].size;
        out.offsets[rank] = (MPI_Aint)joined.size;
        dn_bytes_add(&joined, for_each[rank].data, for_each[rank].size);
    }
    MPI_Alltoall(out.sizes, 1, MPI_COUNT, in.sizes, 1, MPI_COUNT, fellows->comm);
    dn_gathered gathered = make_room(in, count);
    MPI_Alltoallv_c(joined.data, out.sizes, out.offsets, MPI_BYTE, gathered.bytes.data, in.sizes, in.offsets,
                    MPI_BYTE, fellows->comm);
    dn_bytes_free(&joined);
    blocks_free(out);
    blocks_free(in);
    return gathered;
}

void dn_gathered_free(dn_gathered *gathered)
{
    dn_bytes_free(&gathered->bytes);
    free(gathered->from);
}
