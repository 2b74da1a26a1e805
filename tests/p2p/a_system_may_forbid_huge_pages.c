/* ranks: 2 */
/* fabric: none */
/* The kernel would collapse pages even where the system's setting is `never`. The ranks see that setting
 * here, in mount namespaces of their own, which takes root. */
#include "huge_pages.h"

#include <sched.h>
#include <sys/mount.h>

static bool write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    return file && fputs(text, file) >= 0 && fclose(file) == 0;
}

static bool pretend_never(void)
{
    return unshare(CLONE_NEWNS) == 0 && mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) == 0 &&
           mount("tmpfs", HUGE_PAGE_SETTINGS, "tmpfs", 0, NULL) == 0 &&
           write_file(HUGE_PAGE_SETTINGS "/hpage_pmd_size", "2097152\n") &&
           write_file(HUGE_PAGE_SETTINGS "/enabled", "always madvise [never]\n");
}

int main(void)
{
    if (!setting_says(HUGE_PAGE_SETTINGS "/enabled", "[madvise]") || !pretend_never())
        return TEST_SKIPPED;
    MPI_Init(NULL, NULL);
    char *frame = new_frame(HUGE_PAGE), *memory;
    use_again_and_again(frame, HUGE_PAGE);
    CHECK_EQUAL(facts_of(frame).huge_kib, 0);

    MPI_Alloc_mem(2 * (MPI_Aint)HUGE_PAGE, MPI_INFO_NULL, &memory);
    CHECK(!facts_of(memory + HUGE_PAGE).is_advised);
    MPI_Free_mem(memory);
    return MPI_Finalize();
}
