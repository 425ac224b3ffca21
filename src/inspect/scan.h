/* One scan of a path, in three layers that each call only the next: walk.c finds files, binary.c
 * finds their device code, and compile.c compiles what is not yet a cubin. Each function gets
 * `like`: what is known so far of the kernels that it will find. */
#pragma once

#include "base/view.h"
#include "inspect/fatbin.h"
#include "inspect/found.h"
#include "inspect/request.h"

#define ZIP_MAGIC "PK\3\4"

enum {
    HEAD_BYTES = 4096 /* of a file: enough to tell its kind */
};

typedef struct CompileJob CompileJob;
typedef struct Wheel Wheel;

typedef struct {
    const InspectRequest *request;
    FoundKernels *kernels;
    Error *error;
    bool is_one_of_many;                  /* so a file that cannot be read does not end the scan */
    View mapped;                          /* the file in hand */
    Wheel *wheel;                         /* the archive in hand, or NULL */
    int64_t member_count, unpacked_bytes; /* of that archive, with those nested in it */
    CompileJob *jobs;                     /* they wait, so that several run side by side */
    size_t job_count, job_bytes;
} Scan;

/* Every binary, wheel and PTX file below a folder. */
bool folder_read(Scan *scan, const char *path);

/* Any zip archive. */
bool wheel_read(Scan *scan, const char *path, FoundKernel like);
/* Adds what the JSON beside a cubin in Triton's cache says. Other files leave `like` as it is. */
bool triton_read(Scan *scan, const char *cubin_path, FoundKernel *like);

/* Whether a file that starts so may hold device code, other than in a wheel. */
bool binary_is_known(View head);
/* A cubin, fatbin, object, archive, library or executable, or PTX. One without device code adds
 * nothing. */
bool binary_read(Scan *scan, int descriptor, FoundKernel like);

/* Reports of ptxas, nvlink and `cuobjdump -res-usage`, however a build tool has wrapped them.
 * `start` was read already. The messages are gathered even if the reports are refused. */
bool build_log_read(Scan *scan, int descriptor, Bytes start, const char *file);

/* These queue the work, and compile_finish() ends it. */
bool compile_ptx(Scan *scan, View ptx, const PackedImage *image, FoundKernel like);
bool compile_source(Scan *scan, const char *path, FoundKernel like);
/* After an error it only frees. */
bool compile_finish(Scan *scan);

/* The kernels of one cubin, with all that they need and declare. */

/* Fails, and names the layout, if it is not one that this reader knows. */
bool cubin_target(View cubin, Target *target, Error *error);

/* Adds each kernel as a copy of `like`, whose target is kept if it has one. If `like` is of a
 * kernel that cannot be judged, only the names are taken. */
bool cubin_read(View cubin, const FoundKernel *like, FoundKernels *kernels, Error *error);

/* What PTX tells without being compiled. */
bool ptx_is_start(View head);
Target ptx_target(View ptx);
/* 81 for ".version 8.1"; UNKNOWN if it has none. */
int64_t ptx_isa(View ptx);
/* The names of its kernels. */
TextList ptx_entries(View ptx);

/* Adds each kernel as a copy of `like`, with no figures. */
bool ptx_add_names(View ptx, FoundKernel like, FoundKernels *kernels, Error *error);
