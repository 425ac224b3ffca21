/* What PTX tells without being compiled. */
#pragma once

#include "inspect/found.h"

#include "base/view.h"

bool ptx_is_start(View head);
Target ptx_target(View ptx);
/* 81 for ".version 8.1"; UNKNOWN if it has none. */
int64_t ptx_isa(View ptx);
/* The names of its kernels. */
TextList ptx_entries(View ptx);

/* Adds each kernel as a copy of `like`, with no figures. */
bool ptx_add_names(View ptx, FoundKernel like, FoundKernels *kernels, Error *error);
