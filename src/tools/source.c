/* tools/source.c: from the stack to a site, and from a site to a line, by way of addr2line. */
#include "tools/source.h"

#include <ctype.h>
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <inttypes.h>
#include <link.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/descriptors.h"
#include "base/memory.h"

enum { DEEPEST_CALL = 48, SITES_IN_A_RUN = 256 };

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* Dunlin's libraries are named after it or after MPI, and lie in the engine's folder or below it. */
static bool is_ours(const char *library, const char *engine)
{
    if (!starts_with(basename(library), "libdunlin") && !starts_with(basename(library), "libmpi"))
        return false;
    char *path = realpath(library, NULL);
    bool beside = path && strncmp(path, engine, (size_t)(basename(engine) - engine)) == 0;
    free(path);
    return beside;
}

/* Gives the path of the file that holds this code, which the caller frees; or NULL. */
static char *find_engine(Dl_info *own)
{
    return dladdr("", own) ? realpath(own->dli_fname, NULL) : NULL;
}

bool dn_address_is_ours(const void *address)
{
    Dl_info own, other;
    char *engine = find_engine(&own);
    bool ours = engine && dladdr(address, &other) && is_ours(other.dli_fname, engine);
    free(engine);
    return ours;
}

/* A C function goes by several symbols. This passes over Fortran's, which are all in one case. */
static const char *function_named(const char *symbol)
{
    static const char *const prefixes[] = {"MPI_", "PMPI_", "dn_standard_checked_", "dn_standard_"};
    for (size_t i = 0; symbol && i < dn_length_of(prefixes); i++) {
        size_t length = strlen(prefixes[i]);
        if (starts_with(symbol, prefixes[i]) && symbol[length] && islower((unsigned char)symbol[length + 1]))
            return symbol + length;
    }
    return NULL;
}

dn_call dn_call_find(void)
{
    void *frames[DEEPEST_CALL];
    int count = backtrace(frames, DEEPEST_CALL);
    dn_call call = {.function = ""};
    Dl_info own, frame;
    char *engine = find_engine(&own);

    bool entered = false; /* a sanitizer's frame may come before the engine's */
    for (int i = 0; engine && i < count && !call.address; i++) {
        bool known = dladdr((char *)frames[i] - 1, &frame);
        if (known && frame.dli_fbase == own.dli_fbase)
            entered = true;
        else if (entered && !(known && is_ours(frame.dli_fname, engine)))
            call.address = frames[i];
        else if (known && function_named(frame.dli_sname))
            call.function = function_named(frame.dli_sname);
    }
    free(engine);
    return call;
}

dn_site dn_site_of(const void *return_address)
{
    if (!return_address)
        return (dn_site){0};
    const char *instruction = (const char *)return_address - 1;
    dn_site site = {.address = (uintptr_t)instruction};
    struct link_map *map;
    if (!dladdr1(instruction, &(Dl_info){0}, (void **)&map, RTLD_DL_LINKMAP))
        return site;
    site.address -= map->l_addr;
    char *path = realpath(*map->l_name ? map->l_name : "/proc/self/exe", NULL);
    snprintf(site.file, sizeof site.file, "%s", path ? path : map->l_name);
    free(path);
    return site;
}

static void locate_by_address(const dn_site *site, dn_location *location)
{
    if (site->address)
        snprintf(location->text, sizeof location->text, "%.200s%s%#" PRIx64, basename(site->file),
                 *site->file ? "+" : "", site->address);
    else
        snprintf(location->text, sizeof location->text, "%.255s",
                 *site->file ? site->file : "an unknown place");
}

/* Gives what the command prints, or NULL. */
static FILE *start_command(char *const words[], pid_t *child)
{
    int ends[2];
    dn_descriptors_reserve_standard();
    if (pipe2(ends, O_CLOEXEC) != 0)
        return NULL;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    /* With no environment, it neither loads what the user preloads nor asks a server for symbols. */
    int failure = posix_spawnp(child, words[0], &actions, NULL, words, (char *[]){NULL});
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    FILE *output = failure ? NULL : fdopen(ends[0], "r");
    if (!output)
        close(ends[0]);
    return output;
}

