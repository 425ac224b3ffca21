/* Whose code a file is, by where it lies. */
#pragma once

#include "base/text.h"

/* The Python package or NVIDIA library that it belongs to. Empty for the user's own. */
Phrase library_of(const char *path);

/* The path from its package's name on, or else all of it. */
const char *library_short_path(const char *path);

/* Whether it is where a framework keeps what it compiled for this GPU. */
bool library_is_cache(const char *path);

/* Whether it is one such as cuBLAS, which has other kernels for each kind of GPU. */
bool library_is_nvidias(const char *path);
