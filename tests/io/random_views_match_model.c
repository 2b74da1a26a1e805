/* ranks: 1 2 5 */
/* machines: 1+2 */
/* Random views, buffers and forms of call, against a byte-by-byte model of the file that every rank keeps.
 * The views leave holes and overlap, and reads run past the end of the file. */
#include "files.h"

enum { ROUNDS = 40, MOST_BLOCKS = 12, LARGE_SPAN = 5 << 20, ROOM = 7 << 20, UNTOUCHED = 0xEE };

static unsigned char model[ROOM], actual[ROOM];
static long model_size;

/* Every rank makes every rank's plan, from one seed. All lengths are in bytes. */
typedef struct {
    long displacement, period, etype, tile_size;
    int blocks, starts[MOST_BLOCKS], lengths[MOST_BLOCKS];
    long offset, bytes;
    bool spaced; /* in memory, each etype is followed by a gap of its own size */
} plan;

static plan random_plan(random_state *random, long etype, int period, long span)
{
    plan p = {.displacement = random_between(random, 0, 99), .period = period * etype, .etype = etype};
    int wanted = random_between(random, 0, MOST_BLOCKS), step = 1 + period / (wanted + 1);
    for (int at = random_between(random, 0, step); p.blocks < wanted && at < period; p.blocks++) {
        int length = random_between(random, 0, step < period - at ? step : period - at);
        p.starts[p.blocks] = at * (int)etype;
        p.lengths[p.blocks] = length * (int)etype;
        p.tile_size += length * etype;
        at += length + random_between(random, 0, step);
    }
    int etypes = (int)((span / p.period + 1) * p.tile_size / etype);
    p.offset = random_between(random, 0, etypes / 8) * etype;
    p.bytes = random_between(random, span == LARGE_SPAN ? etypes * 7 / 8 : 0, etypes) * etype;
    p.spaced = random_between(random, 0, 1);
    return p;
}

/* Where each byte of the access lies in the file. */
static long *positions_of(const plan *p)
{
    long *positions = calloc((size_t)p->bytes + 1, sizeof *positions), next = -p->offset;
    for (long tile = p->displacement; next < p->bytes; tile += p->period)
        for (int block = 0; block < p->blocks; block++)
            for (int i = 0; i < p->lengths[block] && next < p->bytes; i++, next++)
                if (next >= 0)
                    positions[next] = tile + p->starts[block] + i;
    return positions;
}

static long place_in_memory(const plan *p, long byte)
{
    return p->spaced ? byte + byte / p->etype * p->etype : byte;
}

/* Ranks that write the same byte write the same value. */
static unsigned char value_at(long position, int round)
{
    return (unsigned char)(position * 7 + (position >> 8) + round * 31L);
}

/* Gives the type of one etype in memory. */
static MPI_Datatype set_view(MPI_File file, const plan *p)
{
    MPI_Datatype etype, blocks, filetype, item;
    MPI_Type_contiguous((int)p->etype, MPI_BYTE, &etype);
    MPI_Type_indexed(p->blocks, p->lengths, p->starts, MPI_BYTE, &blocks);
    MPI_Type_create_resized(blocks, 0, p->period, &filetype);
    MPI_Type_create_resized(etype, 0, p->etype * (1 + p->spaced), &item);
    MPI_Type_commit(&etype);
    MPI_Type_commit(&filetype);
    MPI_Type_commit(&item);
    MPI_File_set_view(file, p->displacement, etype, filetype, "native", MPI_INFO_NULL);
    MPI_Type_free(&etype);
    MPI_Type_free(&blocks);
    MPI_Type_free(&filetype);
    return item;
}

enum { FORMS = 10 };

