/* Pictures of what became of each launch. */
#pragma once

#include "plots/picture.h"

/* The inks of such a picture. */
enum {
    INK_PASS,
    INK_ACCEPTED,
    INK_SKIPPED,
    INK_FIRST_CAUSE,
    INK_HOLE = INK_FIRST_CAUSE + CAUSE_UNEXPLAINED - CAUSE_ZERO_DIM,
    INK_SHORTFALL,
    INK_UNEXPLAINED,
    INK_WRONG,
    INK_TIMEOUT,
    INK_CRASHED,
};

/* Every plane of every sweep. The caller frees the list. */
Pictures outcome_pictures(const Results *results);
