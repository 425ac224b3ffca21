#pragma once

#include "cli/options.h"

/* The launch that the flags give, with the kernel of --from, if any, as built for `capability`. It
 * says on stderr which kernel it took, and gives its name. */
bool from_resolve(const Options *options, int64_t capability, Launch *launch, Phrase *name,
                  Error *error);
