/* libFuzzer targets. Each reads its input as users' files are read, and then uses what it got. */
#pragma once

#include "report/document.h"

#include "base/text.h"

#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The path of a file in memory that holds the input, until the next call. */
const char *fuzz_file(const uint8_t *data, size_t size);

/* Where output goes that nobody reads. */
FILE *fuzz_sink(void);

/* Aborts, which the fuzzer reports with its input. */
void fuzz_require(bool condition, const char *what);

/* A part of no name, so that no PTX is compiled. */
#define FUZZ_NO_KERNEL "\n"

/* Audits a file, compares it with itself, and writes both in every format. */
void fuzz_audit(const char *path, bool for_models);

/* Writes it in every format that needs no other program, and releases it. */
void fuzz_write(Document *document);
