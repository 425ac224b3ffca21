/* Edge search over any back end. */
#pragma once

#include "model/model.h"
#include "results/edge.h"

enum {
    SEARCH_ROUND_LIMIT = 8
};

/* The edge that the model predicts for the same search. Release it with part_release(). */
Edge search_predict(const Edge *edge, const Model *model);

/* Where to look first: both ends, both sides of the predicted edge, and some way past it. */
size_t search_opening(const Edge *edge, const Model *model, int64_t values[SEARCH_ROUND_LIMIT]);

/* Adds trials until two adjacent ones enclose the edge, or no more can be learnt. */
bool search_edge(Edge *edge, const Model *model, Backend *backend, Error *error);
