/* Changes that turn a launch that fails into one that works. */
#pragma once

#include "model/rules.h"

typedef struct {
    Launch launch;
    char *advice; /* what to do in the program, a sentence for each step */
} Fix;

/* Each fixes every violation, and they differ in how they fix the first. None changes a required
 * block or cluster. The caller frees them, and their advice. */
Fix *fixes_find(const Model *model, const Launch *launch, size_t *count);
