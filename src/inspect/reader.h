/* The steps from a folder down to a cubin. Each gets `like`: what is known so far of the kernels
 * that it will find. */
#pragma once

#include "inspect/fatbin.h"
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
    bool is_one_of_many; /* so a file that cannot be read is a gap in the answer, and not its end */
    View mapped;         /* the file in hand */
    Wheel *wheel;        /* the archive in hand, or NULL */
    int64_t member_count, unpacked_bytes; /* of it, and all that it holds */
    CompileJob *jobs;                     /* they wait, so that several run side by side */
    size_t job_count, job_bytes;
} Reader;

/* With all that is in it, and below. */
bool folder_read(Reader *reader, const char *path);

/* Any zip archive. */
bool wheel_read(Reader *reader, const char *path, FoundKernel like);
/* Of those that are found in a folder or another archive. Data is often kept in zip form too. */
bool wheel_is_wanted(const char *name, View head);
bool wheel_has(const Wheel *wheel, const char *name);
bool wheel_read_text(Wheel *wheel, const char *name, size_t limit_bytes, Bytes *text, Error *error);

/* Whether a file that starts so may hold device code, other than in a wheel. */
bool binary_is_known(View head);
/* A cubin, fatbin, object, archive, library or executable, or PTX. One without device code adds
 * nothing. */
bool binary_read(Reader *reader, int descriptor, FoundKernel like);
/* If it is one of many, turns the error about a file into a gap. */
bool binary_excuse(Reader *reader, FoundKernel like);

/* Adds what the JSON beside a cubin in Triton's cache says. Another cubin leaves `like` as it is.
 */
bool triton_read(Reader *reader, const char *cubin_path, FoundKernel *like);

/* Whether it is PTX of which that cache has the cubin too. */
bool triton_has_compiled(Reader *reader, const char *path);

/* Takes from a module what each GPU would take. With `only_ptx`, its cubins are known to be
 * superseded. */
bool module_read(Reader *reader, const Module *module, FoundKernel like, bool only_ptx);

/* These queue the work, and compile_finish() ends it. */
bool compile_ptx(Reader *reader, View ptx, const PackedImage *image, FoundKernel like);
bool compile_source(Reader *reader, const char *path, FoundKernel like);
/* After an error it only frees. */
bool compile_finish(Reader *reader);
