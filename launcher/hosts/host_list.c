/* hosts/host_list.c: reads lists of hosts from options and hostfiles. */
#include "hosts/host_list.h"

#include "support/allocate.h"
#include "support/lines.h"
#include "support/text.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

void host_list_append(host_list *self, struct host_entry entry)
{
    self->entries = grow(self->entries, self->count, sizeof *self->entries);
    self->entries[self->count++] = entry;
}

/* `slots` is 0 if none were given. */
static bool add_entry(host_list *self, const char *name, int slots, start_failure *failure)
{
    struct host_entry entry = {.slots = dn_max(slots, 1), .is_bare = slots == 0};

    if (self->count == MAX_RANKS)
        return refuse(failure, STATUS_USAGE, "a job can have at most %d hosts", MAX_HOSTS);
    if (!host_find(name, &entry.host, failure))
        return false;
    if (self->is_allocation)
        replace(&entry.host->listed_name, name);
    host_list_append(self, entry);
    return true;
}

/* Slurm's notation: "rack[1-2]node[01-04,09]". The recursion is as deep as a name has brackets. */
static bool add_names(host_list *self, const char *pattern, int slots, start_failure *failure)
{
    enum { MOST_BRACKETS = 8 };
    static int depth;
    const char *opening = strchr(pattern, '['), *closing = opening ? strchr(opening, ']') : NULL;

    if (!closing || depth == MOST_BRACKETS)
        return add_entry(self, pattern, slots, failure);
    for (char *rest = (char *)opening; rest < closing;) {
        const char *digits = rest + 1;
        int width = strspn(digits, "0123456789");
        long first = strtol(digits, &rest, 10), last = *rest == '-' ? strtol(rest + 1, &rest, 10) : first;
        if (width == 0 || last < first || last > INT_MAX || (*rest != ',' && rest != closing))
            return refuse(failure, STATUS_USAGE, "\"%s\" is no range of hosts, such as node[01-16]", pattern);
        for (long number = first; number <= last; number++) {
            char *name = format("%.*s%0*ld%s", (int)(opening - pattern), pattern, width, number, closing + 1);
            depth++;
            bool added = add_names(self, name, slots, failure);
            depth--;
            free(name);
            if (!added)
                return false;
        }
    }
    return true;
}

/* Without a text, the slots stay as they are. */
static bool read_slots(const char *text, int *slots, start_failure *failure)
{
    return !text || read_number(text, 1, MAX_RANKS, slots) ||
           refuse(failure, STATUS_USAGE, "a host's slots must be a number from 1 to %d, not \"%s\"",
                  MAX_RANKS, text);
}

/* Cuts ":SLOTS" off a name, and gives SLOTS or NULL. A name with several colons is an IPv6 address. */
static const char *cut_slots(char *name)
{
    char *colon = strchr(name, ':');
    if (!colon || strchr(colon + 1, ':'))
        return NULL;
    *colon = '\0';
    return colon + 1;
}

bool host_list_add(host_list *self, const char *text, start_failure *failure)
{
    bool added = true;

    for (const char *end; added; text = end + 1) {
        for (end = text + strcspn(text, ",["); *end == '['; end += strcspn(end, ",["))
            end = strchrnul(end, ']');
        char *name = format("%.*s", (int)(end - text), text);
        int slots = 0;
        added = read_slots(cut_slots(name), &slots, failure) && add_names(self, name, slots, failure);
        free(name);
        if (!*end)
            break;
    }
    return added;
}

/* What follows the name on a line of a hostfile. */
typedef struct {
    const char *slots, *limit, *user, *port, *binding, *ignored;
} host_details;

/* NULL for a key that is not known: it may be a misspelt "slots". */
static const char **find_detail(host_details *self, const char *key, size_t length)
{
    if (is_among(key, length, "slots count cpu"))
        return &self->slots;
    if (is_among(key, length, "max_slots max-slots slots_max slots-max"))
        return &self->limit;
    if (is_among(key, length, "user username user-name user_name"))
        return &self->user;
    if (is_among(key, length, "port"))
        return &self->port;
    if (is_among(key, length, "binding"))
        return &self->binding;
    return is_among(key, length, "ifhn") ? &self->ignored : NULL;
}