#define TRANSFER(verb)                                                                        \
    static void verb##_in_form(int form, MPI_File file, MPI_Offset at, void *data, int count, \
                               MPI_Datatype type, MPI_Status *status)                         \
    {                                                                                         \
        MPI_Request request = MPI_REQUEST_NULL;                                               \
        MPI_File_seek(file, at, MPI_SEEK_SET);                                                \
        switch (form) {                                                                       \
        case 0:                                                                               \
            MPI_File_##verb##_at(file, at, data, count, type, status);                        \
            break;                                                                            \
        case 1:                                                                               \
            MPI_File_i##verb##_at(file, at, data, count, type, &request);                     \
            break;                                                                            \
        case 2:                                                                               \
            MPI_File_##verb##_at_all(file, at, data, count, type, status);                    \
            break;                                                                            \
        case 3:                                                                               \
            MPI_File_i##verb##_at_all(file, at, data, count, type, &request);                 \
            break;                                                                            \
        case 4:                                                                               \
            MPI_File_##verb##_at_all_begin(file, at, data, count, type);                      \
            MPI_File_##verb##_at_all_end(file, data, status);                                 \
            break;                                                                            \
        case 5:                                                                               \
            MPI_File_##verb(file, data, count, type, status);                                 \
            break;                                                                            \
        case 6:                                                                               \
            MPI_File_i##verb(file, data, count, type, &request);                              \
            break;                                                                            \
        case 7:                                                                               \
            MPI_File_##verb##_all(file, data, count, type, status);                           \
            break;                                                                            \
        case 8:                                                                               \
            MPI_File_i##verb##_all(file, data, count, type, &request);                        \
            break;                                                                            \
        default:                                                                              \
            MPI_File_##verb##_all_begin(file, data, count, type);                             \
            MPI_File_##verb##_all_end(file, data, status);                                    \
        }                                                                                     \
        CHECK_EQUAL(position_of(file), at + (form < 5 ? 0 : count));                          \
        if (request != MPI_REQUEST_NULL)                                                      \
            MPI_Wait(&request, status);                                                       \
    }

TRANSFER(read)
TRANSFER(write)

static void write_in_model(const plan *p, int round)
{
    long *positions = positions_of(p);
    for (long i = 0; i < p->bytes; i++)
        model[positions[i]] = value_at(positions[i], round);
    if (p->bytes > 0 && positions[p->bytes - 1] >= model_size)
        model_size = positions[p->bytes - 1] + 1;
    free(positions);
}

static void transfer(MPI_File file, const plan *p, bool writing, int form, int round)
{
    size_t room = 2 * (size_t)p->bytes + 1;
    unsigned char *data = memset(malloc(room), UNTOUCHED, room),
                  *expected = memset(malloc(room), UNTOUCHED, room);
    long *positions = positions_of(p), moved = 0;
    for (; moved < p->bytes && (writing || positions[moved] < model_size); moved++)
        expected[place_in_memory(p, moved)] =
            writing ? value_at(positions[moved], round) : model[positions[moved]];
    if (writing)
        memcpy(data, expected, room);

    MPI_Status status;
    MPI_Datatype item = set_view(file, p);
    (writing ? write_in_form : read_in_form)(form, file, p->offset / p->etype, data,
                                             (int)(p->bytes / p->etype), item, &status);
    CHECK_EQUAL(count_of(&status, MPI_BYTE), moved);
    if (memcmp(data, expected, room) != 0)
        FAIL("round %d, form %d: the buffer differs from the model", round, form);

    MPI_Offset last;
    if (p->bytes > 0) {
        MPI_File_get_byte_offset(file, (p->offset + p->bytes) / p->etype - 1, &last);
        CHECK_EQUAL(last, positions[p->bytes - p->etype]);
    }
    MPI_Type_free(&item);
    free(positions);
    free(expected);
    free(data);
}

static void play(MPI_File file, random_state *random, int round, bool writing)
{
    bool large = round == ROUNDS - 1;
    long etype = random_between(random, 1, 8),
         span = large ? LARGE_SPAN : 300L << random_between(random, 0, 10);
    int period = random_between(random, large ? 500 : 1, large ? 900 : 3 << random_between(random, 0, 11));
    int form = large ? 7 : round % FORMS;
    plan mine = {0};
    for (int each = 0; each < ranks; each++) {
        plan p = random_plan(random, etype, period, span);
        if (writing)
            write_in_model(&p, round);
        if (each == rank)
            mine = p;
    }
    transfer(file, &mine, writing, form, round);

    MPI_Barrier(MPI_COMM_WORLD);
    if (writing && rank == 0) {
        CHECK_EQUAL(peek("scratch", actual, ROOM, 0), model_size);
        if (memcmp(actual, model, (size_t)model_size) != 0)
            FAIL("round %d, form %d: the file differs from the model", round, form);
    }
}

int main(int argc, char **argv)
{
    enter(MPI_THREAD_SINGLE);
    random_state random = {argc > 1 ? strtoull(argv[1], NULL, 10) : 2026};
    MPI_File file = open_scratch();
    for (int round = 0; round < ROUNDS; round++) {
        play(file, &random, round, true);
        play(file, &random, round, false);
        if (round % 7 == 0) {
            long size = random_between(&random, 0, (int)model_size);
            memset(model + size, 0, (size_t)(model_size - size));
            MPI_File_set_size(file, model_size = size);
        }
    }
    MPI_File_close(&file);
    return leave();
}
