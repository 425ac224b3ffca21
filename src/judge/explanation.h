/* A judgement, with what a person needs beside it: fixes, warnings and headroom. */
#pragma once

#include "judge/judgement.h"
#include "model/fixes.h"

/* How far one value could grow with the rest unchanged. */
typedef struct {
    const Axis *axis;
    int64_t used, most;
} Headroom;

typedef struct {
    Setup setup;
    Model model;
    Launch launch;
    Judgement judgement;
    Violations broken; /* the judgement's, less the merely possible ones, which are warnings */
    TextList warnings;
    bool never_launches; /* as it was built, whatever the launch */
    Fix *fixes;
    size_t fix_count;
    Headroom *headroom; /* only for a launch that is predicted to work */
    size_t headroom_count;
    Cell *tried; /* on a GPU: the launch's cell, then one for each fix. NULL if none was tried */
} Explanation;

#define EXPLANATION_WARN(explanation, ...)                                                         \
    TEXT_LIST_ADD(&(explanation)->warnings, text_format(__VA_ARGS__))

Explanation explain_question(const Setup *setup, const Question *question);
/* For a launch of which everything is known. */
Explanation explain_launch(const Setup *setup, const Launch *launch);
void explanation_release(Explanation *explanation);

/* The limits that are broken, the fixes and the warnings. */
void explanation_write_reasons(FILE *out, const Explanation *explanation);
json_t *explanation_reasons_to_json(const Explanation *explanation);

/* Headroom and occupancy. For a launch that fails, the text and the object are empty. */
void explanation_write_headroom(FILE *out, const Explanation *explanation);
json_t *explanation_headroom_to_json(const Explanation *explanation);
