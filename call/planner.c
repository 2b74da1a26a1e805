/* call/planner.c: planning at the servers. */
#include "planner.h"

#include "directory.h"

#include <limits.h>
#include <stdlib.h>

enum { HAS_FAILED = 1, HAS_CHANGED = 2 };

/* Both groups' parts of one array. */
typedef struct {
    int number;                       /* of its parameter */
    dn_parts clients, servers;        /* side by side in one allocation */
    int *client_lists, *server_lists; /* the numbers under which their entries stand */
} array;

/* One planning of a method's arguments, or of its results. */
typedef struct {
    dn_planner *planner;
    dn_fellows *fellows;
    bool of_results;
    array *arrays;
    int count;
    dunlin_failure **failure;
} planning;

dn_planner *dn_planner_new(const dn_method *method)
{
    size_t count = (size_t)dn_parameter_count(method);
    dn_planner *planner = dn_allocate(1, sizeof *planner);
    planner->method = method;
    planner->plans = dn_allocate(count, sizeof *planner->plans);
    planner->own = dn_allocate(count, sizeof *planner->own);
    return planner;
}

static void meet_clients(dn_planner *planner, int clients)
{
    size_t count = (size_t)(planner->clients = clients);
    planner->texts = dn_allocate(count, sizeof *planner->texts);
    planner->claims =
        dn_allocate(count * (size_t)dn_parameter_count(planner->method), sizeof *planner->claims);
    planner->entries = dn_allocate(count, sizeof *planner->entries);
    planner->knows_choice = dn_allocate(count, sizeof *planner->knows_choice);
    planner->matches = dn_allocate(count, sizeof *planner->matches);
}

void dn_planner_free(dn_planner *planner)
{
    if (!planner)
        return;
    int count = dn_parameter_count(planner->method);
    dn_plans_clear(planner->plans, count);
    dn_parts_clear(planner->own, (size_t)count);
    dn_claims_clear(planner->claims, (size_t)planner->clients * (size_t)count);
    dn_bytes_free_all(planner->texts, planner->clients);
    dn_bytes_free_all(planner->entries, planner->clients);
    dn_bytes_free_all(planner->matches, planner->clients);
    dn_bytes_free(&planner->parts);
    free(planner->plans);
    free(planner->own);
    free(planner->claims);
    free(planner->knows_choice);
    free(planner);
}

static dn_claim *claims_of(const dn_planner *planner, int client)
{
    return planner->claims + (size_t)client * (size_t)dn_parameter_count(planner->method);
}

static const dn_address *address_of(const planning *self)
{
    return &self->fellows->link->address;
}

static size_t element_size_of(const planning *self, const array *each)
{
    return dn_parameter_at(self->planner->method, each->number)->shape.element_size;
}

static planning planning_begin(dn_planner *planner, dn_fellows *fellows, bool of_results,
                               dunlin_failure **failure)
{
    const dn_method *method = planner->method;
    const dn_parameters *list = of_results ? &method->results : &method->arguments;
    planning self = {planner, fellows, of_results, dn_allocate((size_t)list->count, sizeof(array)),
                     0,       failure};
    int clients = planner->clients, servers = address_of(&self)->receivers;
    for (int i = 0; i < list->count; i++) {
        if (!list->items[i].shape.is_array)
            continue;
        const dunlin_part **parts = dn_allocate((size_t)clients + (size_t)servers, sizeof *parts);
        int *lists = dn_allocate((size_t)clients + (size_t)servers, sizeof *lists);
        self.arrays[self.count++] = (array){of_results ? method->arguments.count + i : i,
                                            {parts, clients},
                                            {parts + clients, servers},
                                            lists,
                                            lists + clients};
    }
    for (int client = 0; client < clients; client++)
        dn_bytes_free(&planner->matches[client]);
    return self;
}

static void planning_end(planning *self)
{
    for (array *each = self->arrays; each < self->arrays + self->count; each++) {
        dn_parts_clear(each->clients.items, (size_t)each->clients.count + (size_t)each->servers.count);
        free(each->clients.items);
        free(each->client_lists);
    }
    free(self->arrays);
}

