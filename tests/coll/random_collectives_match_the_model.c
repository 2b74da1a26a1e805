/* ranks: 1 2 3 5 8 */
/* fabric: 5 */
/* machines: 3+1+2 a1+b2+c1+a1+d1+b1 */
#include "model.h"

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    run_model(MPI_COMM_WORLD, argc, argv);
    return MPI_Finalize();
}
