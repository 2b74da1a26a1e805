/* ranks: 1 2 3 5 8 */
/* fabric: 5 */
/* machines: 3+1+2 a3+b1+c5+a2+d4+e1+b2 */
#include "model.h"

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    run_model(MPI_COMM_WORLD, argc, argv);
    return MPI_Finalize();
}
