/* Where the launches of a plane stop working, in words. */
#pragma once

#include "plots/caption.h"

/* "64 registers", or "block x = 64". */
Phrase caption_amount(const Range *range, size_t position);

/* For a plane in which every cell either works or breaks a rule. */
Caption caption_limits(const Picture *picture, size_t working, size_t rejected);
