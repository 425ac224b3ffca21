/* Counting the blocks that are on each SM at once. */
#pragma once

#include "gpu/group.h"

/* Fills in the samples of the channel's quantity. False if the context is lost. */
bool residency_measure(const Group *group);
