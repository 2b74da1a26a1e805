/* base/spelling.c: finding the setting that a variable's name was meant to be. */
#include "base/spelling.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/settings.h"

#define PREFIX "DUNLIN_"

/* How much of a name is compared, which is more than any setting has. */
enum { LONGEST_NAME = 100 };

/* The settings in turn, and then NULL. */
static const char *setting_name(int index)
{
    return index < DN_SETTING_COUNT ? dn_settings[index].name : dn_text_settings[index - DN_SETTING_COUNT];
}

static bool is_known(const char *name)
{
    for (int i = 0; setting_name(i); i++)
        if (strcmp(name, setting_name(i)) == 0)
            return true;
    for (const char *const *reserved = dn_reserved_variables; *reserved; reserved++)
        if (strcmp(name, *reserved) == 0)
            return true;
    return false;
}

/* The longest common subsequence, as a share of both lengths. Unlike a count of edits, it also leads from a
 * part of a long name to the whole. */
static double likeness(const char *typed, const char *right)
{
    int common[LONGEST_NAME + 1] = {0};
    size_t length = strnlen(typed, LONGEST_NAME);

    for (const char *letter = right; *letter; letter++) {
        int diagonal = 0;
        for (size_t i = 0; i < length; i++) {
            int above = common[i + 1];
            common[i + 1] =
                toupper((unsigned char)typed[i]) == *letter ? diagonal + 1 : dn_max(above, common[i]);
            diagonal = above;
        }
    }
    return common[length] / (double)(length + strlen(right));
}

static const char *nearest_setting(const char *name)
{
    const char *nearest = NULL;
    double best = -1;

    for (int i = 0; setting_name(i); i++) {
        double score = likeness(name + strlen(PREFIX), setting_name(i) + strlen(PREFIX));
        if (score > best) {
            best = score;
            nearest = setting_name(i);
        }
    }
    return nearest;
}

static bool is_listed(const char *name, const char *list)
{
    for (const char *found = list; (found = strstr(found, name)); found++)
        if ((found == list || found[-1] == ' ') && found[strlen(name)] == ' ')
            return true;
    return false;
}

const char *dn_spelling_warned(void)
{
    const char *list = getenv(DN_WARNED_VARIABLE);
    return list ? list : "";
}

bool dn_spelling_check(const char *entry, const char *warned)
{
    if (strncmp(entry, PREFIX, strlen(PREFIX)) != 0)
        return false;
    char *name = strndup(entry, strcspn(entry, "="));
    bool warns = name && !is_known(name) && !is_listed(name, warned);
    if (warns)
        dn_warn("%s is not a setting, and is ignored; the nearest is %s", name, nearest_setting(name));
    free(name);
    return warns;
}

void dn_spelling_check_environment(void)
{
    const char *warned = dn_spelling_warned();
    for (char **entry = environ; entry && *entry; entry++)
        dn_spelling_check(*entry, warned);
}
