/* tools/deadlock/report.c: fitting the statements of any number of ranks on one screen.
 *
 * Ranks are grouped by their place in the program, and within a place by what they wait for. */
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "tools/deadlock/statement.h"

enum { MOST_PLACES = 10, SCREEN_LINES = 20, MOST_LINES_IN_A_PLACE = 6, MOST_RUNS = 6, MOST_FAILURES = 4 };

void dn_statements_add(dn_statements *all, size_t count, const dn_statement added[])
{
    if (count == 0)
        return;
    all->items = dn_reallocate(all->items, (all->count + count) * sizeof *added);
    memcpy(all->items + all->count, added, count * sizeof *added);
    all->count += count;
}

#define is_ended(text) (memchr(text, '\0', sizeof(text)) != NULL)

bool dn_statement_is_sound(const dn_statement *statement)
{
    return (unsigned)statement->state <= DN_STATE_UNKNOWN && dn_name_job(statement->who) != 0 &&
           statement->job_size <= 1 << DN_RANK_BITS &&
           (statement->job_size > 0 || statement->whom == DN_NOBODY) && is_ended(statement->function) &&
           is_ended(statement->site.file) && is_ended(statement->action) && is_ended(statement->near_miss) &&
           is_ended(statement->failure);
}

/* Statements in the order of their processes. */
typedef struct {
    const dn_statement **items;
    size_t count;
} group;

typedef struct {
    FILE *out;
    uint64_t own_job;
} page;

typedef bool likeness(const dn_statement *, const dn_statement *);

static bool same_place(const dn_statement *one, const dn_statement *other)
{
    return dn_name_job(one->who) == dn_name_job(other->who) && one->state == other->state &&
           strcmp(one->function, other->function) == 0 &&
           memcmp(&one->site, &other->site, sizeof one->site) == 0;
}

static bool same_deed(const dn_statement *one, const dn_statement *other)
{
    return strcmp(one->action, other->action) == 0;
}

static bool same_wait(const dn_statement *one, const dn_statement *other)
{
    return same_deed(one, other) && one->whom == other->whom;
}

/* The awaited rank minus the waiting one, modulo the job's size and nearest to 0: 1 for all ranks of a ring.
 */
static int distance(const dn_statement *one)
{
    int size = one->job_size, ahead = (dn_name_rank(one->whom) - dn_name_rank(one->who) + size) % size;
    return 2 * ahead > size ? ahead - size : ahead;
}

static bool same_step(const dn_statement *one, const dn_statement *other)
{
    return same_deed(one, other) && dn_name_job(one->whom) == dn_name_job(one->who) &&
           dn_name_job(other->whom) == dn_name_job(other->who) && distance(one) == distance(other);
}

static size_t count_alike(group all, likeness *alike)
{
    size_t count = 0;
    for (size_t i = 0; i < all.count; i++)
        count += alike(all.items[0], all.items[i]);
    return count;
}

/* Splits off the first statement and those like it. */
static group take_alike(group *rest, likeness *alike)
{
    const dn_statement *first = rest->items[0], **others = dn_new(const dn_statement *, rest->count);
    group taken = {rest->items, 0};
    size_t left = 0;
    for (size_t i = 0; i < rest->count; i++)
        if (alike(first, rest->items[i]))
            taken.items[taken.count++] = rest->items[i];
        else
            others[left++] = rest->items[i];
    *rest = (group){taken.items + taken.count, left};
    memcpy((void *)rest->items, (void *)others, left * sizeof *others);
    free((void *)others);
    return taken;
}

/* ---- Naming ranks ---- */

static int compare_names(const void *one, const void *other)
{
    dn_name first = *(const dn_name *)one, second = *(const dn_name *)other;
    return (first > second) - (first < second);
}

