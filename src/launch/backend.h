/* A back end turns launches into cells. There are two: the GPU and the model. */
#pragma once

#include "base/error.h"
#include "launch/cell.h"
#include "launch/launch.h"
#include "launch/setup.h"

enum {
    BATCH_LIMIT = 16384,
    LONGEST_LAUNCH_MS = 3000
};

/* What a set of launches may cost. */
typedef struct {
    int64_t launch_ms; /* a launch expected to run longer is checked, not run */
    bool takes_memory; /* running out of memory is a result, rather than a reason to skip */
} Budget;

typedef struct {
    const Launch *launches;
    Cell *cells;
    size_t count; /* at most BATCH_LIMIT */
    Budget budget;
} Batch;

typedef enum {
    FACT_REGS,
    FACT_STATIC_SHARED,
    FACT_LOCAL,
    FACT_PARAMS,
    FACT_MAX_THREADS,     /* the kernel's own attribute */
    FACT_RESIDENT_BLOCKS, /* on the whole GPU, by the occupancy API */
    FACT_MAX_CLUSTER,     /* by the occupancy API */
    FACT_FREE_BEFORE,
    FACT_FREE_AFTER,
    FACT_FREE_AFTER_REPEAT,
    FACT_STACK_AFTER,
    FACT_SEEN_DYNAMIC_SHARED,
    FACT_COUNT,
    FACT_NONE = FACT_COUNT,
} Fact;

extern const char *const fact_names[FACT_COUNT];

/* One launch looked at closely. */
typedef struct {
    Cell cell;
    int64_t facts[FACT_COUNT];
    char log[512]; /* what the driver or the compiler said */
} Detail;

/* Not reached, with every fact UNKNOWN. */
Detail detail_blank(void);

typedef struct Backend Backend;
struct Backend {
    Setup setup;

    /* Optional. Announces a launch to come, so that kernels can be built side by side. */
    void (*expect)(Backend *backend, const Launch *launch);

    /* Sets the cells that it reaches, also when it fails part of the way. */
    bool (*run)(Backend *backend, const Batch *batch, Error *error);

    bool (*inspect)(Backend *backend, const Launch *launch, Api api, Detail *detail, Error *error);

    /* Optional. The next launch gets a worker that has run nothing yet. */
    void (*renew)(Backend *backend);

    void (*close)(Backend *backend);

    /* Sentences about the run that no cell can hold, such as a compiler's message. */
    char **notes;
    size_t note_count;
};

/* Adds a note, unless it is there already or there are too many to read. */
void backend_note(Backend *backend, const char *text);
void backend_close(Backend *backend);
