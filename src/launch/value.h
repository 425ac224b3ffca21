/* Numbers and shapes as users write them. */
#pragma once

#include "base/text.h"
#include "launch/launch.h"

typedef enum {
    UNIT_COUNT,
    UNIT_BYTES,
    UNIT_VERSION, /* "8.1" is 81 */
} Unit;

/* A whole number, not negative, in decimal or with 0x, and with an optional K, M or G; or a
 * version. */
bool value_parse(const char *text, Unit unit, int64_t *value, Error *error);
Phrase value_text(int64_t value, Unit unit);
/* A count, or `otherwise` if it is UNKNOWN. */
Phrase value_text_or(int64_t value, const char *otherwise);

/* As short as can be without losing a digit: 49152 is "48K". */
Phrase value_short_text(int64_t value, Unit unit);

/* "X", "XxY" or "XxYxZ", or as in a program: "32,32" or "(32, 32, 1)". */
bool shape_parse(const char *text, Shape *shape, Error *error);
Phrase shape_text(Shape shape);