/* Such as "ranks 0-2, 5". Sorts the names, which may repeat. True if there is more than one. */
static bool write_names(const page *page, dn_name names[], size_t count)
{
    qsort(names, count, sizeof *names, compare_names);
    size_t distinct = 1;
    for (size_t i = 1; i < count; i++)
        if (names[i] != names[distinct - 1])
            names[distinct++] = names[i];

    fputs(distinct > 1 ? "ranks" : "rank", page->out);
    size_t next = 0;
    for (int run = 0; run < MOST_RUNS && next < distinct; run++) {
        size_t first = next++;
        while (next < distinct && names[next] == names[next - 1] + 1)
            next++;
        fprintf(page->out, "%s %d", run ? "," : "", dn_name_rank(names[first]));
        if (next - first > 1)
            fprintf(page->out, "-%d", dn_name_rank(names[next - 1]));
        uint64_t job = dn_name_job(names[first]);
        if (job != page->own_job &&
            (next == distinct || run == MOST_RUNS - 1 || job != dn_name_job(names[next])))
            fprintf(page->out, " of job %04x", (unsigned)(job & 0xffff));
    }
    if (next < distinct)
        fprintf(page->out, " and %zu more", distinct - next);
    return distinct > 1;
}

static void write_name(const page *page, dn_name name)
{
    if (dn_name_job(name))
        write_names(page, &name, 1);
    else
        fputs(name == DN_ANY_RANK ? "any rank" : "another rank", page->out);
}

static bool write_members(const page *page, group members)
{
    dn_name *names = dn_new(dn_name, members.count);
    for (size_t i = 0; i < members.count; i++)
        names[i] = members.items[i]->who;
    bool several = write_names(page, names, members.count);
    free(names);
    return several;
}

static int compare_name_to_statement(const void *name, const void *item)
{
    return compare_names(name, &(*(const dn_statement *const *)item)->who);
}

/* Those whom the members of a collective wait for, and who are not there themselves. */
static void write_absent(const page *page, group members)
{
    dn_name *names = dn_new(dn_name, members.count);
    size_t count = 0;
    for (size_t i = 0; i < members.count; i++) {
        dn_name whom = members.items[i]->whom;
        if (dn_name_job(whom) && !bsearch(&whom, (void *)members.items, members.count, sizeof *members.items,
                                          compare_name_to_statement))
            names[count++] = whom;
    }
    if (count > 0)
        write_names(page, names, count);
    else
        write_name(page, DN_ANOTHER_RANK);
    free(names);
}

/* ---- Lines ---- */

/* Writes the line that covers the first of `rest` and as many others as it can, and takes those away. */
static void write_wait(const page *page, group *rest, size_t in_place)
{
    const dn_statement *first = rest->items[0];
    bool by_step =
        !first->is_collective && count_alike(*rest, same_step) > dn_max(2, count_alike(*rest, same_wait));
    group line = take_alike(rest, first->is_collective ? same_deed : by_step ? same_step : same_wait);
    if (first->whom == DN_NOBODY)
        return;

    fputs("    ", page->out);
    if (line.count < in_place) {
        write_members(page, line);
        fputs(": ", page->out);
    }
    fputs(by_step ? "each rank r for " : "for ", page->out);
    if (by_step)
        fprintf(page->out, "rank r%+d", distance(first));
    else if (first->is_collective)
        write_absent(page, line);
    else
        write_name(page, first->whom);
    fprintf(page->out, " to %s\n", first->action);
}

static void write_near_miss(const page *page, group place)
{
    const dn_statement *first = NULL;
    size_t count = 0;
    for (size_t i = place.count; i-- > 0;)
        if (*place.items[i]->near_miss) {
            first = place.items[i];
            count++;
        }
    if (!first)
        return;
    fputs("    near miss: ", page->out);
    write_name(page, first->who);
    fputs(" holds a message from ", page->out);
    write_name(page, first->near_sender);
    fprintf(page->out, " %s", first->near_miss);
    if (count > 1)
        fprintf(page->out, " (1 of %zu near misses)", count);
    fputc('\n', page->out);
}

