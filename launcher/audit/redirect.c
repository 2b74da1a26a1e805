/* redirect.c: the module that LD_AUDIT names. The loader asks it about every library that a process wants,
 * before it looks at any RPATH, and it answers with Dunlin's library where Dunlin has one of that name. See
 * rtld-audit(7).
 *
 * The loader holds its lock during these calls, and copies the answer before it asks again. */
#include "redirection.h"
#include "system.h"

#include <link.h>

static char home[PATH_ROOM]; /* the folder of this module, with a closing slash; empty when turned off */
static char answer[PATH_ROOM];

/* The module finds its own place in LD_AUDIT, so the installation can be moved. */
__attribute__((constructor)) static void find_home(int count, char **arguments, char **environment)
{
    const char *setting = *find_variable(environment, REDIRECT_VARIABLE "=");
    const char *list = *find_variable(environment, "LD_AUDIT=");
    const char *name = list ? find_text(list, "/" REDIRECT_MODULE) : NULL;

    (void)count, (void)arguments;
    if (!name || (setting && is_same(setting, REDIRECT_OFF)))
        return;
    const char *start = name;
    while (start > after(list, "LD_AUDIT=") && start[-1] != ':')
        start--;
    append(home, home, start);
    if (name - start < PATH_ROOM)
        append(home, home + (name - start), "/" REDIRECT_FOLDER);
}

/* Looks for a library in one of Dunlin's folders. libmpi.so.12 also answers for libmpi.so.12.2.2. */
static bool look_in(const char *folder, const char *name)
{
    char *start = append(answer, append(answer, answer, home), folder);

    append(answer, start, name);
    char *version = (char *)find_text(start, ".so.");
    if (version) {
        for (version += sizeof ".so." - 1; *version && *version != '.';)
            version++;
        *version = '\0';
    }
    return exists(answer);
}

static bool look_up(const char *name)
{
    if (after(name, "libmpi_abi.so"))
        return look_in("../", name);
    return look_in("mpich/", name) || look_in("openmpi/", name);
}

/* Every MPI has a libmpi.so. Where a path names one, the library that it links to tells which ABI is meant.
 */
static const char *versioned_name(const char *wanted)
{
    enum { MOST_LINKS = 8 };
    static char path[PATH_ROOM], target[PATH_ROOM];

    if (file_name(wanted) == wanted || !is_same(file_name(wanted), "libmpi.so"))
        return file_name(wanted);
    append(path, path, wanted);
    for (int links = 0; links < MOST_LINKS && read_link(path, target, PATH_ROOM); links++)
        append(path, target[0] == '/' ? path : (char *)file_name(path), target);
    return file_name(path);
}

unsigned la_version(unsigned version)
{
    return home[0] ? version : 0;
}

char *la_objsearch(const char *name, uintptr_t *cookie, unsigned flag)
{
    (void)cookie;
    if (!find_text(file_name(name), "mpi"))
        return (char *)name;
    if (flag == LA_SER_ORIG && look_up(versioned_name(name)))
        return answer;
    /* The last place where the loader looks. */
    if (flag == LA_SER_DEFAULT && !exists(name) && look_in("fallback/", file_name(name)))
        return answer;
    return (char *)name;
}
