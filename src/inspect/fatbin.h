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
    View options;    /* of PTX: what its compiler is to be told */
    int64_t ptx_isa; /* 0 for a cubin */
} PackedImage;

/* Starts zeroed. The caller frees the images. */
typedef struct {
    PackedImage *images;
    size_t image_count;
    Targets targets;
    bool has_other_code; /* such as LTO IR, which is neither a cubin nor PTX */
} Module;

/* Moves on to where the next fatbin starts; false if none does. Outside a section of fatbins,
 * `amid_other_data` passes over what only starts like one. */
bool fatbin_find(View *rest, bool amid_other_data);
/* Takes that one off `rest`. */
bool fatbin_take(View *rest, Module *module, Error *error);

/* `buffer` is set if the contents needed one, and the caller frees it. */
bool image_unpack(const PackedImage *image, View *contents, char **buffer, Error *error);
