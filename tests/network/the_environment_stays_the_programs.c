/* machines: 1+1 */
/* libfabric is told some things by variables, which neither the program nor its children should see. */
#include "../p2p/pattern.h"

static char *copy_of_fabric_variables(void)
{
    static const char *const names[] = {"FI_PROVIDER", "FI_UNIVERSE_SIZE", "FI_MR_CACHE_MONITOR",
                                        "FI_OFI_RXM_MSG_RX_SIZE", "FI_NET_IFACE"};
    char text[1024] = "";
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        const char *value = getenv(names[i]);
        snprintf(text + strlen(text), sizeof text - strlen(text), "%s=%s ", names[i],
                 value ? value : "(unset)");
    }
    return strdup(text);
}

int main(void)
{
    char *before = copy_of_fabric_variables();
    start();
    char *after = copy_of_fabric_variables();
    if (strcmp(before, after) != 0)
        FAIL("the variables were %s, and now are %s", before, after);
    free(before);
    free(after);
    return MPI_Finalize();
}
