/* ranks: 2 */
/* So many go to one peer that every way of copying has its turn, and some messages are copied by all at once.
 */
#include "pattern.h"

enum { MESSAGES = 600, LINE = 64, SHORTEST = 4000, LONGEST = 100000, ROOM = LONGEST + 2 * LINE };

int main(void)
{
    start();
    random_state random = {1};
    unsigned char *out = new_pattern(ROOM, 1), *blank = new_pattern(ROOM, 2), *in = new_pattern(ROOM, 2);
    for (int message = 0; message < MESSAGES; message++) {
        int bytes = random_between(&random, SHORTEST, LONGEST);
        int from = random_between(&random, 0, LINE), to = random_between(&random, 0, LINE);
        memcpy(in, blank, ROOM);
        MPI_Sendrecv(out + from, bytes, MPI_BYTE, next, 0, in + to, bytes, MPI_BYTE, previous, 0, WORLD,
                     MPI_STATUS_IGNORE);
        CHECK(memcmp(in + to, out + from, bytes) == 0);
        CHECK(memcmp(in, blank, to) == 0);
        CHECK(memcmp(in + to + bytes, blank + to + bytes, LINE) == 0);
    }
    free(out);
    free(blank);
    free(in);
    MPI_Finalize();
}
