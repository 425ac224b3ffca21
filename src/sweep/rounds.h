/* One part's values from several fresh workers. Times move in steps from process to process, so one
 * process understates their noise. */
#pragma once

#include "results/part.h"

enum {
    ROUND_COUNT = 4
};

/* Starts zeroed. */
typedef struct {
    Sample *samples[ROUND_COUNT];
    size_t count;
} Rounds;

/* Takes `trial` over. The part gets the cells of the first round, or of a later one that had a
 * fault. */
void rounds_take(Rounds *rounds, Part *part, Part *trial);

/* Gives the part the median and the range of each cell's values without the slowest, and releases
 * the rounds. A time that most workers did not give is left out. */
void rounds_conclude(Rounds *rounds, Part *part, bool is_spoiled);
