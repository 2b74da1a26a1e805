/* thread_storage.c: undoes a side effect of LD_AUDIT.
 *
 * Without an audit module, the loader sizes the threads' static storage after it has seen the program's
 * libraries. With one it does so before, and they must fit a reserve of under 2 KiB. ThreadSanitizer,
 * LeakSanitizer and jemalloc do not. When a process needs more, it is started again with a larger reserve,
 * before any of its code has run. */
#include "system.h"

#include <link.h>

#define TUNABLES "GLIBC_TUNABLES="
#define RESERVE "glibc.rtld.optional_static_tls="

/* The loader's default for RESERVE, and what it keeps besides for such libraries. */
enum { DEFAULT_RESERVE = 512, FIXED_RESERVE = 1152, MOST_SEGMENTS = 32 };

static struct {
    char **arguments, **environment;
    unsigned long needed;
    bool started;
} process;

__attribute__((constructor)) static void remember(int count, char **arguments, char **environment)
{
    (void)count;
    process.arguments = arguments;
    process.environment = environment;
}

static bool uses_static_storage(const struct link_map *map)
{
    for (const ElfW(Dyn) *entry = map->l_ld; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_FLAGS)
            return entry->d_un.d_val & DF_STATIC_TLS;
    return false;
}

static unsigned long storage_of(const char *path)
{
    static struct {
        ElfW(Ehdr) header;
        ElfW(Phdr) segments[MOST_SEGMENTS];
    } start;
    long file = call_system(SYS_openat, AT_FDCWD, (long)path, O_RDONLY, 0);
    long length = call_system(SYS_read, file, (long)&start, sizeof start, 0);

    call_system(SYS_close, file, 0, 0, 0);
    if (length != sizeof start || start.header.e_phoff != sizeof start.header)
        return 0;
    for (int i = 0; i < start.header.e_phnum && i < MOST_SEGMENTS; i++)
        if (start.segments[i].p_type == PT_TLS)
            return start.segments[i].p_memsz + start.segments[i].p_align;
    return 0;
}

/* The last setting counts. */
static unsigned long present_reserve(const char *tunables)
{
    unsigned long bytes = DEFAULT_RESERVE;

    while (tunables && (tunables = find_text(tunables, RESERVE))) {
        bytes = 0;
        for (tunables += sizeof RESERVE - 1; *tunables >= '0' && *tunables <= '9'; tunables++)
            bytes = 10 * bytes + (unsigned)(*tunables - '0');
    }
    return bytes;
}

static void start_again(const char *tunables, unsigned long reserve)
{
    static char program[PATH_ROOM], setting[PATH_ROOM], digits[24];

    /* A loader that was run by hand has taken its own arguments away. */
    if (!read_link("/proc/self/exe", program, PATH_ROOM) || after(file_name(program), "ld-"))
        return;
    char *number = digits + sizeof digits - 1;
    for (; reserve > 0; reserve /= 10)
        *--number = (char)('0' + reserve % 10);
    char *end = append(setting, setting, tunables ? tunables : TUNABLES);
    append(setting, append(setting, end, tunables ? ":" RESERVE : RESERVE), number);
    if (present_reserve(setting) < process.needed) /* it has been cut short */
        return;

    int count = 0;
    while (process.environment[count])
        count++;
    char *environment[count + 2], **next = environment;
    for (int i = 0; i < count; i++)
        if (!after(process.environment[i], TUNABLES))
            *next++ = process.environment[i];
    next[0] = setting;
    next[1] = NULL;
    call_system(SYS_execve, (long)program, (long)process.arguments, (long)environment, 0);
}

unsigned la_objopen(struct link_map *map, Lmid_t lmid, uintptr_t *cookie)
{
    (void)lmid, (void)cookie;
    if (process.started || !uses_static_storage(map) || after(file_name(map->l_name), "libc.so"))
        return 0;
    process.needed += storage_of(map->l_name);

    /* DEFAULT_RESERVE stays free for libraries that are opened later. */
    const char *tunables = *find_variable(process.environment, TUNABLES);
    if (process.needed + DEFAULT_RESERVE > present_reserve(tunables) + FIXED_RESERVE)
        start_again(tunables, process.needed + DEFAULT_RESERVE);
    return 0;
}

/* The first time that the list of libraries is consistent, the program's own are all there. */
void la_activity(uintptr_t *cookie, unsigned flag)
{
    (void)cookie;
    process.started |= flag == LA_ACT_CONSISTENT;
}
