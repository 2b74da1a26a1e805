/* ranks: 1 2 3 5 8 */
#include "model.h"

int main(int argc, char **argv)
{
    return run_model(argc, argv);
}
