/* ranks: 1 3 */
#include "files.h"

enum { COUNT = 1000 };

/* A long takes 4 bytes in external32, so the view's blocks shrink too. */
static void external32_is_big_endian(void)
{
    long values[COUNT], back[COUNT + 1] = {0};
    for (int i = 0; i < COUNT; i++)
        values[i] = -(i * ranks + rank);
    MPI_Status status;
    MPI_Aint extent;
    MPI_File file = open_scratch();
    view_in_turns(file, 1, MPI_LONG, "external32");
    MPI_File_get_type_extent(file, MPI_LONG, &extent);
    CHECK_EQUAL(extent, 4);
    MPI_File_write_all(file, values, COUNT, MPI_LONG, &status);
    CHECK_EQUAL(count_of(&status, MPI_LONG), COUNT);
    CHECK_EQUAL(position_of(file), COUNT);
    MPI_File_sync(file);
    CHECK_EQUAL(size_of(file), 4 * COUNT * ranks);

    unsigned char bytes[4];
    peek("scratch", bytes, 4, 4L * 258);
    CHECK(memcmp(bytes, "\xff\xff\xfe\xfe", 4) == 0);

    MPI_Request request;
    MPI_File_iread_at_all(file, 0, back, COUNT + 1, MPI_LONG, &request);
    MPI_Wait(&request, &status);
    CHECK_EQUAL(count_of(&status, MPI_LONG), COUNT);
    CHECK(memcmp(back, values, sizeof values) == 0 && back[COUNT] == 0);
    MPI_File_close(&file);
}

/* The representation "digits" spells an int as six digits. Its state is the distance between ints in memory,
 * and without one it fails. */
enum { DIGITS = 6 };

static int digits_extent(MPI_Datatype type, MPI_Aint *extent, void *state)
{
    (void)state;
    *extent = DIGITS;
    return type == MPI_INT ? MPI_SUCCESS : MPI_ERR_TYPE;
}

static int write_digits_c(void *memory, MPI_Datatype type, MPI_Count count, void *image, MPI_Offset position,
                          void *state)
{
    int stride = *(int *)state, size;
    CHECK(MPI_Type_size(type, &size) == MPI_SUCCESS && size > 0);
    for (MPI_Count i = 0; i < count; i++) {
        char text[16];
        snprintf(text, sizeof text, "%06d", ((int *)memory)[(position + i) * stride]);
        memcpy((char *)image + i * DIGITS, text, DIGITS);
    }
    return stride > 0 ? MPI_SUCCESS : MPI_ERR_OTHER;
}

static int read_digits_c(void *memory, MPI_Datatype type, MPI_Count count, void *image, MPI_Offset position,
                         void *state)
{
    (void)type;
    int stride = *(int *)state;
    for (MPI_Count i = 0; i < count; i++) {
        char text[DIGITS + 1] = "";
        memcpy(text, (char *)image + i * DIGITS, DIGITS);
        ((int *)memory)[(position + i) * stride] = (int)strtol(text, NULL, 10);
    }
    return stride > 0 ? MPI_SUCCESS : MPI_ERR_OTHER;
}

static int write_digits(void *memory, MPI_Datatype type, int count, void *image, MPI_Offset position,
                        void *state)
{
    return write_digits_c(memory, type, count, image, position, state);
}

static int read_digits(void *memory, MPI_Datatype type, int count, void *image, MPI_Offset position,
                       void *state)
{
    return read_digits_c(memory, type, count, image, position, state);
}

static int stride;

static void users_functions_convert(const char *name)
{
    int values[2 * COUNT] = {0}, back[2 * COUNT] = {0};
    for (long i = 0; i < COUNT; i++)
        values[2 * i] = (int)i * ranks + rank;
    MPI_Datatype every_other;
    MPI_Type_vector(COUNT, 1, stride = 2, MPI_INT, &every_other);
    MPI_Type_commit(&every_other);

    MPI_Status status;
    MPI_Count extent;
    MPI_File file = open_scratch();
    view_in_turns(file, 1, MPI_INT, name);
    MPI_File_get_type_extent_c(file, every_other, &extent);
    CHECK_EQUAL(extent, (2 * COUNT - 1) * DIGITS);
    MPI_File_write_at_all(file, 0, values, 1, every_other, &status);
    CHECK_EQUAL(count_of(&status, every_other), 1);
    MPI_File_sync(file);
    char text[2 * DIGITS + 1] = "";
    peek("scratch", text, sizeof text - 1, 99L * DIGITS);
    CHECK_STRING(text, "000099000100");

    /* The file ends inside the last rank's last int. */
    MPI_File_set_size(file, (long)COUNT * ranks * DIGITS - 1);
    MPI_File_read_at(file, 0, back, 1, every_other, &status);
    CHECK_EQUAL(count_of(&status, MPI_INT), COUNT - (rank == ranks - 1));
    if (rank == ranks - 1)
        values[2 * COUNT - 2] = 0;
    CHECK(memcmp(back, values, sizeof back) == 0);

    stride = rank == 0 ? 0 : 2;
    int expected = rank == 0 ? MPI_ERR_CONVERSION : MPI_SUCCESS;
    CHECK_ERROR(MPI_File_write_at_all(file, 0, values, 1, every_other, &status), expected);
    CHECK_ERROR(MPI_File_read_at_all(file, 0, back, 1, every_other, &status), expected);
    CHECK_ERROR(MPI_File_set_view(file, 0, MPI_FLOAT, MPI_FLOAT, name, MPI_INFO_NULL), MPI_ERR_CONVERSION);
    MPI_File_close(&file);
    MPI_Type_free(&every_other);
}

static int four_bytes(MPI_Datatype type, MPI_Aint *extent, void *state)
{
    (void)type, (void)state;
    *extent = 4;
    return MPI_SUCCESS;
}

static void null_functions_copy(const char *name)
{
    int back = -1;
    MPI_File file = open_scratch();
    view_in_turns(file, 1, MPI_INT, name);
    MPI_File_write_at(file, 0, &rank, 1, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_read_at(file, 0, &back, 1, MPI_INT, MPI_STATUS_IGNORE);
    CHECK_EQUAL(back, rank);
    peek("scratch", &back, sizeof back, rank * 4L);
    CHECK_EQUAL(back, rank);
    CHECK_ERROR(MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "unknown", MPI_INFO_NULL),
                MPI_ERR_UNSUPPORTED_DATAREP);
    MPI_File_close(&file);
}

int main(void)
{
    enter(MPI_THREAD_SINGLE);
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_RETURN);
    MPI_Register_datarep("digits", read_digits, write_digits, digits_extent, &stride);
    MPI_Register_datarep_c("digits_c", read_digits_c, write_digits_c, digits_extent, &stride);
    MPI_Register_datarep("plain", MPI_CONVERSION_FN_NULL, MPI_CONVERSION_FN_NULL, four_bytes, NULL);
    CHECK_ERROR(MPI_Register_datarep("digits", NULL, NULL, four_bytes, NULL), MPI_ERR_DUP_DATAREP);
    CHECK_ERROR(MPI_Register_datarep("native", NULL, NULL, four_bytes, NULL), MPI_ERR_DUP_DATAREP);

    external32_is_big_endian();
    users_functions_convert("digits");
    users_functions_convert("digits_c");
    null_functions_copy("plain");
    null_functions_copy("internal");
    return leave();
}