/* Grid Engine follows the slots with a queue, such as all.q@a, and the processors that it proposes. */
static bool is_queue(char **words)
{
    bool ends_line = !words[1] || (!strchr(words[1], '=') && (!words[2] || !*words[2]));
    return strchr(words[0], '@') && !strchr(words[0], '=') && ends_line;
}

/* Each is "key=value", perhaps with spaces round the sign, or a bare number of slots. */
static bool read_details(host_details *self, char **words, start_failure *failure)
{
    for (; *words && **words && !(self->slots && is_queue(words)); words++) {
        const char *key = *words, *sign = strchrnul(key, '='), *value = key;
        const char **detail = find_detail(self, key, sign - key);
        if (!*sign && words[1] && *words[1] == '=')
            sign = *++words;
        if (*sign)
            value = sign[1] || !words[1] || strchr(words[1], '=') ? sign + 1 : *++words;
        else
            detail = isdigit((unsigned char)*key) ? &self->slots : NULL;

        bool is_repeated = detail && *detail && detail != &self->ignored;
        if (!detail || !*value || is_repeated)
            return refuse(failure, STATUS_USAGE,
                          "\"%.60s\" %s. A line is HOST, HOST:SLOTS, HOST SLOTS or HOST slots=SLOTS, and may "
                          "add max_slots=SLOTS and user=NAME",
                          key, is_repeated ? "repeats what the line has said" : "is not understood");
        *detail = value;
    }
    return true;
}

/* Here a comment needs no space before it. */
static void blank_comment(char **words)
{
    for (bool in_comment = false; *words; words++) {
        char *end = in_comment ? *words : strchrnul(*words, '#');
        in_comment |= *end == '#';
        *end = '\0';
    }
}

static bool add_line(void *subject, char **words, start_failure *failure)
{
    host_list *self = subject;

    blank_comment(words);
    host_details given = {.slots = cut_slots(words[0])};
    int slots = 0, most = 0, first = self->count;

    if (!read_details(&given, words + 1, failure) || !read_slots(given.slots, &slots, failure) ||
        !read_slots(given.limit, &most, failure))
        return false;
    if (given.binding)
        return refuse(failure, STATUS_USAGE,
                      "a host cannot have its own binding; use --bind-to or a rank file");
    if (given.port && !is_one_of(given.port, "22"))
        return refuse(failure, STATUS_USAGE,
                      "a host cannot have its own port; use ~/.ssh/config or --remote-shell");
    char *name = given.user ? format("%s@%s", given.user, words[0]) : format("%s", words[0]);
    bool added = add_names(self, name, slots ? slots : most, failure);
    free(name);
    for (int i = first; i < self->count; i++) {
        self->entries[i].most = most;
        self->entries[i].is_from_file = true;
    }
    return added;
}

/* The limits of a host's lines add up, and replace that of an earlier list. */
bool host_list_read(host_list *self, const char *path, start_failure *failure)
{
    int before = self->count;

    if (!read_lines(path, add_line, self, failure))
        return false;
    for (int i = 0; i < self->count; i++)
        if (self->entries[i].most > 0)
            self->entries[i].host->most = 0;
    for (int i = 0; i < self->count; i++)
        self->entries[i].host->most = dn_min(self->entries[i].host->most + self->entries[i].most, MAX_RANKS);
    return self->count > before || refuse(failure, STATUS_USAGE, "%s names no host", path);
}

void host_list_merge(host_list *self, int slots)
{
    struct host_entry **firsts = allocate(host_count() + 1, sizeof(struct host_entry *));
    int kept = 0;

    for (int i = 0; i < self->count; i++) {
        struct host_entry entry = self->entries[i], **first = &firsts[entry.host->number];
        if (!*first) {
            *first = &self->entries[kept++];
            **first = (struct host_entry){.host = entry.host, .slots = slots};
        }
        if (slots == 0 && (*first)->slots < MAX_RANKS)
            (*first)->slots += entry.slots;
    }
    self->count = kept;
    free(firsts);
}

long long host_list_slots(const host_list *self)
{
    long long slots = 0;
    for (int i = 0; i < self->count; i++)
        slots += self->entries[i].slots;
    return slots;
}
