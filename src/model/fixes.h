/* Changes that turn a launch that fails into one that works. */
#pragma once

#include "launch/value.h"
#include "model/rules.h"

/* What a rule uses to fix one violation. Another may remain afterwards. */
typedef struct {
    Launch launch;
    Phrase advice;
} FixStep;

struct FixSteps {
    FixStep list[6];
    size_t count;
};

/* Adds a step, and returns its copy of the launch for the caller to change. */
__attribute__((format(printf, 3, 4))) Launch *fix_offer(const Case *at, FixSteps *steps,
                                                        const char *advice, ...);
/* Offer a block of at most this size, or a cluster within the broken limit, in about the same
 * proportions. */
void fix_offer_block(const Case *at, FixSteps *steps, int64_t threads);
void fix_offer_cluster(const Case *at, FixSteps *steps);

/* The largest multiple of `step` on the named axis that is rid of the cause, or UNKNOWN. */
int64_t fix_largest_value(const Case *at, const char *name, int64_t step);

Shape shape_min(Shape a, Shape b);
Shape shape_at_least_one(Shape shape);
/* The largest shape within `volume` whose sides are in about the same proportion. */
Shape shape_shrink(Shape shape, int64_t volume);

typedef struct {
    Launch launch;
    char *advice; /* what to do in the program, a sentence for each step */
} Fix;

/* Each fixes every violation, and they differ in how they fix the first. None changes a required
 * block or cluster. The caller frees them, and their advice. */
Fix *fixes_find(const Model *model, const Launch *launch, size_t *count);
