/* ranks: 1 3 */
/* Modes, sizes, hints, views and error handlers. */
#include "descriptors.h"
#include "files.h"

#include <sys/fsuid.h>
#include <sys/stat.h>

static int try_open(const char *path, int mode)
{
    MPI_File file;
    int code = MPI_File_open(MPI_COMM_WORLD, path, mode, MPI_INFO_NULL, &file);
    CHECK_EQUAL(file == MPI_FILE_NULL, code != MPI_SUCCESS);
    return code ? code : MPI_File_close(&file);
}

static void modes_are_checked(void)
{
    int create = MPI_MODE_WRONLY | MPI_MODE_CREATE;
    CHECK_ERROR(try_open("a", 0), MPI_ERR_AMODE);
    CHECK_ERROR(try_open("a", MPI_MODE_RDONLY | MPI_MODE_RDWR), MPI_ERR_AMODE);
    CHECK_ERROR(try_open("a", MPI_MODE_RDONLY | MPI_MODE_CREATE), MPI_ERR_AMODE);
    CHECK_ERROR(try_open("a", MPI_MODE_RDWR | MPI_MODE_SEQUENTIAL), MPI_ERR_AMODE);
    CHECK_ERROR(try_open("a", create | MPI_MODE_NOPUT), MPI_ERR_AMODE);
    if (ranks > 1)
        CHECK_ERROR(try_open("a", rank == 1 ? MPI_MODE_RDONLY : create), MPI_ERR_NOT_SAME);
    CHECK_ERROR(try_open("a", create | MPI_MODE_EXCL), MPI_SUCCESS);
    CHECK_ERROR(try_open("a", create | MPI_MODE_EXCL), MPI_ERR_FILE_EXISTS);
    CHECK_ERROR(try_open(".", MPI_MODE_RDONLY), MPI_ERR_BAD_FILE);

    char byte = 0;
    MPI_File file = open_file("a", MPI_MODE_WRONLY | MPI_MODE_UNIQUE_OPEN);
    CHECK_ERROR(MPI_File_read(file, &byte, 1, MPI_CHAR, MPI_STATUS_IGNORE), MPI_ERR_ACCESS);
    MPI_File_close(&file);

    file = open_file("a", MPI_MODE_RDONLY | MPI_MODE_DELETE_ON_CLOSE);
    CHECK_ERROR(MPI_File_write_all(file, &byte, 1, MPI_CHAR, MPI_STATUS_IGNORE), MPI_ERR_READ_ONLY);
    CHECK_ERROR(MPI_File_set_size(file, 1), MPI_ERR_READ_ONLY);
    CHECK_ERROR(MPI_File_sync(file), MPI_SUCCESS);
    CHECK_EQUAL(chdir("/"), 0);
    CHECK_ERROR(MPI_File_close(&file), MPI_SUCCESS);
    CHECK_EQUAL(chdir(directory), 0);
    CHECK(file == MPI_FILE_NULL && access("a", F_OK) != 0);
}

static void sizes_change(void)
{
    MPI_File file = open_scratch();
    MPI_File_write_at(file, rank, "x", 1, MPI_CHAR, MPI_STATUS_IGNORE);
    MPI_File_preallocate(file, 5000);
    CHECK_EQUAL(size_of(file), 5000);
    MPI_File_preallocate(file, 10);
    MPI_File_preallocate(file, 0);
    CHECK_EQUAL(size_of(file), 5000);
    MPI_File_set_size(file, ranks + 1);
    CHECK_ERROR(MPI_File_set_size(file, rank == 0 ? -1 : 0), MPI_ERR_ARG);
    if (ranks > 1)
        CHECK_ERROR(MPI_File_set_size(file, rank), MPI_ERR_NOT_SAME);

    char bytes[16];
    CHECK_EQUAL(peek("scratch", bytes, sizeof bytes, 0), ranks + 1);
    CHECK_EQUAL(strspn(bytes, "x"), ranks);
    MPI_File_close(&file);
}

static void check_hint(MPI_File file, const char *key, const char *expected)
{
    MPI_Info info;
    char value[64] = "";
    int room = sizeof value, found;
    MPI_File_get_info(file, &info);
    MPI_Info_get_string(info, key, &room, value, &found);
    CHECK_STRING(value, expected);
    MPI_Info_free(&info);
}

