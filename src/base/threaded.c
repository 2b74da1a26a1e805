#include "base/threaded.h"

#include <linux/membarrier.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/wait.h"

dn_threading_state dn_threading;
_Thread_local bool dn_is_helper;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER; /* held for the whole of a change */
static bool is_change_slow;

static bool membarrier(int command)
{
    return syscall(SYS_membarrier, command, 0, 0) == 0;
}

void dn_threading_prepare(void)
{
    membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED);
}

static void fence_all_threads(void)
{
    enum { MICROSECONDS_TO_DRAIN = 20000 }; /* thousands of times as long as a core keeps a store to itself */
    /* The filters of some containers refuse the call. */
    is_change_slow = !membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED);
    if (is_change_slow)
        for (int64_t end = dn_now() + MICROSECONDS_TO_DRAIN * INT64_C(1000); dn_now() < end;)
            usleep(MICROSECONDS_TO_DRAIN);
}

static void make_locks_real(bool has_company)
{
    if (atomic_exchange(&dn_threading.is_threaded, true) || !has_company)
        return;
    /* After this, the other thread either is seen to be in a solo, or sees that it cannot begin one. */
    fence_all_threads();
    for (unsigned tries = 0; dn_threading.is_in_solo;)
        dn_back_off(&tries);
}

void dn_become_threaded(bool has_company)
{
    if (has_company)
        dn_threading_prepare();
    pthread_mutex_lock(&mutex);
    dn_threading.program_has_threads = true;
    make_locks_real(has_company);
    pthread_mutex_unlock(&mutex);
}

void dn_helper_enter(void)
{
    pthread_mutex_lock(&mutex);
    make_locks_real(true);
    pthread_mutex_unlock(&mutex);
}

void dn_helper_leave(void)
{
    pthread_mutex_lock(&mutex);
    dn_threading.is_threaded = dn_program_has_threads() || is_change_slow;
    pthread_mutex_unlock(&mutex);
}
