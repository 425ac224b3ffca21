#include "inspect/elf_file.h"

#include <stddef.h>

#define FAIL_DAMAGED(error, what) FAIL_INPUT(error, "it is damaged or cut short: " what)

bool elf_is_cubin(View file)
{
    Elf64_Half machine = EM_NONE;
    return view_starts_with(file, ELFMAG) &&
           VIEW_READ(file, offsetof(Elf64_Ehdr, e_machine), machine) && machine == EM_CUDA;
}

bool elf_is_64_bit(View file)
{
    return view_starts_with(file, ELFMAG "\2\1");
}

bool elf_open(View file, ElfFile *elf, Error *error)
{
    *elf = (ElfFile){file, .names = {""}};
    const Elf64_Ehdr *header = &elf->header;
    if (!elf_is_64_bit(file) || !VIEW_READ(file, 0, elf->header))
        return FAIL_DAMAGED(error, "it has no header of a 64-bit ELF file");
    if (header->e_shoff == 0)
        return true;

    /* Numbers that are too large for the header stand in the first section. */
    Elf64_Shdr first;
    if (header->e_shentsize != sizeof first || !VIEW_READ(file, header->e_shoff, first))
        return FAIL_DAMAGED(error, "its section table lies outside it");
    elf->section_count = header->e_shnum ? header->e_shnum : first.sh_size;
    size_t names_index = header->e_shstrndx == SHN_XINDEX ? first.sh_link : header->e_shstrndx;
    Elf64_Shdr names;
    if (elf->section_count > file.size ||
        !view_slice(file, header->e_shoff, elf->section_count * sizeof first, &elf->table))
        return FAIL_DAMAGED(error, "its section table lies outside it");
    return (VIEW_READ(elf->table, names_index * sizeof names, names) &&
            view_slice(file, names.sh_offset, names.sh_size, &elf->names)) ||
           FAIL_DAMAGED(error, "its section names lie outside it");
}

bool elf_section(const ElfFile *elf, size_t index, ElfSection *section, Error *error)
{
    section->name = VIEW_READ(elf->table, index * sizeof section->header, section->header)
                        ? view_string(elf->names, section->header.sh_name)
                        : NULL;
    return section->name || FAIL_DAMAGED(error, "a section or its name is missing");
}

bool elf_contents(const ElfFile *elf, const ElfSection *section, View *contents, Error *error)
{
    const Elf64_Shdr *header = &section->header;
    /* A file of debugging symbols lists the sections that it has left behind. */
    *contents = (View){""};
    return header->sh_type == SHT_NOBITS ||
           view_slice(elf->file, header->sh_offset, header->sh_size, contents) ||
           FAIL_DAMAGED(error, "a section lies outside it");
}

bool elf_find(const ElfFile *elf, const char *name, View *contents, Error *error)
{
    ElfSection section;
    *contents = (View){""};
    for (size_t i = 0; i < elf->section_count; i++)
        if (!elf_section(elf, i, &section, error) ||
            (strcmp(section.name, name) == 0 && !elf_contents(elf, &section, contents, error)))
            return false;
    return true;
}
