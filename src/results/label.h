#pragma once

#include "base/text.h"

/* What a sweep, an edge or an observation is called. Probe and name identify it. */
typedef struct {
    char *probe;
    char *name;
    char *title;
} Label;

Label label_new(const char *probe, const char *name, const char *title);
void label_release(Label *label);
bool label_equal(const Label *a, const Label *b);

/* "probe/name". */
Phrase label_id(const Label *label);