static void files_describe_themselves(void)
{
    MPI_Info info;
    MPI_File file;
    int mode, comparison;
    MPI_Info_create(&info);
    MPI_Info_set(info, "file_perm", "0600");
    MPI_File_open(MPI_COMM_WORLD, "b", MPI_MODE_RDWR | MPI_MODE_CREATE, info, &file);
    struct stat facts;
    CHECK_EQUAL(stat("b", &facts), 0);
    CHECK_EQUAL(facts.st_mode & 0777, 0600);
    MPI_File_get_amode(file, &mode);
    CHECK_EQUAL(mode, MPI_MODE_RDWR | MPI_MODE_CREATE);

    MPI_Group group, world;
    MPI_File_get_group(file, &group);
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_compare(group, world, &comparison);
    CHECK_EQUAL(comparison, MPI_IDENT);
    MPI_Group_free(&group);
    MPI_Group_free(&world);

    check_hint(file, "filename", "b");
    check_hint(file, "collective_buffering", "true");
    MPI_Info_set(info, "collective_buffering", "false");
    MPI_Info_set(info, "unknown", "hint");
    MPI_File_set_info(file, info);
    check_hint(file, "collective_buffering", "false");
    check_hint(file, "unknown", "");
    CHECK_EQUAL(MPI_File_fromint(MPI_File_toint(file)), file);
    MPI_File_close(&file);

    MPI_Info_set(info, "file_perm", "rw");
    CHECK_ERROR(MPI_File_open(MPI_COMM_WORLD, "b", MPI_MODE_RDWR, info, &file), MPI_ERR_INFO_VALUE);
    MPI_Info_free(&info);
    if (rank == 0)
        CHECK_ERROR(MPI_File_delete("b", MPI_INFO_NULL), MPI_SUCCESS);
}

