/* How one launch fared in two runs. */
#pragma once

#include "model/model.h"
#include "results/results.h"

/* From the least to the most serious. */
typedef enum {
    SHIFT_NONE,
    SHIFT_ADDED,  /* measured only in the newer run */
    SHIFT_MEMORY, /* differs only as the free memory does */
    SHIFT_FLAKE,  /* differed once, but not when tried again */
    SHIFT_GAINED,
    SHIFT_MISSING,
    SHIFT_RECODED, /* fails in both, with another error or at another stage */
    SHIFT_LOST,
    SHIFT_FAULT, /* in the newer run, whatever the older did */
    SHIFT_COUNT,
} Shift;

/* The models of the two runs, which know how much memory each had. */
typedef struct {
    Model old, new;
} Sides;

Sides sides_of(const Results *old, const Results *new);

/* A rejection's cause is the model's word, so it is not compared. */
Shift shift_between(const Sides *sides, const Launch *launch, Cell old, Cell new);

/* Whether it is a change in what the GPU does. */
bool shift_is_change(Shift shift);

/* A stretch of cells that did not stay the same. */
typedef struct {
    size_t first, count;
    Cell old, new;
    Shift shift;
} Stretch;

/* Moves `stretch` on to the next one before cell `end`, in two comparable sweeps. Start with an
 * empty stretch at the first cell of interest. It steps by runs, so equal sweeps cost little. */
bool shift_next_stretch(const Sides *sides, const Sweep *old, const Sweep *new, size_t end,
                        Stretch *stretch);
