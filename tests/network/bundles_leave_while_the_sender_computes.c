/* machines: 1+1 */
/* labels: threads */
/* The sender's clock stands still, so its helper never finds it absent: only the reminder is left. */
#include "../p2p/pattern.h"
#include "counter.h"
#include "slow_clock.h"

#include <pthread.h>
#include <signal.h>
#include <sys/timerfd.h>

enum { BURST = 64, TURNS = 3, LAST = 1 };

static pid_t sender;
static sigset_t receipt;

static atomic_int timer;
static _Atomic int64_t timer_due;

/* It takes the place of the C library's. The kernel's timer would go off while the clock stands before its
 * time. */
int timerfd_settime(int ufd, int flags, const struct itimerspec *utmr, struct itimerspec *otmr)
{
    timer = ufd;
    timer_due = utmr->it_value.tv_sec * SECOND + utmr->it_value.tv_nsec;
    return (int)syscall(SYS_timerfd_settime, ufd, flags, slow_time ? &(struct itimerspec){0} : utmr, otmr);
}

static void skip_to_the_timer(void)
{
    int64_t due = timer_due;
    if (due > slow_time)
        slow_time = due;
    if (due)
        syscall(SYS_timerfd_settime, timer, 0, &(struct itimerspec){.it_value.tv_nsec = 1}, NULL);
}

static void pass_burst(void)
{
    for (int expected = 0, number = 0; expected < BURST; number = ++expected) {
        if (rank == 0)
            MPI_Send(&number, 1, MPI_INT, 1, 0, WORLD);
        else
            MPI_Recv(&number, 1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
        CHECK_EQUAL(number, expected);
    }
    if (rank == 1) {
        kill(sender, SIGUSR1);
    } else {
        skip_to_the_timer();
        CHECK_EQUAL(sigtimedwait(&receipt, NULL, &(struct timespec){.tv_sec = 60}), SIGUSR1);
    }
}

static void pass_bursts(void)
{
    for (int turn = 0; turn < TURNS; turn++) {
        if (rank == 0)
            slow_the_clock(0);
        pass_burst();
    }
    release_the_clock();
}

static void *wait_for_the_last(void *nothing)
{
    MPI_Recv(NULL, 0, MPI_INT, 1, LAST, WORLD, MPI_STATUS_IGNORE);
    return nothing;
}

int main(void)
{
    sigemptyset(&receipt);
    sigaddset(&receipt, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &receipt, NULL);
    start_at_level(MPI_THREAD_MULTIPLE);
    sender = getpid();
    MPI_Bcast(&sender, sizeof sender, MPI_BYTE, 0, WORLD);
    MPI_Barrier(WORLD);
    pass_bursts();

    /* Again, beside a thread that sleeps in a wait. */
    counter sleeps = start_counter("sleeps", MPI_T_PVAR_CLASS_COUNTER);
    if (rank == 0) {
        pthread_t waiter;
        pthread_create(&waiter, NULL, wait_for_the_last, NULL);
        while (read_counter(sleeps) == 0)
            usleep(1000);
        pass_bursts();
        pthread_join(waiter, NULL);
    } else {
        pass_bursts();
        MPI_Send(NULL, 0, MPI_INT, 0, LAST, WORLD);
    }
    MPI_T_finalize();
    return MPI_Finalize();
}
