/* A fatbin: one module's code for several targets. Its index is read here, and not through
 * cuobjdump, which unpacks everything just to list it, and shows neither where a module ends nor an
 * 'f'. */
#pragma once

#include "base/view.h"
#include "model/targets.h"

#define FATBIN_MAGIC "\x50\xed\x55\xba"

typedef struct {
    Target target;
    View bytes;
    uint64_t packing, unpacked_bytes;
    uint64_t offset, size; /* within what is unpacked, which may hold several images */
    View options;          /* of PTX: what its compiler is to be told */
    int64_t ptx_isa;       /* 0 for a cubin */
    bool is_concatenated;
} PackedImage;

/* Starts zeroed. */
typedef struct {
    View whole; /* as the driver takes it */
    PackedImage *images;
    size_t image_count;
    Targets targets;
    const char *packed; /* what was unpacked last */
    char *unpacked;
} Module;

/* Moves on to where the next fatbin starts. False if none does within the next few megabytes, which
 * it then takes off `rest`. Outside a section of fatbins, `amid_other_data` passes over what only
 * starts like one. */
bool fatbin_find(View *rest, bool amid_other_data);
/* Takes that one off `rest`. */
bool fatbin_take(View *rest, Module *module, Error *error);

/* The contents last until the next call. */
bool module_unpack(Module *module, const PackedImage *image, View *contents, Error *error);
void module_release(Module *module);