static dunlin_failure *in_array(const planning *self, const array *each, dunlin_failure *failure)
{
    int result = each->number - self->planner->method->arguments.count;
    return dn_failure_prefix(failure, "in %s %d, ", result < 0 ? "argument" : "result",
                             result < 0 ? each->number : result);
}

/* For a check that has the same outcome at every server, so that only the hub gives the reason. */
static bool passes(const dn_fellows *fellows, dunlin_failure *found, dunlin_failure **failure)
{
    if (fellows->link->address.rank == DN_HUB)
        *failure = found;
    else
        dunlin_failure_free(found);
    return !found;
}

static void find_clients_parts(const planning *self, array *each)
{
    const dunlin_part *sent = each->servers.items[0];
    for (int client = 0; client < each->clients.count; client++) {
        const dn_claim *claims = claims_of(self->planner, client);
        int number = dn_claims_find(claims, self->planner->method, each->number, sent);
        each->client_lists[client] = number;
        each->clients.items[client] = dn_claim_part(&claims[number], sent, client, each->clients.count);
    }
}

/* The servers' parts are needed for this only if they are the senders. */
static bool check_clients_parts(const planning *self)
{
    dunlin_failure *found = NULL;
    for (array *each = self->arrays; each < self->arrays + self->count && !found; each++) {
        find_clients_parts(self, each);
        found = dn_cover_check(self->of_results ? each->servers : each->clients);
        for (int client = 0; self->of_results && client < each->clients.count && !found; client++)
            found = dn_shape_check(each->clients.items[client], "receiver", client, each->servers.items[0]);
        found = in_array(self, each, found);
    }
    return passes(self->fellows, found, self->failure);
}

static bool share_own_parts(const planning *self)
{
    dn_planner *planner = self->planner;
    planner->parts.size = 0;
    for (const array *each = self->arrays; each < self->arrays + self->count; each++)
        dn_part_write(&planner->parts, planner->own[each->number]);
    dn_gathered all = dn_fellows_share(self->fellows, &planner->parts);
    bool sound = true;
    for (array *each = self->arrays; each < self->arrays + self->count; each++) {
        for (int server = 0; server < each->servers.count && sound; server++) {
            sound =
                (each->servers.items[server] = dn_part_read(&all.from[server], element_size_of(self, each)));
            each->server_lists[server] = each->number;
        }
    }
    dn_gathered_free(&all);
    return sound || passes(self->fellows, dn_failure(DUNLIN_BAD_PROTOCOL, "a server's part cannot be read"),
                           self->failure);
}

static bool has_lists(const planning *self)
{
    for (const array *each = self->arrays; each < self->arrays + self->count; each++)
        for (int rank = 0; rank < each->clients.count + each->servers.count; rank++)
            if (dn_part_is_list(each->clients.items[rank]))
                return true;
    return false;
}

static dn_gathered exchange_own_entries(const planning *self)
{
    int servers = address_of(self)->receivers;
    dn_bytes *entries = dn_allocate((size_t)servers, sizeof *entries);
    for (const array *each = self->arrays; each < self->arrays + self->count; each++)
        if (dn_part_is_list(self->planner->own[each->number]))
            dn_entries_write(self->planner->own[each->number], each->number, entries, servers);
    dn_gathered all = dn_fellows_exchange(self->fellows, entries);
    dn_bytes_free_all(entries, servers);
    return all;
}

