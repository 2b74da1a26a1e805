/* placement/policy.c: interprets --map-by, --rank-by and --bind-to, as Open MPI 5 does. */
#include "placement/policy.h"

#include "placement/processors.h"
#include "placement/rankfile.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* What is gathered from several choices before it goes into the spec. */
typedef struct {
    policy_choice *choices;
    job_spec *spec;
    start_failure *failure;
    const policy_choice *current;       /* the one being read */
    const policy_choice *cpus_asker;    /* the one that has given each rank a number of processors, */
    int cpus_per_rank;                  /* and that number */
    const policy_choice *listing_asker; /* the one that wants each rank's host listed */
    bool is_sequential, spans;
    const char *file;
} policy_reader;

#define REFUSE(self, pattern, ...) \
    refuse((self)->failure, STATUS_USAGE, "%s " pattern, (self)->current->name, __VA_ARGS__)

bool policy_ask(placement_policy *self, policy_topic topic, const char *text, policy_source source,
                start_failure *failure)
{
    policy_choice *choice = &self->choices[topic];

    if (choice->text && source.is_default)
        return true;
    if (choice->text && choice->program != source.program && strcmp(choice->text, text) != 0)
        return refuse(failure, STATUS_USAGE,
                      "%s holds for all programs, so it cannot be both \"%s\" and \"%s\"", source.name,
                      choice->text, text);
    replace(&choice->text, text);
    replace(&choice->name, source.name);
    choice->program = source.program;
    choice->is_default = source.is_default;
    return true;
}

void policy_free(placement_policy *self)
{
    for (int topic = 0; topic < POLICY_TOPICS; topic++) {
        free(self->choices[topic].text);
        free(self->choices[topic].name);
    }
}

dn_part_kind part_named(const char *name)
{
    static const char *const names[DN_PART_KINDS] = {[DN_PART_SOCKET] = "socket package",
                                                     [DN_PART_NUMA] = "numa",
                                                     [DN_PART_L3] = "l3cache l3",
                                                     [DN_PART_CORE] = "core l1cache l2cache l1 l2",
                                                     [DN_PART_THREAD] = "hwthread"};
    dn_part_kind named = 0;
    while (named < DN_PART_KINDS && !(names[named] && is_one_of(name, names[named])))
        named++;
    return named;
}

/* Cuts the next word off a text such as "socket:PE=2,SPAN", in small letters up to any '='. NULL at the end.
 */