static void a_driver_is_no_part_of_a_name(void)
{
    static const struct {
        const char *name, *path;
    } cases[] = {{"ufs:c", "c"},       {"LUSTRE:c", "c"},  {"nfs:ufs:c", "ufs:c"},
                 {"./ufs:c", "ufs:c"}, {"12:30", "12:30"}, {"ufs2:c", "ufs2:c"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        int deletion = i % 2 ? MPI_MODE_DELETE_ON_CLOSE : 0;
        MPI_File file = open_file(cases[i].name, MPI_MODE_RDWR | MPI_MODE_CREATE | deletion);
        CHECK_EQUAL(access(cases[i].path, F_OK), 0);
        check_hint(file, "filename", cases[i].name);
        MPI_File_close(&file);
        if (rank == 0 && !deletion)
            CHECK_ERROR(MPI_File_delete(cases[i].name, MPI_INFO_NULL), MPI_SUCCESS);
        CHECK(rank > 0 || access(cases[i].path, F_OK) != 0);
    }
}

/* Root may open anything, so it visits the file system as nobody for a moment. */
static void all_ranks_write_a_new_file_that_is_to_be_read_only(void)
{
    MPI_Info info;
    MPI_File file;
    MPI_Info_create(&info);
    MPI_Info_set(info, "file_perm", "0400");
    CHECK_EQUAL(chmod(".", 0777), 0);
    setfsuid(65534);
    CHECK_ERROR(MPI_File_open(MPI_COMM_WORLD, "d", MPI_MODE_WRONLY | MPI_MODE_CREATE, info, &file),
                MPI_SUCCESS);
    setfsuid(geteuid());
    CHECK_ERROR(MPI_File_write_at(file, rank, "x", 1, MPI_CHAR, MPI_STATUS_IGNORE), MPI_SUCCESS);
    MPI_File_close(&file);
    MPI_Info_free(&info);
    struct stat facts;
    CHECK(rank > 0 || (stat("d", &facts) == 0 && unlink("d") == 0));
    if (rank == 0)
        CHECK(facts.st_size == ranks && (facts.st_mode & 0777) == 0400);
}

/* A view of two blocks of two ints. */
static int try_view(MPI_File file, int first, int second)
{
    MPI_Datatype type;
    MPI_Type_create_indexed_block(2, 2, (int[]){first, second}, MPI_INT, &type);
    MPI_Type_commit(&type);
    int code = MPI_File_set_view(file, 4, MPI_INT, type, "native", MPI_INFO_NULL);
    MPI_Type_free(&type);
    return code;
}

static void views_are_checked(void)
{
    MPI_File file = open_scratch();
    MPI_File_write_at_all(file, 0, (int[]){0, 1, 2, 3, 4, 5, 6}, 7, MPI_INT, MPI_STATUS_IGNORE);
    CHECK_ERROR(try_view(file, 0, 3), MPI_SUCCESS);
    CHECK_ERROR(try_view(file, -1, 3), MPI_ERR_IO);
    CHECK_ERROR(try_view(file, 0, 1), MPI_ERR_IO);
    CHECK_ERROR(try_view(file, rank == ranks - 1 ? 6 : 0, 3), MPI_ERR_IO);
    CHECK_ERROR(MPI_File_set_view(file, -8, MPI_INT, MPI_INT, "native", MPI_INFO_NULL), MPI_ERR_ARG);
    CHECK_ERROR(MPI_File_set_view(file, 0, MPI_INT, MPI_SHORT, "native", MPI_INFO_NULL), MPI_ERR_TYPE);
    CHECK_ERROR(MPI_File_write(file, "x", 1, MPI_CHAR, MPI_STATUS_IGNORE), MPI_ERR_TYPE);
    CHECK_ERROR(MPI_File_write_at(file, -1, &rank, 1, MPI_INT, MPI_STATUS_IGNORE), MPI_ERR_ARG);
    CHECK_ERROR(MPI_File_write_at(file, INT64_MAX, &rank, 1, MPI_INT, MPI_STATUS_IGNORE), MPI_ERR_IO);

    /* The one good view still stands. */
    MPI_Offset displacement;
    MPI_Datatype etype, filetype;
    MPI_Aint extent;
    char representation[MPI_MAX_DATAREP_STRING];
    MPI_File_get_view(file, &displacement, &etype, &filetype, representation);
    MPI_File_get_type_extent(file, filetype, &extent);
    CHECK(displacement == 4 && etype == MPI_INT && extent == 5 * sizeof(int));
    CHECK_STRING(representation, "native");
    MPI_Type_free(&filetype);

    /* Blocks may overlap in a file that is only read. */
    int values[7];
    MPI_File reader = open_file("scratch", MPI_MODE_RDONLY);
    CHECK_ERROR(try_view(reader, 0, 1), MPI_SUCCESS);
    MPI_File_read_all(reader, values, 7, MPI_INT, MPI_STATUS_IGNORE);
    CHECK(memcmp(values, (int[]){1, 2, 2, 3, 4, 5, 5}, sizeof values) == 0);
    MPI_File_close(&reader);
    MPI_File_close(&file);
}

static int errors_seen;
static MPI_File last_culprit;

static void count_error(MPI_File *file, int *code, ...)
{
    CHECK(*code != MPI_SUCCESS);
    last_culprit = *file;
    errors_seen++;
}

static void new_files_inherit_the_default_handler(void)
{
    MPI_Errhandler counter;
    MPI_File_create_errhandler(count_error, &counter);
    MPI_File_set_errhandler(MPI_FILE_NULL, counter);
    MPI_Errhandler_free(&counter);
    CHECK_ERROR(try_open("missing", MPI_MODE_RDONLY), MPI_ERR_NO_SUCH_FILE);
    CHECK_ERROR(MPI_File_delete("missing", MPI_INFO_NULL), MPI_ERR_NO_SUCH_FILE);
    CHECK_ERROR(MPI_File_sync(MPI_FILE_NULL), MPI_ERR_FILE);
    CHECK(errors_seen == 3 && last_culprit == MPI_FILE_NULL);

    MPI_File file = open_scratch();
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
    CHECK_ERROR(MPI_File_seek(file, 0, 12345), MPI_ERR_ARG);
    CHECK_ERROR(MPI_File_call_errhandler(file, MPI_ERR_IO), MPI_SUCCESS);
    CHECK(errors_seen == 5 && last_culprit == file);
    MPI_File_close(&file);
}

int main(void)
{
    enter(MPI_THREAD_SINGLE);
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_RETURN);
    int descriptors = count_descriptors();
    modes_are_checked();
    sizes_change();
    files_describe_themselves();
    all_ranks_write_a_new_file_that_is_to_be_read_only();
    a_driver_is_no_part_of_a_name();
    views_are_checked();
    new_files_inherit_the_default_handler();
    CHECK_EQUAL(count_descriptors(), descriptors);
    return leave();
}
