/* A job that ends as soon as it has begun. With the argument "_exit", no exit handler runs. */
#include "../../p2p/pattern.h"

int main(int count, char **arguments)
{
    start();
    int sum = 0;
    MPI_Allreduce(&(int){1}, &sum, 1, MPI_INT, MPI_SUM, WORLD);
    CHECK_EQUAL(sum, size);
    MPI_Finalize();
    if (count > 1 && strcmp(arguments[1], "_exit") == 0)
        _exit(0);
    return 0;
}
