/* Which rows of two builds are of the same kernel. */
#pragma once

#include "audit/audit.h"

typedef struct {
    const char *stem, *name; /* without and with its parameters; neither differs between builds */
    const char *file;        /* without its folder or archive */
    bool is_new;
    const AuditRow *row;
} BuildRow;

typedef struct {
    BuildRow *list;
    size_t count;
} BuildRows;

/* One kernel's entries, in the order of their GPUs. They may all be of one build. */
typedef void KernelVisitor(void *context, BuildRows kernel);

/* Takes those of the first one's GPU off the front of a kernel's entries. */
BuildRows pairing_take_gpu(BuildRows *rest);

/* The names last as long as `texts`. */
void pairing_visit(const Audit *before, const Audit *after, FoundKernels *texts,
                   KernelVisitor *visit, void *context);
