/* ranks: 2 */
/* fabric: none */
/* profile: none */
/* When ranks outnumber cores, a lock with a few puts and gets on a created window needs nothing of its
 * target. Longer bursts go as commands, and the two ways keep one order. */
#include "single_copy.h"
#include "windows.h"

#include "base/wait.h"

#include <signal.h>

enum { BYTES = 100 * 1000 };

static void await_stop(pid_t process)
{
    char path[64], state = 0;
    snprintf(path, sizeof path, "/proc/%d/stat", process);
    while (state != 'T') {
        FILE *file = fopen(path, "r");
        CHECK_EQUAL(fscanf(file, "%*d %*s %c", &state), 1);
        fclose(file);
    }
}

static void access_while_stopped(window *w)
{
    static char got[BYTES];
    int target = getpid();
    MPI_Bcast(&target, 1, MPI_INT, 1, MPI_COMM_WORLD);
    if (w->rank == 1) {
        raise(SIGSTOP);
    } else {
        await_stop(target);
        for (int bytes = 1; bytes <= BYTES; bytes *= 10) {
            MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, w->win);
            MPI_Put(noise_for(bytes), bytes, MPI_BYTE, 1, BYTES - bytes, bytes, MPI_BYTE, w->win);
            MPI_Win_unlock(1, w->win);
            MPI_Win_lock_all(0, w->win);
            MPI_Get(got, bytes, MPI_BYTE, 1, BYTES - bytes, bytes, MPI_BYTE, w->win);
            MPI_Win_unlock_all(w->win);
            check_filled(got, (size_t)bytes, bytes);
        }
        kill(target, SIGCONT);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    if (w->rank == 1)
        check_filled(w->memory, BYTES, BYTES);
    MPI_Barrier(MPI_COMM_WORLD);
}

static void the_last_store_wins(window *w)
{
    enum { BURSTS = 500, LONGEST = 7 };
    random_state random = {1};
    MPI_Win_lock_all(0, w->win);
    for (int burst = 0; burst < BURSTS; burst++) {
        int values[LONGEST], length = 1 + (int)(random_next(&random) % LONGEST), got;
        for (int i = 0; i < length; i++) {
            values[i] = LONGEST * burst + i;
            if (random_next(&random) % 4)
                MPI_Put(&values[i], 1, MPI_INT, w->next, 0, 1, MPI_INT, w->win);
            else
                MPI_Accumulate(&values[i], 1, MPI_INT, w->next, 0, 1, MPI_INT, MPI_REPLACE, w->win);
        }
        (burst % 3 ? MPI_Win_flush : MPI_Win_flush_local)(w->next, w->win);
        MPI_Get(&got, 1, MPI_INT, w->next, 0, 1, MPI_INT, w->win);
        MPI_Win_flush(w->next, w->win);
        CHECK_EQUAL(got, values[length - 1]);
    }
    MPI_Win_unlock_all(w->win);
    MPI_Barrier(MPI_COMM_WORLD);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    skip_unless_ranks_reach_each_other();
    dn_oversubscribed = true; /* however many cores this machine has */
    window w = window_open(MPI_WIN_FLAVOR_CREATE, BYTES);
    access_while_stopped(&w);
    the_last_store_wins(&w);
    window_close(&w);
    MPI_Finalize();
}
