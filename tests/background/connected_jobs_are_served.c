/* A parent with no other rank stays outside MPI while the job that it has spawned sends to it. */
/* ranks: 1 */
#include "absence.h"

enum { LARGE = 1 << 20 };

int main(int count, char **words)
{
    (void)count;
    MPI_Comm other;
    MPI_Request request;
    start();
    unsigned char *data = new_pattern(LARGE, 1);
    MPI_Comm_get_parent(&other);
    if (other != MPI_COMM_NULL) {
        MPI_Recv(scratch_path, sizeof scratch_path, MPI_CHAR, 0, 0, other, MPI_STATUS_IGNORE);
        MPI_Ssend(data, LARGE, MPI_BYTE, 0, 1, other);
        CHECK_EQUAL(unlink(scratch_path), 0);
    } else {
        MPI_Irecv(data, 1, MPI_BYTE, 0, 2, WORLD, &request);
        MPI_Send(data + 1, 1, MPI_BYTE, 0, 2, WORLD);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        CHECK_EQUAL(helper_thread(), 0); /* nobody could have waited for that */

        memset(data, 0, LARGE);
        CHECK_EQUAL(close(new_scratch_file()), 0);
        MPI_Comm_spawn(words[0], MPI_ARGV_NULL, 1, MPI_INFO_NULL, 0, WORLD, &other, MPI_ERRCODES_IGNORE);
        MPI_Irecv(data, LARGE, MPI_BYTE, 0, 1, other, &request);
        MPI_Send(scratch_path, sizeof scratch_path, MPI_CHAR, 0, 0, other);
        for (time_t begun = time(NULL); access(scratch_path, F_OK) == 0; usleep(1000))
            CHECK(time(NULL) - begun < HOPELESS_SECONDS);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        check_pattern(data, 0, LARGE, 1);
    }
    MPI_Comm_disconnect(&other);
    free(data);
    return MPI_Finalize();
}
