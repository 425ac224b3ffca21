/* An axis is one numeric field of a launch. */
#pragma once

#include "launch/value.h"

typedef enum {
    ROLE_START,  /* how the kernel is started */
    ROLE_BUILD,  /* how any kernel is compiled */
    ROLE_DEMAND, /* a resource that the kernel uses, which the null kernel cannot */
} AxisRole;

typedef struct {
    const char *name;
    const char *label;
    Unit unit;
    AxisRole role;
    size_t offset;
} Axis;

extern const Axis axes[];
extern const size_t axis_count;

/* NULL if there is none. */
const Axis *axis_find(const char *name);
bool axis_parse(const char *name, const Axis **axis, Error *error);

int64_t axis_get(const Axis *axis, const Launch *launch);

/* Also undoes whatever the new value contradicts, so that the later setting wins. */
void axis_set(const Axis *axis, Launch *launch, int64_t value);

/* Whether setting one would overwrite or undo the other. */
bool axis_conflict(const Axis *a, const Axis *b);