static char *take_word(char **rest)
{
    bool is_path = *rest && strncasecmp(*rest, "file=", strlen("file=")) == 0;
    char *word = strsep(rest, is_path ? ":" : ":,");

    for (char *letter = word; letter && *letter && *letter != '='; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    return word;
}

static bool read_count(policy_reader *self, const char *text, int most, int *count)
{
    return read_number(text, 1, most, count) ||
           REFUSE(self, "needs a number from 1 to %d, not \"%s\"", most, text);
}

/* The choice being read contradicts `other`. A default is dropped, and anything else refused. */
static bool give_way_to(policy_reader *self, const policy_choice *other)
{
    return self->current->is_default || REFUSE(self, "does not agree with %s", other->name);
}

static bool read_cpus_per_rank(policy_reader *self, char *text)
{
    int count;

    if (!read_count(self, text, DN_MAX_CPUS, &count))
        return false;
    if (self->cpus_asker && !self->cpus_asker->is_default && count != self->cpus_per_rank)
        return give_way_to(self, self->cpus_asker);
    self->cpus_asker = self->current;
    self->cpus_per_rank = count;
    return true;
}

/* ---- --map-by ---- */

static bool read_per_part(policy_reader *self, char **rest)
{
    const char *count = take_word(rest), *part = take_word(rest);
    int ranks;

    if (!part || (part_named(part) == DN_PART_KINDS && !is_one_of(part, "node")))
        return REFUSE(self, "needs a number and a part after ppr, such as %s", "ppr:2:node or ppr:1:socket");
    if (!read_count(self, count, MAX_RANKS, &ranks))
        return false;
    self->spec->per_host = ranks;
    if (part_named(part) < DN_PART_KINDS) {
        self->spec->binding.mapping = (part_mapping){.unit = part_named(part), .parts = 1, .ranks = ranks};
        self->spec->per_host =
            dn_min((long long)ranks * count_parts(usable_processors(), part_named(part)), MAX_RANKS);
    }
    return true;
}

static bool read_qualifier(policy_reader *self, char *word)
{
    job_spec *result = self->spec;

    if (starts_with(word, "pe="))
        return read_cpus_per_rank(self, word + strlen("pe="));
    if (isdigit((unsigned char)*word) && result->binding.mapping.parts && !result->binding.mapping.ranks)
        return read_count(self, word, DN_MAX_CPUS, &result->binding.mapping.parts);
    if (starts_with(word, "file=") && self->listing_asker)
        self->file = word + strlen("file=");
    else if (is_one_of(word, "span") && result->binding.mapping.parts)
        self->spans = result->by_node = true;
    else if (is_one_of(word, "hwtcpus corecpus"))
        result->binding.counts_threads = is_one_of(word, "hwtcpus");
    else if (is_one_of(word, "oversubscribe nooversubscribe"))
        result->keeps_to_slots = is_one_of(word, "nooversubscribe");
    else if (is_one_of(word, "nolocal"))
        result->avoids_this_host = true;
    else if (!is_one_of(word, "noinherit"))
        return REFUSE(self,
                      "cannot obey \"%s\" here. It takes PE=N, HWTCPUS, CORECPUS, NOLOCAL, OVERSUBSCRIBE and "
                      "NOOVERSUBSCRIBE; SPAN after a part; and FILE=PATH after rankfile or seq",
                      word);
    return true;
}

static bool read_mapping(policy_reader *self, char *rest)
{
    const char *word = take_word(&rest);
    bool is_sound = true;

    if (is_one_of(word, "node")) {
        self->spec->by_node = true;
    } else if (is_one_of(word, "ppr")) {
        is_sound = read_per_part(self, &rest);
    } else if (is_one_of(word, "rankfile seq")) {
        self->listing_asker = self->current;
        self->is_sequential = is_one_of(word, "seq");
    } else if (part_named(word) < DN_PART_KINDS) {
        self->spec->binding.mapping = (part_mapping){.unit = part_named(word), .parts = 1};
    } else if (*word && !is_one_of(word, "slot machine board")) {
        return REFUSE(self,
                      "takes slot, node, socket, numa, l3cache, core, hwthread, ppr:N:PART, seq or "
                      "rankfile:file=PATH, not \"%s\"%s",
                      word, starts_with(word, "pe-list") ? "; use --cpu-set or a rank file" : "");
    }
    while (is_sound && rest)
        is_sound = read_qualifier(self, take_word(&rest));
    return is_sound;
}

/* ---- The other choices ---- */

static bool read_rank_file_name(policy_reader *self, char *path)
{
    if (self->file || self->is_sequential)
        return give_way_to(self, self->listing_asker);
    self->listing_asker = self->current;
    self->file = path;
    return true;
}

static bool read_per_host(policy_reader *self, char *text)
{
    const policy_choice *mapper = &self->choices[POLICY_MAP_BY];
    int count;

    if (!read_count(self, text, MAX_RANKS, &count))
        return false;
    if (self->listing_asker)
        return give_way_to(self, self->listing_asker);
    if (self->spec->per_host && self->spec->per_host != count && !mapper->is_default)
        return give_way_to(self, mapper);
    self->spec->per_host = count;
    return true;
}

/* Numbers the ranks across the mapped parts of all hosts, and then starts again. */
static void rank_across_parts(job_spec *result)
{
    part_mapping *mapped = &result->binding.mapping;

    mapped->is_cyclic = true;
    result->ranks_in_a_row =
        mapped->parts ? dn_max(count_parts(usable_processors(), mapped->unit) / mapped->parts, 1) : MAX_RANKS;
}

static bool read_ranking(policy_reader *self, char *rest)
{
    part_mapping *mapped = &self->spec->binding.mapping;
    const char *word = take_word(&rest);
    dn_part_kind part = part_named(word);

    if (self->listing_asker)
        return give_way_to(self, self->listing_asker);
    if (rest || (part == DN_PART_KINDS && !is_one_of(word, "slot node fill span")))
        return REFUSE(self, "takes slot, node, fill, span or a part, not \"%s\"", rest ? rest : word);
    if (part < DN_PART_CORE && !(mapped->parts && mapped->unit == part))
        return REFUSE(self, "%s needs --map-by %s", word, word);

    self->spec->ranks_in_a_row = is_one_of(word, "node") ? 1 : MAX_RANKS;
    mapped->is_cyclic = part < DN_PART_CORE || (is_one_of(word, "slot") && !mapped->ranks);
    if (is_one_of(word, "span"))
        rank_across_parts(self->spec);
    return true;
}

static bool read_binding(policy_reader *self, char *rest)
{
    binding *result = &self->spec->binding;
    const char *unit = take_word(&rest);
    dn_part_kind part = part_named(unit);
    bool has_rank_file = self->listing_asker && !self->is_sequential;
    const policy_choice *rival = has_rank_file ? self->listing_asker : self->cpus_asker;

    if (*unit && part == DN_PART_KINDS && !is_one_of(unit, "share none machine"))
        return REFUSE(self, "takes share, socket, numa, l3cache, core, hwthread or none, not \"%s\"", unit);
    result->parts = 1;
    for (const char *word; (word = take_word(&rest));)
        if (!is_one_of(word, "overload overload-allowed if-supported") &&
            (part == DN_PART_KINDS || !read_number(word, 1, DN_MAX_CPUS, &result->parts)))
            return REFUSE(self, "cannot obey \"%s\". A part may be followed by their number, as in core:2",
                          word);
    if (!*unit)
        return true;
    /* "core" and "hwthread" only name the unit that a rank file or PE=N counts in. */
    if (rival && (part == DN_PART_KINDS || part < DN_PART_CORE || result->parts > 1)) {
        if (has_rank_file || !rival->is_default)
            return give_way_to(self, rival);
        self->cpus_per_rank = 0;
    }
    result->kind = part < DN_PART_KINDS ? BIND_TO_PART : is_one_of(unit, "share") ? BIND_SHARE : BIND_NONE;
    result->unit = part;
    result->counts_threads |= rival && part == DN_PART_THREAD;
    return true;
}

static bool read_cpu_set(policy_reader *self, char *text)
{
    dn_cpus cpus;

    if (!dn_cpus_parse(text, &cpus))
        return REFUSE(self, "needs a list of processors, such as 0,2-5, not \"%s\"", text);
    replace(&self->spec->cpus, text);
    /* For ppr, which counts this node's parts. Each host checks the list when it starts ranks. */
    restrict_processors(&cpus);
    return true;
}

/* ---- Putting them together ---- */

/* Gives each rank the next `cpus` cores or threads. That already orders the ranks, so a mapping by core or by
 * thread is dropped. */
static void bind_to_runs(binding *self, int cpus)
{
    self->kind = BIND_TO_PART;
    self->unit = self->counts_threads ? DN_PART_THREAD : DN_PART_CORE;
    self->parts = cpus;
    if (self->mapping.unit >= DN_PART_CORE && !self->mapping.ranks)
        self->mapping = (part_mapping){0};
}

static bool list_hosts(policy_reader *self)
{
    job_spec *result = self->spec;

    self->current = self->listing_asker;
    if (!self->is_sequential && self->cpus_asker && !self->cpus_asker->is_default)
        return give_way_to(self, self->cpus_asker);
    if (result->by_node || result->per_host || result->binding.mapping.parts)
        return REFUSE(self, "places each rank, so they cannot be dealt out by %s",
                      result->by_node ? "node" : "-ppn or --map-by");
    if (!self->is_sequential && !self->file)
        return REFUSE(self, "needs the file's name, as in %s", "rankfile:file=PATH");
    result->lists_each_rank = true;
    if (!self->file)
        return true;
    for (int i = 0; i < result->program_count; i++)
        if (result->programs[i].hosts.count > 0)
            return REFUSE(self, "places all ranks, so %s cannot have hosts of its own",
                          result->programs[i].words.items[0]);

    char *path = path_under(result->parent ? result->directory : NULL, self->file);
    if (self->is_sequential)
        result->hosts.count = 0;
    bool is_sound = self->is_sequential ? host_list_read(&result->hosts, path, self->failure)
                                        : rankfile_read(result, path, self->failure);
    free(path);
    return is_sound;
}

static void drop_overruled(policy_choice *self, const policy_choice *other)
{
    if (self->is_default && other->text && !other->is_default) {
        free(self->text);
        self->text = NULL;
    }
}

bool policy_apply(placement_policy *self, job_spec *result, start_failure *failure)
{
    /* Each looks at what those before it have found. */
    static const struct {
        policy_topic topic;
        bool (*read)(policy_reader *, char *text);
    } steps[] = {
        {POLICY_CPU_SET, read_cpu_set},          {POLICY_MAP_BY, read_mapping},
        {POLICY_RANK_FILE, read_rank_file_name}, {POLICY_CPUS_PER_RANK, read_cpus_per_rank},
        {POLICY_PER_HOST, read_per_host},        {POLICY_RANK_BY, read_ranking},
        {POLICY_BIND_TO, read_binding},
    };
    policy_reader state = {.choices = self->choices, .spec = result, .failure = failure};

    drop_overruled(&self->choices[POLICY_MAP_BY], &self->choices[POLICY_RANK_FILE]);
    drop_overruled(&self->choices[POLICY_RANK_FILE], &self->choices[POLICY_MAP_BY]);
    for (size_t i = 0; i < dn_length_of(steps); i++) {
        state.current = &self->choices[steps[i].topic];
        if (state.current->text && !steps[i].read(&state, state.current->text))
            return false;
    }
    if (result->binding.mapping.parts && !self->choices[POLICY_BIND_TO].text)
        result->binding.kind = BIND_SHARE;
    if (state.cpus_per_rank)
        bind_to_runs(&result->binding, state.cpus_per_rank);
    if (state.spans && !result->ranks_in_a_row)
        rank_across_parts(result);
    return !state.listing_asker || list_hosts(&state);
}
