/* Text files built into the binary, with {{name}} blanks. */
#pragma once

#include "base/text.h"

/* Defines `const char name[]` as the contents of a file, given from the repository's root. */
#define EMBED(name, path)                                                                          \
    __asm__(".pushsection .rodata\n" #name ":\n.incbin \"" path "\"\n.byte 0\n.popsection");       \
    extern const char(name)[] __attribute__((visibility("hidden")))

/* A blank is filled by `text` as it is, or by calling `write`. A list ends with a NULL name. */
typedef struct {
    const char *name;
    const char *text;
    void (*write)(FILE *out, const void *context);
} Blank;

/* The caller frees the text. */
Bytes template_text(const char *template, const Blank *blanks, const void *context);
