/* A file that is written in one way and read in another, and whose bytes are also checked without MPI.
 *
 * It has rows of one block for each rank. A rank writes its own blocks, and reads those of another. */
#include "stress.h"

#include <inttypes.h>

typedef struct {
    char name[128];
    MPI_File handle;
    const team *team;
    uint64_t key;
    int width, rows, block, start; /* the last two in bytes */
    bool is_external, names_driver;
} file;

typedef enum { INDEPENDENT, COLLECTIVE, SPLIT, ORDERED } way;

static int share_of(const file *file)
{
    return file->rows * file->block;
}

static void open_file(file *file, int mode)
{
    char name[sizeof file->name + 8];
    snprintf(name, sizeof name, "%s%s", file->names_driver ? "ufs:" : "", file->name);
    MPI_File_open(file->team->comm, name, mode, MPI_INFO_NULL, &file->handle);
}

/* Shows the blocks of one rank, or with MPI_PROC_NULL all of them. */
static void set_view(const file *file, int rank)
{
    shape integer = shape_of_integer(file->width);
    MPI_Datatype block, row;
    MPI_Type_contiguous(file->block / file->width, integer.type, &block);
    MPI_Type_create_resized(block, 0, file->block * (rank == MPI_PROC_NULL ? 1 : file->team->size), &row);
    MPI_Type_commit(&row);
    MPI_File_set_view(file->handle, file->start + (rank == MPI_PROC_NULL ? 0 : rank * file->block),
                      integer.type, row, file->is_external ? "external32" : "native", MPI_INFO_NULL);
    MPI_Type_free(&row);
    MPI_Type_free(&block);
    shape_free(&integer);
}

#define CALL_FILE(writes, before, after, ...) \
    ((writes) ? MPI_File_##before##write##after(__VA_ARGS__) : MPI_File_##before##read##after(__VA_ARGS__))

static void transfer(actor *actor, const file *file, buffer *data, way way, bool writes)
{
    MPI_File handle = file->handle;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Status status;
    bool blocks = one_in(&actor->plan, 2);
    come_late(actor, 4);
    if (way == ORDERED) {
        CALL_FILE(writes, , _ordered, handle, DATA(*data), &status);
    } else if (way == SPLIT) {
        CALL_FILE(writes, , _all_begin, handle, DATA(*data));
        CALL_FILE(writes, , _all_end, handle, data->origin, &status);
    } else if (way == COLLECTIVE) {
        blocks ? CALL_FILE(writes, , _at_all, handle, 0, DATA(*data), &status)
               : CALL_FILE(writes, i, _all, handle, DATA(*data), &request);
    } else {
        blocks ? CALL_FILE(writes, , , handle, DATA(*data), &status)
               : CALL_FILE(writes, i, _at, handle, 0, DATA(*data), &request);
    }
    if (request != MPI_REQUEST_NULL)
        await(actor, &request, &status);
    int count;
    MPI_Get_count(&status, data->shape.type, &count);
    REQUIRE_EQUAL(count, data->count);
}

/* The shared pointer serves only a file of one row, and gives each rank its own block. */
static void move_share(actor *actor, const file *file, bool writes)
{
    const team *team = file->team;
    way way = random_between(&actor->plan, INDEPENDENT, file->rows == 1 ? ORDERED : SPLIT);
    int distance = random_between(&actor->plan, 0, team->size - 1);
    int rank = writes || way == ORDERED ? team->rank : (team->rank + distance) % team->size;
    buffer data = buffer_holding(&actor->whim, file->width, share_of(file));
    (writes ? buffer_load_contents : buffer_expect_contents)(&data, 0, mix(file->key, rank), share_of(file));
    set_view(file, way == ORDERED ? MPI_PROC_NULL : rank);
    transfer(actor, file, &data, way, writes);
    buffer_check(&data, writes ? "a write" : "a read", actor->step);
    buffer_free(&data);
}

static void check_on_disk(const file *file)
{
    const bool is_reversed = file->is_external && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__;
    int ranks = file->team->size, size = file->start + ranks * share_of(file);
    uint8_t *found = allocate(size + 1);
    FILE *stream = fopen(file->name, "rb");
    if (!stream)
        fail("cannot open %s", file->name);
    REQUIRE_EQUAL(fread(found, 1, size + 1, stream), size);
    fclose(stream);
    for (int rank = 0; rank < ranks; rank++) {
        uint8_t *expected = contents(mix(file->key, rank), share_of(file));
        for (int i = 0; i < share_of(file); i++) {
            int place = file->start + (i / file->block * ranks + rank) * file->block + i % file->block;
            if (found[place] != expected[is_reversed ? i ^ (file->width - 1) : i])
                fail("byte %d of %s, from rank %d, is wrong", place, file->name, rank);
        }
        free(expected);
    }
    free(found);
}

static file draw_file(random_state *plan, const team *team)
{
    file drawn = {.team = team, .key = random_next(plan)};
    drawn.width = draw_width(plan);
    drawn.rows = one_in(plan, 3) ? 1 : random_between(plan, 2, 40);
    drawn.block = (draw_size(plan, largest_size / 8) / drawn.rows / drawn.width + 1) * drawn.width;
    drawn.start = random_between(plan, 0, 100);
    drawn.names_driver = one_in(plan, 4);
    drawn.is_external = one_in(plan, 3);
    snprintf(drawn.name, sizeof drawn.name, "%s-%" PRIx64 "-%d", file_prefix, drawn.key, team->members[0]);
    return drawn;
}

void step_file(actor *actor, team *team)
{
    if (team->is_inter)
        return;
    file file = draw_file(&actor->plan, team);
    bool reopens = one_in(&actor->plan, 2);
    open_file(&file,
              MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_RDWR | (reopens ? 0 : MPI_MODE_DELETE_ON_CLOSE));
    move_share(actor, &file, true);
    if (reopens) {
        MPI_File_close(&file.handle);
        open_file(&file, MPI_MODE_RDONLY | MPI_MODE_DELETE_ON_CLOSE);
    } else {
        MPI_File_sync(file.handle);
        MPI_Barrier(team->comm);
        MPI_File_sync(file.handle);
    }
    if (random_between(&actor->plan, 0, team->size - 1) == team->rank)
        check_on_disk(&file);
    move_share(actor, &file, false);
    MPI_File_close(&file.handle);
}