/* Leaves the clients' matches in the planner, and gives this server's. */
static bool match_lists(const planning *self, dn_gathered *own_matches)
{
    dn_planner *planner = self->planner;
    int count = address_of(self)->receivers;
    dn_gathered server_entries = exchange_own_entries(self);
    dn_cursor *client_entries = dn_allocate((size_t)planner->clients, sizeof *client_entries);
    for (int client = 0; client < planner->clients; client++)
        client_entries[client] = dn_bytes_cursor(&planner->entries[client]);

    dn_bytes *matches = dn_allocate((size_t)count, sizeof *matches);
    for (const array *each = self->arrays; each < self->arrays + self->count && !*self->failure; each++) {
        dn_directory_side clients = {each->clients, client_entries, each->client_lists, planner->matches};
        dn_directory_side servers = {each->servers, server_entries.from, each->server_lists, matches};
        *self->failure = in_array(self, each,
                                  self->of_results ? dn_directory_match(&servers, &clients, each->number)
                                                   : dn_directory_match(&clients, &servers, each->number));
    }
    free(client_entries);
    dn_gathered_free(&server_entries);
    bool sound = !dn_fellows_unite(self->fellows, *self->failure ? HAS_FAILED : 0);
    if (sound)
        *own_matches = dn_fellows_exchange(self->fellows, matches);
    dn_bytes_free_all(matches, count);
    return sound;
}

static bool make_plans(const planning *self)
{
    dn_planner *planner = self->planner;
    dn_gathered matches = {0};
    bool is_matched = has_lists(self);
    if (is_matched && !match_lists(self, &matches))
        return false;
    bool sound = true;
    for (const array *each = self->arrays; each < self->arrays + self->count && sound; each++) {
        dn_plan **plan = &planner->plans[each->number];
        dn_plans_clear(plan, 1);
        *plan = dn_plan_new(&(dn_plan_input){planner->own[each->number], each->clients, self->of_results,
                                             element_size_of(self, each), each->number,
                                             dn_bytes_cursor(&matches.bytes)});
        if (!(sound = *plan))
            *self->failure =
                dn_failure(DUNLIN_BAD_PROTOCOL, "the pieces of an array do not fit this server's part");
    }
    dn_gathered_free(&matches);
    return is_matched ? !dn_fellows_unite(self->fellows, sound ? 0 : HAS_FAILED) : sound;
}

/* Takes the part. True if the planner had another. */
static bool replace_own(dn_planner *planner, int number, const dunlin_part *part)
{
    bool differs = !dn_parts_equal(planner->own[number], part);
    dunlin_part_free(planner->own[number]);
    planner->own[number] = part;
    return differs;
}

static dunlin_failure *choose(const planning *self, const array *each, const dunlin_part **part)
{
    const dn_parameter *parameter = dn_parameter_at(self->planner->method, each->number);
    const dn_address *address = address_of(self);
    const dunlin_part *sent = each->clients.items[0];
    if (!parameter->choose) {
        *part = dn_part_even(sent, parameter->order, address->rank, address->receivers);
        return NULL;
    }
    MPI_Count shape[DUNLIN_MOST_DIMENSIONS];
    for (int d = 0; d < sent->dimensions; d++)
        shape[d] = sent->axes[d].total;
    dunlin_failure *failure = parameter->choose(parameter->context, sent->dimensions, shape, address->rank,
                                                address->receivers, part);
    if (failure)
        return failure;
    return in_array(self, each,
                    *part ? dn_shape_check(*part, "receiver", address->rank, sent)
                          : dn_failure(DUNLIN_MISUSE, "the server has chosen no part"));
}

/* The other choosers may be waiting for this one. */
static void note_failed_choice(const planning *self)
{
    dn_failure_origin origin = {DUNLIN_SERVER, address_of(self)->rank, dn_method_name(self->planner->method)};
    dunlin_failure *placed = dn_failure_at(origin, dn_failure_copy(*self->failure, INT_MAX));
    dn_fellows_note_failure(self->fellows, 0, placed);
    dunlin_failure_free(placed);
}

static bool choose_own_parts(const planning *self)
{
    dn_planner *planner = self->planner;
    unsigned flags = 0;
    /* All choosers run, since they may communicate. */
    for (const array *each = self->arrays; each < self->arrays + self->count; each++) {
        const dunlin_part *part = NULL;
        dunlin_failure *failure = choose(self, each, &part);
        if (failure)
            dunlin_part_free(part);
        flags |= failure ? HAS_FAILED : replace_own(planner, each->number, part) ? HAS_CHANGED : 0;
        *self->failure = dn_failure_join(*self->failure, failure);
    }
    if (!planner->method->chooses)
        return true;
    if (*self->failure)
        note_failed_choice(self);
    flags = dn_fellows_unite(self->fellows, flags);
    dn_fellows_call_off_alarm(self->fellows);
    if (flags & HAS_CHANGED)
        memset(planner->knows_choice, false, (size_t)planner->clients * sizeof *planner->knows_choice);
    return !(flags & HAS_FAILED);
}

