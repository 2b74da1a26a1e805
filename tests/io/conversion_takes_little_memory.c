/* ranks: 1 3 */
/* machines: 2+1 */
/* Data that is converted on its way to or from a file goes in pieces, wherever those cut its elements. */
#include "files.h"

#include <sys/resource.h>

enum { ALLOWED_KIB = 12 << 10, RECORDS = 3 << 19, RECORD_BYTES = 11 };

/* In a file its members lie end to end, so the pieces of a transfer end inside them. */
typedef struct {
    uint64_t wide;
    uint16_t narrow;
    uint8_t tiny;
} record;

static record *records;
static MPI_Datatype record_type;
static long fails_from = LONG_MAX; /* the element at which conversion to "inverted" fails */

static record record_at(long i)
{
    uint64_t number = (uint64_t)i * 2654435761U + (uint64_t)rank;
    return (record){number << 16, (uint16_t)number, (uint8_t)(i + 1)};
}

static void fill(void)
{
    for (long i = 0; i < RECORDS; i++)
        records[i] = record_at(i);
}

static void check_records(long count)
{
    for (long i = 0; i < count; i++) {
        record expected = record_at(i);
        if (memcmp(&records[i], &expected, RECORD_BYTES) != 0)
            FAIL("record %ld is wrong", i);
    }
}

/* The representation "inverted" flips every bit. */
static int invert(bool writing, unsigned char *memory, int count, unsigned char *image, MPI_Offset position)
{
    static const int starts[] = {0, 8, 10, RECORD_BYTES};
    for (long element = position; element < position + count; element++) {
        unsigned char *item = memory + element / 3 * (long)sizeof(record);
        for (int at = starts[element % 3]; at < starts[element % 3 + 1]; at++, image++)
            if (writing)
                *image = (unsigned char)~item[at];
            else
                item[at] = (unsigned char)~*image;
    }
    return position + count > fails_from ? MPI_ERR_OTHER : MPI_SUCCESS;
}

static int write_inverted(void *memory, MPI_Datatype type, int count, void *image, MPI_Offset position,
                          void *state)
{
    (void)type, (void)state;
    return invert(true, memory, count, image, position);
}

static int read_inverted(void *memory, MPI_Datatype type, int count, void *image, MPI_Offset position,
                         void *state)
{
    (void)type, (void)state;
    return invert(false, memory, count, image, position);
}

static int same_extent(MPI_Datatype type, MPI_Aint *extent, void *state)
{
    (void)state;
    return MPI_Type_get_extent(type, &(MPI_Aint){0}, extent);
}

static MPI_File open_in_turns(int length, const char *representation)
{
    MPI_File file = open_scratch();
    view_in_turns(file, length, MPI_BYTE, representation);
    return file;
}

static void move_records(const char *representation, bool together, int turn)
{
    MPI_Status status;
    MPI_Request request;
    MPI_File file = open_in_turns(turn, representation);
    fill();
    (together ? MPI_File_iwrite_at_all : MPI_File_iwrite_at)(file, 0, records, RECORDS, record_type,
                                                             &request);
    MPI_Wait(&request, &status);
    CHECK_EQUAL(count_of(&status, record_type), RECORDS);
    memset(records, 0, RECORDS * sizeof *records);
    (together ? MPI_File_read_at_all : MPI_File_read_at)(file, 0, records, RECORDS, record_type, &status);
    CHECK_EQUAL(count_of(&status, record_type), RECORDS);
    check_records(RECORDS);
    MPI_File_close(&file);
}

/* What the status counts is in the file, nothing else is, and the other ranks finish. */
static void conversion_fails_half_way(void)
{
    enum { SOME = 200 * 1000, TURN = 1000 };
    MPI_Status status;
    MPI_File file = open_in_turns(TURN, "inverted");
    MPI_File_set_errhandler(file, MPI_ERRORS_RETURN);
    fails_from = rank == 0 ? SOME : LONG_MAX;
    CHECK_ERROR(MPI_File_write_at_all(file, 0, records, SOME, record_type, &status),
                rank == 0 ? MPI_ERR_CONVERSION : MPI_SUCCESS);
    MPI_Count written = count_of(&status, MPI_BYTE);
    CHECK(rank == 0 ? written > 0 && written < SOME / 3L * RECORD_BYTES
                    : written == (long)SOME * RECORD_BYTES);
    fails_from = LONG_MAX;
    memset(records, 0, SOME * sizeof *records);
    MPI_File_read_at_all(file, 0, records, SOME, record_type, &status);
    check_records(written / RECORD_BYTES);
    for (long i = written / RECORD_BYTES + 1; i < SOME; i++)
        CHECK_EQUAL(records[i].wide, ranks == 1 ? 0 : UINT64_MAX); /* the file's end, or a hole */
    MPI_File_close(&file);
}

static long peak_kib(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

int main(void)
{
    enter(MPI_THREAD_SINGLE);
    MPI_Register_datarep("inverted", read_inverted, write_inverted, same_extent, NULL);
    MPI_Type_create_struct(3, (int[]){1, 1, 1}, (MPI_Aint[]){0, 8, 10},
                           (MPI_Datatype[]){MPI_UINT64_T, MPI_UINT16_T, MPI_UINT8_T}, &record_type);
    MPI_Type_commit(&record_type);
    records = malloc(RECORDS * sizeof *records);
    fill();
    conversion_fails_half_way();

    long before = peak_kib();
    move_records("external32", true, 1000);
    move_records("inverted", false, ranks == 1 ? 1000 : 100 * 1000);
#ifndef __SANITIZE_ADDRESS__ /* which keeps what was freed */
    if (peak_kib() - before > ALLOWED_KIB)
        FAIL("converting took %ld KiB", peak_kib() - before);
#endif
    (void)before;
    MPI_Type_free(&record_type);
    free(records);
    return leave();
}
