/* Pictures of what became of each launch. */
#pragma once

#include "plots/picture.h"

/* Every plane of every sweep. The caller frees the list. */
Pictures outcome_pictures(const Results *results);
