/* ranks: 2 */
/* machines: 1+1 */
/* Moving contiguous data never waits for the whole device, nor for a stream that the program has made. */
#include "beside_a_stream.h"

int main(void)
{
    ring_start();
    for (unsigned flags = 0; flags <= CU_STREAM_NON_BLOCKING; flags++) {
        CUstream stream;
        CUDA(cuStreamCreate(&stream, flags));
        move_every_kind_while_holding(stream);
    }
    return MPI_Finalize();
}
