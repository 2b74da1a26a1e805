/* ranks: 3 */
/* machines: 1+1 */
/* stand-in: nojit */
/* Words go from any memory into a file and back, by every kind of call, view and representation. The file is
 * also read without MPI. The ranks take turns in it, block by block. */
#include "ring.h"

#include <endian.h>
#include <fcntl.h>

typedef enum { INDEPENDENT, NONBLOCKING, COLLECTIVE, NONBLOCKING_COLLECTIVE, SPLIT, ORDERED, WAYS } way;
typedef enum { NATIVE, EXTERNAL, INVERTED, REPRESENTATIONS } representation;

static const char *const representation_names[] = {"native", "external32", "inverted"};

typedef struct {
    way way;
    representation representation;
    int words, block; /* of a rank, and of one of its blocks in the file */
    int stride;       /* in words of memory */
    MPI_Datatype item;
} trial;

static char name[64];
static MPI_File file;

/* The user's representation. These fault if they are given device memory. */
static uint32_t *word_of(void *buffer, MPI_Datatype type, MPI_Offset position)
{
    MPI_Aint lower, extent;
    MPI_Type_get_extent(type, &lower, &extent);
    return (uint32_t *)((char *)buffer + position * extent);
}

static int invert_out(void *buffer, MPI_Datatype type, int count, void *stored, MPI_Offset position,
                      void *state)
{
    (void)state;
    for (int i = 0; i < count; i++)
        ((uint32_t *)stored)[i] = ~*word_of(buffer, type, position + i);
    return MPI_SUCCESS;
}

static int invert_in(void *buffer, MPI_Datatype type, int count, void *stored, MPI_Offset position,
                     void *state)
{
    (void)state;
    for (int i = 0; i < count; i++)
        *word_of(buffer, type, position + i) = ~((uint32_t *)stored)[i];
    return MPI_SUCCESS;
}

static int stored_extent(MPI_Datatype type, MPI_Aint *extent, void *state)
{
    (void)type, (void)state;
    *extent = sizeof(uint32_t);
    return MPI_SUCCESS;
}

static void set_view(const trial *t)
{
    MPI_Datatype blocks;
    bool is_shared = t->way == ORDERED;
    MPI_Type_vector(t->words / t->block, t->block, ranks * t->block, MPI_UINT32_T, &blocks);
    MPI_Type_commit(&blocks);
    MPI_File_set_view(file, is_shared ? 0 : (MPI_Offset)sizeof(uint32_t) * rank * t->block, MPI_UINT32_T,
                      is_shared ? MPI_UINT32_T : blocks, representation_names[t->representation],
                      MPI_INFO_NULL);
    MPI_Type_free(&blocks);
}

static void transfer(const trial *t, void *data, bool writes)
{
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Status status;
    set_view(t);
#define DATA data, t->words, t->item
#define CALL(before, after, ...)                                 \
    (writes ? MPI_File_##before##write##after(file, __VA_ARGS__) \
            : MPI_File_##before##read##after(file, __VA_ARGS__))
    if (t->way == INDEPENDENT) {
        CALL(, _at, 0, DATA, &status);
    } else if (t->way == NONBLOCKING) {
        CALL(i, , DATA, &request);
    } else if (t->way == COLLECTIVE) {
        CALL(, _all, DATA, &status);
    } else if (t->way == NONBLOCKING_COLLECTIVE) {
        CALL(i, _at_all, 0, DATA, &request);
    } else if (t->way == SPLIT) {
        CALL(, _all_begin, DATA);
        CALL(, _all_end, data, &status);
    } else {
        CALL(, _ordered, DATA, &status);
    }
    if (request != MPI_REQUEST_NULL)
        MPI_Wait(&request, &status);
    int count;
    MPI_Get_count(&status, t->item, &count);
    CHECK_EQUAL(count, t->words);
    MPI_File_sync(file);
    MPI_Barrier(MPI_COMM_WORLD);
}

static void check_on_disk(const trial *t, const uint32_t *written)
{
    size_t size = sizeof(uint32_t) * ranks * t->words;
    uint32_t *stored = malloc(size);
    int descriptor = open(name, O_RDONLY);
    CHECK_EQUAL(read(descriptor, stored, size), size);
    close(descriptor);
    for (int i = 0; i < t->words; i++) {
        uint32_t word = written[i * t->stride];
        CHECK_EQUAL(stored[(i / t->block * ranks + rank) * t->block + i % t->block],
                    t->representation == EXTERNAL   ? htobe32(word)
                    : t->representation == INVERTED ? ~word
                                                    : word);
    }
    free(stored);
}

static void write_and_read(trial t, random_state *own)
{
    MPI_Type_create_resized(MPI_UINT32_T, 0, t.stride * (MPI_Aint)sizeof(uint32_t), &t.item);
    MPI_Type_commit(&t.item);
    size_t size = sizeof(uint32_t) * t.words * t.stride;
    guarded out = guarded_new(gpu_draw_kind(own), size, 4), in = guarded_new(gpu_draw_kind(own), size, 8);
    guarded_load(&out, random_next(own));
    for (int i = 0; i < t.words; i++)
        ((uint32_t *)in.expected)[i * t.stride] = ((uint32_t *)out.expected)[i * t.stride];

    transfer(&t, out.data, true);
    check_on_disk(&t, (uint32_t *)out.expected);
    transfer(&t, in.data, false);
    CHECK_GUARDED(&in, "read %d of %s words with stride %d", t.way, representation_names[t.representation],
                  t.stride);
    CHECK_GUARDED(&out, "write %d", t.way);
    guarded_free(&out);
    guarded_free(&in);
    MPI_Type_free(&t.item);
}

/* What the file does not have is left as it was. */
static void read_past_the_end(memory_kind kind, int size)
{
    guarded in = guarded_new(kind, 2 * size, 1);
    MPI_File_set_view(file, 0, MPI_BYTE, MPI_BYTE, "native", MPI_INFO_NULL);
    MPI_File_set_size(file, 0);
    MPI_File_set_size(file, size);
    memset(in.expected, 0, size);
    MPI_File_read_at(file, 0, in.data, 2 * size, MPI_BYTE, MPI_STATUS_IGNORE);
    CHECK_GUARDED(&in, "a read past the end");
    MPI_Barrier(MPI_COMM_WORLD);
    guarded_free(&in);
}

int main(void)
{
    ring_start();
    snprintf(name, sizeof name, "device-words-%d", getpid());
    MPI_Bcast(name, sizeof name, MPI_CHAR, 0, MPI_COMM_WORLD);
    MPI_Register_datarep(representation_names[INVERTED], invert_in, invert_out, stored_extent, NULL);
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
    MPI_File_open(MPI_COMM_WORLD, name, MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE,
                  MPI_INFO_NULL, &file);

    random_state shared = {0}, own = {rank + 1};
    for (way way = 0; way < WAYS; way++)
        for (representation representation = 0; representation < REPRESENTATIONS; representation++)
            for (int block = 3; block <= 9003; block += 9000) {
                trial t = {way, representation, 11 * block, block, random_between(&shared, 1, 2)};
                if (way == ORDERED || random_between(&shared, 0, 2) == 0)
                    t.block = t.words;
                write_and_read(t, &own);
            }
    write_and_read((trial){COLLECTIVE, NATIVE, 1200000, 1000, 1}, &own);
    for (memory_kind kind = 0; kind < MEMORY_KINDS; kind++)
        read_past_the_end(kind, kind % 2 ? 11 : 300001);
    MPI_File_close(&file);
    return MPI_Finalize();
}
