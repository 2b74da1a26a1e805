/* Closes the standard descriptors before each call that makes Dunlin open one, and checks afterwards that
 * they are still of no use. It cannot print, so its exit status is the line of the check that failed.
 * With an argument it closes them only once, at the start. */
#include <errno.h>
#include <mpi.h>
#include <stdbool.h>
#include <unistd.h>

static bool keeps_closing = true;

static void close_all(void)
{
    for (int number = STDIN_FILENO; keeps_closing && number <= STDERR_FILENO; number++)
        close(number);
}

static void check_closed(int line)
{
    int closed = read(STDIN_FILENO, &(char){0}, 0) < 0 && errno == EBADF;
    for (int number = STDOUT_FILENO; number <= STDERR_FILENO; number++)
        closed += write(number, "", 0) < 0 && errno == EBADF;
    if (closed != 3)
        _exit(line);
}

#define WHILE_CLOSED(call) (close_all(), call, check_closed(__LINE__))

int main(int argc, char **argv)
{
    char port[MPI_MAX_PORT_NAME];
    MPI_Comm other;
    MPI_File file;
    MPI_Win window;
    void *memory;

    WHILE_CLOSED(MPI_Init(&argc, &argv));
    keeps_closing = argc == 1;
    MPI_Barrier(MPI_COMM_WORLD);
    check_closed(__LINE__);
    MPI_Comm_get_parent(&other);
    if (other == MPI_COMM_NULL) {
        WHILE_CLOSED(
            MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file));
        WHILE_CLOSED(MPI_Win_allocate(1 << 20, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &window));
        WHILE_CLOSED(MPI_Open_port(MPI_INFO_NULL, port));
        WHILE_CLOSED(MPI_Publish_name(port, MPI_INFO_NULL, port));
        WHILE_CLOSED(MPI_Comm_spawn(argv[0], MPI_ARGV_NULL, 1, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &other,
                                    MPI_ERRCODES_IGNORE));
        MPI_Unpublish_name(port, MPI_INFO_NULL, port);
        MPI_Win_free(&window);
        MPI_File_close(&file);
    }
    MPI_Comm_disconnect(&other);
    return MPI_Finalize();
}
