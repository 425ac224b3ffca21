/* The ways to mend one violation. Another may remain afterwards. */
#pragma once

#include "model/rules.h"

typedef struct {
    Launch launch;
    Phrase advice;
} Remedy;

/* The likeliest first. */
typedef struct {
    Remedy list[6];
    size_t count;
} Remedies;

Remedies remedies_for(const Model *model, const Launch *launch, const Violation *violation);

/* Whether the shared size looks like the kernel's static size, passed again as dynamic. */
bool remedies_suspect_double_shared(const Launch *launch);
