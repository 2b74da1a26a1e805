#include "base/threaded.h"

#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/wait.h"

dn_threading_state dn_threading;

static void fence_all_threads(void)
{
    enum { MICROSECONDS_TO_DRAIN = 20000 }; /* thousands of times as long as a core keeps a store to itself */
    /* The filters of some containers refuse the call. */
    if (syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0, 0) != 0 ||
        syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0) != 0)
        for (int64_t end = dn_now() + MICROSECONDS_TO_DRAIN * INT64_C(1000); dn_now() < end;)
            usleep(MICROSECONDS_TO_DRAIN);
}

void dn_become_threaded(bool has_company)
{
    if (atomic_exchange(&dn_threading.is_threaded, true) || !has_company)
        return;
    /* After this, the other thread either is seen to be in a solo, or sees that it cannot begin one. */
    fence_all_threads();
    for (unsigned tries = 0; dn_threading.is_in_solo;)
        dn_back_off(&tries);
}
