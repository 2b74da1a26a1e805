/* ranks: 2 */
/* Windows and files have error handlers of their own kind, and windows have attributes. */
#include "check.h"

static int window_errors, file_errors, deletions;

static void on_window(MPI_Win *window, int *code, ...)
{
    CHECK(*window != MPI_WIN_NULL && *code == MPI_ERR_OTHER);
    window_errors++;
}

static void on_file(MPI_File *file, int *code, ...)
{
    CHECK(*file == MPI_FILE_NULL && *code != MPI_SUCCESS);
    file_errors++;
}

static int count_deletion(MPI_Win window, int keyval, void *value, void *state)
{
    CHECK(window != MPI_WIN_NULL && keyval != MPI_KEYVAL_INVALID && value == state);
    deletions++;
    return MPI_SUCCESS;
}

static void windows(void)
{
    MPI_Win window;
    void *base, *value;
    MPI_Win_allocate(8, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &window);
    MPI_Errhandler handler, current;
    MPI_Win_get_errhandler(window, &current);
    CHECK(current == MPI_ERRORS_ARE_FATAL);
    MPI_Win_create_errhandler(on_window, &handler);
    CHECK_ERROR(MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler), MPI_ERR_ARG);
    MPI_Win_set_errhandler(window, handler);
    MPI_Errhandler_free(&handler);
    CHECK_EQUAL(MPI_Win_call_errhandler(window, MPI_ERR_OTHER), MPI_SUCCESS);
    CHECK_EQUAL(window_errors, 1);

    int keyval, found;
    MPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, count_deletion, &keyval, base);
    MPI_Win_set_attr(window, keyval, base);
    MPI_Win_get_attr(window, keyval, &value, &found);
    CHECK(found && value == base);
    MPI_Win_delete_attr(window, keyval);
    CHECK_EQUAL(deletions, 1);
    MPI_Win_set_attr(window, keyval, base);
    MPI_Win_free_keyval(&keyval);
    MPI_Win_free(&window);
    CHECK_EQUAL(deletions, 2);
}

static void files(void)
{
    MPI_Errhandler handler;
    MPI_File_get_errhandler(MPI_FILE_NULL, &handler);
    CHECK(handler == MPI_ERRORS_RETURN);
    MPI_File_create_errhandler(on_file, &handler);
    MPI_File_set_errhandler(MPI_FILE_NULL, handler);
    MPI_Errhandler_free(&handler);
    CHECK_EQUAL(MPI_File_call_errhandler(MPI_FILE_NULL, MPI_ERR_IO), MPI_SUCCESS);
    MPI_File file;
    CHECK_ERROR(MPI_File_open(MPI_COMM_SELF, "no/such/file", MPI_MODE_RDONLY, MPI_INFO_NULL, &file),
                MPI_ERR_NO_SUCH_FILE);
    CHECK_EQUAL(file_errors, 2);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    windows();
    files();
    MPI_Finalize();
}