/* Gives the first client whose claims are malformed, or -1. */
static int read_claims(dn_planner *planner, dn_mail *mail)
{
    for (int client = 0; client < planner->clients; client++) {
        const dn_header *header = &mail->headers[client];
        dn_bytes *text = &planner->texts[client];
        if (!(header->flags & DN_PLANS) && text->size > 0 && text->size == header->parts.size &&
            memcmp(text->data, header->parts.data, text->size) == 0)
            continue;
        planner->has_planned_arguments = planner->has_planned_results = false;
        text->size = 0;
        dn_claims_clear(claims_of(planner, client), (size_t)dn_parameter_count(planner->method));
        if (!dn_claims_read(header->parts, planner->method, claims_of(planner, client)))
            return client;
        dn_bytes_add(text, header->parts.data, header->parts.size);
        dn_bytes_free(&planner->entries[client]);
        if (header->flags & DN_PLANS)
            dn_mail_read(mail, client, DN_PLANNING_SLOT, &planner->entries[client]);
    }
    return -1;
}

bool dn_planner_plan_arguments(dn_planner *planner, dn_fellows *fellows, dn_mail *mail,
                               dunlin_failure **failure)
{
    if (planner->clients == 0)
        meet_clients(planner, fellows->link->address.senders);
    int faulty = read_claims(planner, mail);
    if (faulty >= 0)
        return passes(fellows, dn_values_malformed(faulty), failure);
    if (!planner->has_planned_arguments) {
        planning self = planning_begin(planner, fellows, false, failure);
        planner->has_planned_arguments = check_clients_parts(&self) && choose_own_parts(&self) &&
                                         share_own_parts(&self) && make_plans(&self);
        planning_end(&self);
    }
    return planner->has_planned_arguments;
}

void dn_planner_answer(dn_planner *planner, const dn_mail *mail, dn_draft *draft)
{
    for (int client = 0; client < planner->clients; client++) {
        if (mail->headers[client].flags & DN_PLANS)
            planner->knows_choice[client] = true;
        else
            dn_bytes_free(&planner->matches[client]);
    }
    dn_draft_post(draft,
                  &(dn_posting){.parts = dn_bytes_cursor(&planner->parts), .planning = planner->matches});
}

int dn_planner_find_outdated(const dn_planner *planner)
{
    for (int client = 0; planner->method->chooses && client < planner->clients; client++)
        if (!planner->knows_choice[client])
            return client;
    return -1;
}

bool dn_planner_post_results(dn_planner *planner, dn_fellows *fellows, dn_draft *draft,
                             dunlin_failure **failure)
{
    const dn_method *method = planner->method;
    for (int i = 0, number = method->arguments.count; draft && i < method->results.count; i++, number++)
        if (method->results.items[i].shape.is_array && dn_draft_part(draft, i) != planner->own[number] &&
            replace_own(planner, number, dunlin_part_share(dn_draft_part(draft, i))))
            planner->has_planned_results = false;
    unsigned flags = dn_fellows_unite(fellows, !draft                         ? HAS_FAILED
                                               : planner->has_planned_results ? 0
                                                                              : HAS_CHANGED);
    if (!draft || flags & HAS_FAILED)
        return false;

    dn_posting posting = {.plans = planner->plans + method->arguments.count};
    if (flags & HAS_CHANGED) {
        planning self = planning_begin(planner, fellows, true, failure);
        planner->has_planned_results =
            share_own_parts(&self) && check_clients_parts(&self) && make_plans(&self);
        planning_end(&self);
        posting.parts = dn_bytes_cursor(&planner->parts);
        posting.planning = planner->matches;
    }
    if (planner->has_planned_results)
        dn_draft_post(draft, &posting);
    return planner->has_planned_results;
}
