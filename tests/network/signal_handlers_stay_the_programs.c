/* machines: 1+1 */
#include <signal.h>

#include "../p2p/pattern.h"

static void handle(int number)
{
    _exit(128 + number);
}

int main(void)
{
    enum { CLASSIC_SIGNALS = 32 };
    struct sigaction before[CLASSIC_SIGNALS], after;
    signal(SIGSEGV, handle);
    for (int number = 1; number < CLASSIC_SIGNALS; number++)
        sigaction(number, NULL, &before[number]);

    start();
    MPI_Barrier(WORLD);
    for (int number = 1; number < CLASSIC_SIGNALS; number++) {
        sigaction(number, NULL, &after);
        if (after.sa_handler != before[number].sa_handler)
            FAIL("the handler of signal %d has changed", number);
    }
    return MPI_Finalize();
}
