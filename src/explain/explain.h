/* All that can be said about one launch. */
#pragma once

#include "base/verdict.h"
#include "inspect/question.h"
#include "inspect/request.h"
#include "launch/axis.h"
#include "launch/backend.h"
#include "model/fixes.h"
#include "model/occupancy.h"
#include "model/unchecked.h"

/* How far one value could grow with the rest unchanged. */
typedef struct {
    const Axis *axis;
    int64_t used, most;
} Headroom;

typedef struct {
    Setup setup;
    Model model;
    Launch launch;
    Cell predicted;
    Violations violations; /* without the merely possible ones, which are warnings */
    TextList warnings;
    Unchecked unchecked;
    Phrase build_failure; /* if not empty, nothing launches */
    bool awaits_link;
    bool never_launches; /* as it was built, whatever the launch */
    Fix *fixes;
    size_t fix_count;
    Headroom *headroom; /* only for a launch that is predicted to work */
    size_t headroom_count;

    /* Set by explain_try(): the stand-in's cell, and then one for each fix. */
    Cell *tried;
} Explanation;

Explanation explain_question(const Setup *setup, const Question *question);
/* For a launch of which everything is known. */
Explanation explain_launch(const Setup *setup, const Launch *launch);

/* Compiles the kernel with each cap that a fix proposes, and adds to the fix what that costs. */
void explain_spills(Explanation *explanation, const FoundKernel *kernel, InspectRequest request);

/* Tries the launch and each fix on generated kernels. Fixes that fail there are withdrawn. */
bool explain_try(Explanation *explanation, Backend *backend, Error *error);

/* Whether the GPU gave a verdict of its own, which then outranks the model's. */
bool explain_is_measured(const Explanation *explanation);
Cell explain_verdict(const Explanation *explanation);
/* INCOMPLETE if it breaks no rule, but one could not be judged. */
Verdict explain_result(const Explanation *explanation);
bool explain_launches(const Explanation *explanation);

void explanation_release(Explanation *explanation);
