/* Kernels of which the same is to be said, so that it is said once. */
#pragma once

#include "base/table.h"
#include "base/text.h"

typedef struct Group Group;

/* Starts zeroed. */
typedef struct {
    Group **list;
    size_t count;
    void *index;
} Groups;

/* The symbol must outlive the groups. */
__attribute__((format(printf, 3, 4))) void groups_add(Groups *groups, const char *symbol,
                                                      const char *format, ...);

/* An entry for each, with its first kernels or else with `all`. It releases the groups. */
Table groups_finish(Groups *groups, bool all);

/* A last row that says how many were left out, if any were. */
void groups_add_rest(Table *table, size_t count);
