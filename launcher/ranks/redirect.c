/* ranks/redirect.c: adds the audit module to the environment of a program that needs it. */
#include "ranks/redirect.h"

#include "audit/redirection.h"

#include <fcntl.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define STANDARD_ABI "libmpi_abi.so.1"

enum { MOST_SEGMENTS = 64, MOST_ENTRIES = 256, LONGEST_TEXT = 4096 };

/* The part of an executable file that tells the loader what to load. */
typedef struct {
    int file;
    ElfW(Phdr) segments[MOST_SEGMENTS];
    ElfW(Dyn) entries[MOST_ENTRIES + 1];
    off_t texts;
} executable;

static bool read_entries(executable *self)
{
    ElfW(Ehdr) header;

    if (pread(self->file, &header, sizeof header, 0) != sizeof header ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_phentsize != sizeof *self->segments ||
        header.e_phnum > MOST_SEGMENTS ||
        pread(self->file, self->segments, header.e_phnum * sizeof *self->segments, (off_t)header.e_phoff) < 0)
        return false;
    for (const ElfW(Phdr) *segment = self->segments; segment < self->segments + header.e_phnum; segment++)
        if (segment->p_type == PT_DYNAMIC)
            return pread(self->file, self->entries, MOST_ENTRIES * sizeof *self->entries,
                         (off_t)segment->p_offset) > 0;
    return false;
}

static void find_texts(executable *self)
{
    for (const ElfW(Dyn) *entry = self->entries; entry->d_tag != DT_NULL; entry++)
        for (const ElfW(Phdr) *segment = self->segments; segment < self->segments + MOST_SEGMENTS; segment++)
            if (entry->d_tag == DT_STRTAB && segment->p_type == PT_LOAD &&
                entry->d_un.d_ptr - segment->p_vaddr < segment->p_filesz)
                self->texts = (off_t)(entry->d_un.d_ptr - segment->p_vaddr + segment->p_offset);
}

/* Whether some entry with this tag is `wanted`, or is a list that starts with it. */
static bool has_entry(const executable *self, long tag, const char *wanted)
{
    for (const ElfW(Dyn) *entry = self->entries; entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag != tag)
            continue;
        char text[LONGEST_TEXT] = "";
        if (pread(self->file, text, sizeof text - 1, self->texts + (off_t)entry->d_un.d_val) > 0 &&
            strcmp(strsep(&(char *){text}, ":"), wanted) == 0)
            return true;
    }
    return false;
}

static bool holds_standard_abi(const char *path)
{
    char *copy = format("%s", path);
    bool found = false;

    for (char *rest = copy, *folder; !found && (folder = strsep(&rest, ":;"));) {
        char *library = format("%s/" STANDARD_ABI, *folder ? folder : ".");
        found = access(library, F_OK) == 0;
        free(library);
    }
    free(copy);
    return found;
}

static const char *value_of(const command *self, const char *start)
{
    const char *setting = *entry_for(self, start);

    return setting ? setting + strlen(start) : "";
}

/* A program that mpicc linked finds this installation by itself, and is spared the time to load the module.
 */
static bool is_native(const command *self, const char *libraries)
{
    executable program = {.file = open(self->file, O_RDONLY | O_CLOEXEC)};
    const char *path = value_of(self, "LD_LIBRARY_PATH=");
    bool native = read_entries(&program);

    find_texts(&program);
    native =
        native && has_entry(&program, DT_NEEDED, STANDARD_ABI) && has_entry(&program, DT_RUNPATH, libraries);
    close(program.file);
    return native && !(*path && holds_standard_abi(path));
}

/* Puts `item` first in the list that a variable holds, unless it is there already. Gives what is to be freed.
 */
static char *put_first(command *self, const char *start, const char *item, const char *separator)
{
    const char *list = value_of(self, start);

    if (strstr(list, item))
        return NULL;
    return *entry_for(self, start) = format("%s%s%s%s", start, item, *list ? separator : "", list);
}

static bool runs_valgrind(const command *self)
{
    for (char **word = self->words; *word; word++)
        if (strcmp(basename(*word), "valgrind") == 0)
            return true;
    return false;
}

void redirect_command(command *self)
{
    const char *setting = *entry_for(self, REDIRECT_VARIABLE "=");
    if (setting && strcmp(setting, REDIRECT_OFF) == 0)
        return;
    char *prefix = installation_prefix();
    if (!prefix)
        return;
    char *libraries = format("%s/lib", prefix), *module = format("%s/" REDIRECT_MODULE, libraries);
    char *option = format("--suppressions=%s/" REDIRECT_FOLDER "valgrind.supp", libraries);
    char *package = format("%s/" REDIRECT_FOLDER "python", libraries);

    if (!is_native(self, libraries) && access(module, R_OK) == 0) {
        self->redirection[0] = put_first(self, "LD_AUDIT=", module, ":");
        if (runs_valgrind(self) && !strchr(option, ' '))
            self->redirection[1] = put_first(self, "VALGRIND_OPTS=", option, " ");
        self->redirection[2] = put_first(self, "PYTHONPATH=", package, ":");
    }
    free(package);
    free(option);
    free(module);
    free(libraries);
    free(prefix);
}
