/* cards.c: keeps cards, and the questions that come before them. */
#include "cards.h"

#include "boot/pmi.h"
#include "server.h"

#include <stdlib.h>

struct card {
    char *text; /* NULL until it is published */
    rank **askers;
    int asker_count;
};

/* NULL unless `member` has joined a round, and `number` is a rank. */
static struct card *card_of(const rank *member, long long number)
{
    job *owner = member->job;

    if (member->rounds == 0 || number < 0 || number >= owner->size)
        return NULL;
    job_round *round = &owner->rounds[member->rounds - 1];
    if (!round->cards)
        round->cards = allocate(owner->size, sizeof *round->cards);
    return &round->cards[number];
}

void cards_publish(rank *owner, const char *line)
{
    struct card *card = card_of(owner, owner->number);

    if (!card)
        return;
    replace(&card->text, dn_pmi_find(line, "card"));
    while (card->asker_count > 0)
        rank_tell(card->askers[--card->asker_count], "rank=%d card=%s", owner->number, card->text);
}

void cards_look_up(rank *asker, const char *line)
{
    long long number = dn_pmi_number(line, "rank");
    struct card *card = card_of(asker, number);

    if (!card) {
        rank_tell(asker, "rc=1 msg=there is no such rank");
    } else if (card->text) {
        rank_tell(asker, "rank=%lld card=%s", number, card->text);
    } else {
        card->askers = grow(card->askers, card->asker_count, sizeof(rank *));
        card->askers[card->asker_count++] = asker;
    }
}

void cards_free(job_round *round, int size)
{
    for (int i = 0; round->cards && i < size; i++) {
        free(round->cards[i].text);
        free(round->cards[i].askers);
    }
    free(round->cards);
}
