/* ranks/java.c: leaves `java` to mpijava, which knows its options. */
#include "ranks/java.h"

#include "support/allocate.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void java_add_classes(command *self)
{
    char *prefix = strcmp(basename(self->file), "java") == 0 ? installation_prefix() : NULL;
    char *wrapper = prefix ? format("%s/bin/mpijava", prefix) : NULL;
    free(prefix);
    if (!wrapper || access(wrapper, X_OK) != 0) {
        free(wrapper);
        return;
    }
    int count = 0;
    while (self->words[count])
        count++;
    self->made_words = allocate(count + 3, sizeof *self->made_words);
    self->made_words[0] = wrapper;
    self->made_words[1] = "--in-place-of";
    self->made_words[2] = self->made[2] = self->file;
    memcpy(self->made_words + 3, self->words + 1, (size_t)count * sizeof *self->words);
    self->words = self->made_words;
    self->file = wrapper;
}
