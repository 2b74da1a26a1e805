/* ranks: 2 */
/* With DUNLIN_GPU_WAIT_FOR_DEFAULT_STREAM=0, data moves while even the legacy default stream is held up. */
#include "beside_a_stream.h"

int main(void)
{
    setenv("DUNLIN_GPU_WAIT_FOR_DEFAULT_STREAM", "0", true);
    ring_start();
    move_every_kind_while_holding(CU_STREAM_LEGACY);
    return MPI_Finalize();
}
