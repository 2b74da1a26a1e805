/* ranks: 1 */
#include "check.h"

enum { MOST_DIMENSIONS = 40 };

/* The least value of `largest` minus the smallest factor, over every way to go on with factors up to `limit`.
 */
static int best_spread(int product, int factors, int largest, int limit)
{
    if (factors == 0)
        return product == 1 ? largest - limit : INT32_MAX;
    int best = INT32_MAX;
    for (int factor = 1; factor <= limit; factor++) {
        if (product % factor != 0)
            continue;
        int spread = best_spread(product / factor, factors - 1, largest ? largest : factor, factor);
        best = spread < best ? spread : best;
    }
    return best;
}

static int spread_of(int nodes, int dimensions)
{
    int sizes[MOST_DIMENSIONS] = {0};
    MPI_Dims_create(nodes, dimensions, sizes);
    int64_t product = 1;
    for (int i = 0; i < dimensions; i++) {
        product *= sizes[i];
        CHECK(i == 0 || sizes[i] <= sizes[i - 1]);
    }
    CHECK_EQUAL(product, nodes);
    return sizes[0] - sizes[dimensions - 1];
}

int main(void)
{
    MPI_Init(NULL, NULL);
    for (int nodes = 1; nodes <= 1500; nodes++)
        for (int dimensions = 1; dimensions <= 5; dimensions++)
            CHECK_EQUAL(spread_of(nodes, dimensions), best_spread(nodes, dimensions, 0, nodes));
    CHECK_EQUAL(spread_of(INT32_MAX, 3), INT32_MAX - 1);
    CHECK_EQUAL(spread_of(1 << 30, 30), 0);
    CHECK_EQUAL(spread_of(1 << 30, MOST_DIMENSIONS), 1);
    for (int dimensions = 1; dimensions <= MOST_DIMENSIONS; dimensions++)
        spread_of(2095133040, dimensions);

    int sizes[3] = {0};
    MPI_Dims_create(5040, 3, sizes);
    CHECK(sizes[0] == 21 && sizes[1] == 16 && sizes[2] == 15);
    memcpy(sizes, (int[]){0, 3, 0}, sizeof sizes);
    MPI_Dims_create(36, 3, sizes);
    CHECK(sizes[0] == 4 && sizes[1] == 3 && sizes[2] == 3);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    CHECK_ERROR(MPI_Dims_create(7, 2, (int[]){3, 0}), MPI_ERR_DIMS);
    CHECK_ERROR(MPI_Dims_create(8, 2, (int[]){2, 2}), MPI_ERR_DIMS);
    CHECK_ERROR(MPI_Dims_create(8, 2, (int[]){-2, 0}), MPI_ERR_DIMS);
    MPI_Finalize();
}
