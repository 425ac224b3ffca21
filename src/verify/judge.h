/* The model that judges a run. */
#pragma once

#include "model/model.h"
#include "results/results.h"

/* The documented and reported limits or, for a GPU that no table knows, the inferred ones. */
Model judge_of(const Results *results);

/* Names each rejection's cause again by that model, which exists only once the run is over. */
void judge_name_causes(Results *results);
