/* ranks: 3 */
/* MPI neither loads nor initialises the driver, and notices when the program does. One rank never does, and
 * still talks with those whose buffers are on the device. */
#include "ring.h"

#include <dlfcn.h>

static void check_driver_is_not_initialized(void)
{
    CHECK_EQUAL(driver.cuCtxGetCurrent(&(CUcontext){0}), CUDA_ERROR_NOT_INITIALIZED);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    ring_join();
    MPI_Session session;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Session_finalize(&session);
    ring_exercise(NULL, HOST_MEMORY, 1, MPI_COMM_WORLD);
    CHECK(!dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD));
    gpu_load();
    check_driver_is_not_initialized();

    bool has_device = rank != 1;
    CUcontext context = has_device ? gpu_start() : NULL;
    for (memory_kind kind = 0; kind < MEMORY_KINDS; kind++)
        ring_exercise(context, has_device ? kind : HOST_MEMORY, 2 + kind, MPI_COMM_WORLD);

    MPI_Finalize();
    if (!has_device)
        check_driver_is_not_initialized();
}
