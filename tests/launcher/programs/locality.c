/* Prints the socket, NUMA domain and L3 cache of each rank on this node, as this rank finds them. */
#include "check.h"

#include "boot/boot.h"

#include <dlfcn.h>

#define ENGINE(name) (*(__typeof__(name) *)dlsym(engine, #name))

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    void *engine = dlopen("libdunlin.so", RTLD_NOW | RTLD_NOLOAD);
    CHECK(engine);
    for (int local_rank = 0; local_rank < ENGINE(dn_boot).local_size; local_rank++) {
        dn_locality locality = ENGINE(dn_boot_locality)(local_rank);
        printf("%d/%d/%d ", locality.socket, locality.numa, locality.l3);
    }
    puts(ENGINE(dn_boot).is_oversubscribed ? "oversubscribed" : "roomy");
    return MPI_Finalize();
}
