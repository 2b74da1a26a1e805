/* ranks: 2 3 5 8 11 */
#include "model.h"

int main(int argc, char **argv)
{
    setenv("DUNLIN_SHARED_COLLECTIVES", "0", true);
    return run_model(argc, argv);
}