static void write_place(const page *page, group place, const dn_location *location, size_t lines)
{
    static const char *const verbs[][2] = {
        [DN_STATE_WAITS] = {"waits", "wait"},
        [DN_STATE_FINISHED] = {"has finalized and exited", "have finalized and exited"},
        [DN_STATE_DIED] = {"has ended without finalizing", "have ended without finalizing"},
        [DN_STATE_LOST] = {"cannot be reached: it has exited, or the link is cut",
                           "cannot be reached: they have exited, or the links are cut"},
        [DN_STATE_POLLS] = {"polls", "poll"},
        [DN_STATE_RUNS] = {"computes, or is busy with messages", "compute, or are busy with messages"},
        [DN_STATE_SLEEPS] = {"sleeps, but not in an MPI wait", "sleep, but not in an MPI wait"},
        [DN_STATE_STOPPED] = {"is stopped by a signal or a debugger",
                              "are stopped by a signal or a debugger"},
        [DN_STATE_NOT_BEGUN] = {"has not initialized MPI", "have not initialized MPI"},
        [DN_STATE_FINALIZED] = {"has finalized, and not yet exited", "have finalized, and not yet exited"},
        [DN_STATE_UNKNOWN] = {"has not answered", "have not answered"},
    };
    const dn_statement *first = place.items[0];
    fputs("  ", page->out);
    bool several = write_members(page, place);
    fprintf(page->out, " %s", verbs[first->state][several]);
    if (*first->function)
        fprintf(page->out, " in %s at %s", first->function, location->text);
    fputc('\n', page->out);

    group rest = place;
    for (; rest.count > 0 && lines > 0; lines--)
        write_wait(page, &rest, place.count);
    if (rest.count > 0)
        fprintf(page->out, "    and %zu more\n", rest.count);
    write_near_miss(page, place);
}

static void write_congested(const page *page, size_t count, const dn_statement statements[])
{
    dn_name *names = dn_new(dn_name, count);
    size_t congested = 0;
    for (size_t i = 0; i < count; i++)
        if (statements[i].is_congested)
            names[congested++] = statements[i].who;
    if (congested > 0) {
        fputs("  even short sends to ", page->out);
        write_names(page, names, congested);
        fputs(" wait: messages without a receive have used up DUNLIN_UNEXPECTED_MIB there\n", page->out);
    }
    free(names);
}

/* A failure is most likely the cause, so it is shown even if its rank's place is not. */
static void write_failures(const page *page, size_t count, const dn_statement statements[])
{
    size_t failures = 0;
    for (size_t i = 0; i < count; i++)
        if (*statements[i].failure && failures++ < MOST_FAILURES) {
            fputs("  ", page->out);
            write_name(page, statements[i].who);
            fprintf(page->out, " failed as %s\n", statements[i].failure);
        }
    if (failures > MOST_FAILURES)
        fprintf(page->out, "  and %zu more failed\n", failures - MOST_FAILURES);
}

/* This job comes before the others. */
static int compare_statements(const void *one, const void *other, void *own_job)
{
    dn_name own = dn_name_of(*(uint64_t *)own_job, 0);
    dn_name first = (*(const dn_statement *const *)one)->who - own;
    dn_name second = (*(const dn_statement *const *)other)->who - own;
    return compare_names(&first, &second);
}

static void write_report(FILE *out, uint64_t own_job, size_t count, const dn_statement statements[])
{
    const dn_statement **items = dn_new(const dn_statement *, count);
    for (size_t i = 0; i < count; i++)
        items[i] = &statements[i];
    qsort_r((void *)items, count, sizeof *items, compare_statements, &own_job);

    group rest = {items, count}, places[MOST_PLACES];
    dn_site sites[MOST_PLACES];
    dn_location locations[MOST_PLACES];
    size_t shown = 0;
    for (; shown < MOST_PLACES && rest.count > 0; shown++) {
        places[shown] = take_alike(&rest, same_place);
        sites[shown] = places[shown].items[0]->site;
    }
    dn_sites_locate(shown, sites, locations);

    page page = {out, own_job};
    for (size_t i = 0; i < shown; i++)
        write_place(&page, places[i], &locations[i], dn_min(SCREEN_LINES / shown - 1, MOST_LINES_IN_A_PLACE));
    if (rest.count > 0) {
        fputs("  and in other places: ", out);
        write_members(&page, rest);
        fputc('\n', out);
    }
    write_congested(&page, count, statements);
    write_failures(&page, count, statements);
    free((void *)items);
}

char *dn_report_make(uint64_t own_job, const dn_statements *statements)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return NULL;
    write_report(out, own_job, statements->count, statements->items);
    fclose(out);
    return text;
}
