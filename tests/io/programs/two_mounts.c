/* two_mounts FOLDER FOLDER PART: two ranks use a file through their own mounts, as two machines do. */
#include "../files.h"

enum { ROUNDS = 10, BLOCK = 3000, ALL = ROUNDS * BLOCK };

static char bytes[ALL];

static void put(MPI_File file, int mark, int size)
{
    memset(bytes, mark, (size_t)size);
    MPI_File_write_at(file, 0, bytes, size, MPI_CHAR, MPI_STATUS_IGNORE);
}

static void expect(MPI_File file, int mark, int size)
{
    MPI_Status status;
    MPI_File_read_at(file, 0, bytes, ALL, MPI_CHAR, &status);
    CHECK_EQUAL(count_of(&status, MPI_CHAR), size);
    for (int i = 0; i < size; i++)
        CHECK_EQUAL(bytes[i], mark);
    CHECK_EQUAL(size_of(file), size);
}

static void separate(MPI_File file, bool syncs)
{
    if (syncs)
        MPI_File_sync(file);
    MPI_Barrier(MPI_COMM_WORLD);
    if (syncs)
        MPI_File_sync(file);
}

/* The ranks write in turns. The size changes only in some rounds, since a new size empties a cache. */
static void writes_are_seen(bool atomic)
{
    MPI_File file = open_scratch();
    MPI_File_set_atomicity(file, atomic);
    for (int round = 0; round < ROUNDS; round++) {
        int size = (round / 3 + 1) * BLOCK;
        if (rank == round % 2)
            put(file, round + 1, size);
        separate(file, !atomic);
        expect(file, round + 1, size);
        separate(file, !atomic);
    }
    MPI_File_set_size(file, BLOCK);
    expect(file, ROUNDS, BLOCK);
    MPI_File_close(&file);
}

static MPI_File open_alone(int mode)
{
    MPI_File file;
    MPI_File_open(MPI_COMM_SELF, "handed", mode, MPI_INFO_NULL, &file);
    return file;
}

/* Rank 1 reads through a new handle, or through one that it keeps and syncs. */
static void closed_files_are_seen(bool reopens)
{
    MPI_File file = MPI_FILE_NULL;
    for (int round = 0; round < ROUNDS; round++) {
        int size = (round / 3 + 1) * BLOCK;
        if (rank == 0) {
            put(file = open_alone(MPI_MODE_WRONLY | MPI_MODE_CREATE), round + 1, size);
            MPI_File_close(&file);
        }
        MPI_Barrier(MPI_COMM_WORLD);
        if (rank == 1) {
            if (file == MPI_FILE_NULL) {
                file = open_alone(MPI_MODE_RDONLY | MPI_MODE_APPEND);
                CHECK_EQUAL(position_of(file), size);
            } else {
                MPI_File_sync(file);
            }
            expect(file, round + 1, size);
            if (reopens || round == ROUNDS - 1)
                MPI_File_close(&file);
        }
        MPI_Barrier(MPI_COMM_WORLD);
    }
}

/* Each call is many system calls, and both ranks make them at once. */
static void atomic_calls_stay_whole(void)
{
    enum { PIECES = 40, TURNS = 30 };
    MPI_Datatype spaced;
    MPI_Type_create_resized(MPI_CHAR, 0, 5000, &spaced);
    MPI_Type_commit(&spaced);
    MPI_File file = open_scratch();
    MPI_File_set_view(file, 0, MPI_CHAR, spaced, "native", MPI_INFO_NULL);
    MPI_Type_free(&spaced);
    MPI_File_set_atomicity(file, true);
    for (int turn = 0; turn < TURNS; turn++) {
        put(file, 2 * turn + rank, PIECES);
        (turn % 2 ? MPI_File_read_at : MPI_File_read_at_all)(file, 0, bytes, PIECES, MPI_CHAR,
                                                             MPI_STATUS_IGNORE);
        for (int i = 0; i < PIECES; i++)
            CHECK_EQUAL(bytes[i], bytes[0]);
    }
    MPI_File_close(&file);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
    CHECK_EQUAL(chdir(argv[1 + rank]), 0);
    const char *part = argv[3];
    if (strcmp(part, "synced") == 0 || strcmp(part, "atomic") == 0)
        writes_are_seen(*part == 'a');
    else if (strcmp(part, "reopened") == 0 || strcmp(part, "kept") == 0)
        closed_files_are_seen(*part == 'r');
    else
        atomic_calls_stay_whole();
    return MPI_Finalize();
}
