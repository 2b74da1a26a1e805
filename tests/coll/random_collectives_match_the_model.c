/* ranks: 1 2 3 5 8 */
#include "model.h"

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    run_model(MPI_COMM_WORLD, argc, argv);
    return MPI_Finalize();
}
