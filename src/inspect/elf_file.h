/* The sections of a 64-bit ELF file: a cubin, or the host file that carries one. */
#pragma once

#include "base/error.h"
#include "base/view.h"

#include <elf.h>

typedef struct {
    View file, table, names;
    Elf64_Ehdr header;
    size_t section_count;
} ElfFile;

typedef struct {
    Elf64_Shdr header;
    const char *name;
} ElfSection;

/* Whether it is an ELF file for an NVIDIA GPU, in any layout. */
bool elf_is_cubin(View file);
bool elf_is_64_bit(View file);

bool elf_open(View file, ElfFile *elf, Error *error);
bool elf_section(const ElfFile *elf, size_t index, ElfSection *section, Error *error);
bool elf_contents(const ElfFile *elf, const ElfSection *section, View *contents, Error *error);
/* The contents of the section of that name. Empty if there is none. */
bool elf_find(const ElfFile *elf, const char *name, View *contents, Error *error);
