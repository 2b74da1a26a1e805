/* tools/profile/json.c: the profile and the trace as JSON. docs/profiling.md describes both. */
#include <errno.h>
#include <inttypes.h>
#include <locale.h>
#include <string.h>
#include <wchar.h>

#include "base/memory.h"
#include "tools/profile/tally.h"

enum { PROFILE_VERSION = 1 };

/* Only ASCII goes out, and nothing that could end a page's script. A byte that is no UTF-8 becomes U+FFFD. */
static void write_text(FILE *file, const char *text)
{
    static locale_t utf8;
    if (!utf8)
        utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    locale_t before = uselocale(utf8);
    fputc('"', file);
    for (size_t length; *text; text += length) {
        wchar_t letter;
        length = mbrtowc(&letter, text, strlen(text), &(mbstate_t){0});
        if (length > strlen(text) || letter > 0x10ffff) {
            letter = 0xfffd;
            length = 1;
        }
        if (letter >= ' ' && letter <= '~' && !strchr("\"\\<>&", (int)letter))
            fputc((int)letter, file);
        else if (letter <= 0xffff)
            fprintf(file, "\\u%04x", (unsigned)letter);
        else
            fprintf(file, "\\u%04x\\u%04x", 0xd7c0 + ((unsigned)letter >> 10),
                    0xdc00 + ((unsigned)letter & 0x3ff));
    }
    fputc('"', file);
    uselocale(before);
}

static const char *comma(int64_t index)
{
    return index ? "," : "";
}

/* Ranks mostly share their sites, so few are new after the first rank's. */
int *dn_atlas_add(dn_atlas *atlas, const dn_tally *tally)
{
    size_t known = atlas->count, count = (size_t)tally->summary.site_count;
    int *numbers = dn_new(int, count);
    dn_site *new_sites = dn_new(dn_site, count);
    atlas->origins = dn_reallocate(atlas->origins, (known + count + 1) * sizeof *atlas->origins);
    for (size_t site = 0; site < count; site++) {
        const dn_origin *origin = &tally->sites[site].origin;
        if (!*origin->function)
            continue;
        size_t number = 0;
        while (number < atlas->count && (atlas->origins[number].site.address != origin->site.address ||
                                         memcmp(&atlas->origins[number], origin, sizeof *origin) != 0))
            number++;
        if (number == atlas->count) {
            atlas->origins[atlas->count++] = *origin;
            new_sites[number - known] = origin->site;
        }
        numbers[site] = (int)number;
    }
    atlas->locations = dn_reallocate(atlas->locations, (atlas->count + 1) * sizeof *atlas->locations);
    dn_sites_locate(atlas->count - known, new_sites, atlas->locations + known);
    free(new_sites);
    return numbers;
}

void dn_profile_write_start(FILE *file)
{
    fprintf(file, "{\"version\":%d,\"program\":", PROFILE_VERSION);
    write_text(file, program_invocation_short_name);
    fputs(",\"ranks\":[", file);
}

void dn_profile_write_rank(FILE *file, int rank, const dn_tally *tally, const int *numbers)
{
    const dn_summary *summary = &tally->summary;
    int64_t in_mpi = 0, waiting = 0;

    fprintf(file, "%s\n{\"rank\":%d,\"host\":", comma(rank), rank);
    write_text(file, summary->host);
    fputs(",\"calls\":[", file);
    for (int64_t i = 0, written = 0; i < summary->site_count; i++) {
        const dn_cost *cost = &tally->sites[i].cost;
        if (cost->calls == 0)
            continue;
        fprintf(file,
                "%s{\"site\":%d,\"count\":%" PRId64 ",\"bytes\":%" PRId64 ",\"ns\":%" PRId64
                ",\"waiting_ns\":%" PRId64 "}",
                comma(written++), numbers[i], cost->calls, cost->bytes, cost->time, cost->waiting);
        in_mpi += cost->time;
        waiting += cost->waiting;
    }
    fputs("],\"peers\":[", file);
    for (int64_t i = 0; i < summary->peer_count; i++) {
        const dn_peer_tally *peer = &tally->peers[i];
        fprintf(file,
                "%s{\"rank\":%" PRId64 ",\"messages\":%" PRId64 ",\"sent\":%" PRId64 ",\"fetched\":%" PRId64
                ",\"waiting_ns\":%" PRId64 "}",
                comma(i), peer->rank, peer->messages, peer->sent, peer->fetched, peer->waiting);
    }
    fputs("],\"sizes\":[", file);
    int classes = DN_SIZE_CLASSES;
    while (classes > 0 && !summary->sizes[classes - 1])
        classes--;
    for (int i = 0; i < classes; i++)
        fprintf(file, "%s%" PRId64, comma(i), summary->sizes[i]);
    fprintf(file,
            "],\"ns\":%" PRId64 ",\"computing_ns\":%" PRId64 ",\"communicating_ns\":%" PRId64
            ",\"waiting_ns\":%" PRId64 "}",
            summary->time, dn_max(summary->time - in_mpi, 0), in_mpi - waiting, waiting);
}

void dn_profile_write_end(FILE *file, const dn_atlas *atlas)
{
    fputs("],\n\"sites\":[", file);
    for (size_t i = 0; i < atlas->count; i++) {
        fprintf(file, "%s\n{\"function\":", comma((int64_t)i));
        write_text(file, atlas->origins[i].function);
        fputs(",\"location\":", file);
        write_text(file, atlas->locations[i].text);
        fputc('}', file);
    }
    fputs("]}\n", file);
}

/* The format counts in microseconds. "%f" would follow the program's locale. */
static void write_time(FILE *file, const char *key, int64_t nanoseconds)
{
    fprintf(file, "\"%s\":%" PRId64 ".%03" PRId64, key, nanoseconds / 1000, nanoseconds % 1000);
}

void dn_trace_write_start(FILE *file)
{
    fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[", file);
}

void dn_trace_write_rank(FILE *file, int rank, const dn_tally *tally, const int *numbers,
                         const dn_atlas *atlas, int64_t origin)
{
    const dn_summary *summary = &tally->summary;
    char name[160];
    int length = snprintf(name, sizeof name, "rank %d on %s", rank, summary->host);
    if (summary->shortest_span)
        snprintf(name + length, sizeof name - length, " (calls from %" PRId64 " ns)", summary->shortest_span);
    /* Trace viewers take process 0 for the kernel. */
    fprintf(file, "%s\n{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":%d,\"args\":{\"name\":", comma(rank),
            rank + 1);
    write_text(file, name);
    fputs("}}", file);
    for (const dn_span *span = tally->spans; span < tally->spans + summary->span_count; span++) {
        int number = numbers[span->site];
        fprintf(file, ",\n{\"ph\":\"X\",\"name\":\"%s\",\"pid\":%d,\"tid\":%d,",
                atlas->origins[number].function, rank + 1, span->thread);
        write_time(file, "ts", summary->start - origin + span->start);
        fputc(',', file);
        write_time(file, "dur", span->time);
        fprintf(file, ",\"args\":{\"bytes\":%" PRId64 ",\"waiting_ns\":%" PRId64 ",\"at\":", span->bytes,
                span->waiting);
        write_text(file, atlas->locations[number].text);
        fputs("}}", file);
    }
}

void dn_trace_write_end(FILE *file)
{
    fputs("]}\n", file);
}