static void end_command(FILE *output, pid_t child)
{
    fclose(output);
    TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
}

typedef struct {
    uint64_t address;
    dn_location *location;
    char guess[121]; /* a function that addr2line has named without a line */
} query;

/* Sites of one file. */
typedef struct {
    const char *file;
    int count;
    query queries[SITES_IN_A_RUN];
} run;

/* addr2line answers with a function and a "file:line (remark)", and has "?" for what it does not know. */
static void improve(query *site, char *function, char *line)
{
    function[strcspn(function, "(\n")] = '\0';
    char *colon = strrchr(line, ':');
    long number = colon ? strtol(colon + 1, NULL, 10) : 0;
    if (number > 0) {
        *colon = '\0';
        snprintf(site->location->text, sizeof site->location->text, "%.100s:%ld%s%.120s", basename(line),
                 number, *function ? " in " : "", function);
    } else if (*function != '?') {
        snprintf(site->guess, sizeof site->guess, "%s", function);
    }
}

static void look_up(run *sites)
{
    enum { FIXED_WORDS = 3 };
    char addresses[SITES_IN_A_RUN][sizeof "0x0123456789abcdef"];
    char *words[FIXED_WORDS + SITES_IN_A_RUN + 1] = {"addr2line", "-Cfe", (char *)sites->file};
    for (int i = 0; i < sites->count; i++)
        sprintf(words[FIXED_WORDS + i] = addresses[i], "%#" PRIx64, sites->queries[i].address);
    pid_t child;
    FILE *output = start_command(words, &child);
    if (!output)
        return;
    char *function = NULL, *line = NULL;
    size_t function_room = 0, line_room = 0;
    for (int i = 0; i < sites->count && getline(&function, &function_room, output) > 0 &&
                    getline(&line, &line_room, output) > 0;
         i++)
        improve(&sites->queries[i], function, line);
    free(function);
    free(line);
    end_command(output, child);
}

static void accept_guesses_within(run *sites, uint64_t start, uint64_t size)
{
    for (query *site = sites->queries; site < sites->queries + sites->count; site++) {
        if (!*site->guess || site->address - start >= size)
            continue;
        dn_location plain = *site->location;
        snprintf(site->location->text, sizeof plain.text, "%s (%.120s)", site->guess, plain.text);
        *site->guess = '\0';
    }
}

/* Without a line, addr2line names the last symbol before an address, even one that ends far before it.
 * readelf lists each symbol as "number: start size ...". */
static void verify_guesses(run *sites)
{
    bool has_guesses = false;
    for (int i = 0; i < sites->count; i++)
        has_guesses |= *sites->queries[i].guess != '\0';
    pid_t child;
    FILE *output =
        has_guesses ? start_command((char *[]){"readelf", "-sW", (char *)sites->file, NULL}, &child) : NULL;
    if (!output)
        return;
    char *line = NULL;
    for (size_t room = 0; getline(&line, &room, output) > 0;) {
        char *rest = strchr(line, ':');
        if (rest && strstr(rest, " FUNC ")) {
            uint64_t start = strtoull(rest + 1, &rest, 16);
            accept_guesses_within(sites, start, strtoull(rest, NULL, 0));
        }
    }
    free(line);
    end_command(output, child);
}

void dn_sites_locate(size_t count, const dn_site sites[], dn_location locations[])
{
    for (size_t i = 0; i < count; i++)
        locate_by_address(&sites[i], &locations[i]);

    bool *done = dn_new(bool, count);
    for (size_t first = 0; first < count; first++) {
        if (done[first] || !*sites[first].file || !sites[first].address)
            continue;
        run *same = dn_new(run, 1);
        same->file = sites[first].file;
        for (size_t i = first; i < count && same->count < SITES_IN_A_RUN; i++) {
            if (strcmp(sites[i].file, same->file) != 0)
                continue;
            same->queries[same->count++] = (query){.address = sites[i].address, .location = &locations[i]};
            done[i] = true;
        }
        look_up(same);
        verify_guesses(same);
        free(same);
    }
    free(done);
}
