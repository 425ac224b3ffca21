/* Where a file keeps its device code. */
#include "base/file.h"
#include "base/memory.h"
#include "inspect/cubin.h"
#include "inspect/elf_file.h"
#include "inspect/ptx_text.h"
#include "inspect/reader.h"

#include <ar.h>
#include <errno.h>

#define WINDOWS_MAGIC "MZ\x90"
#define THIN_ARCHIVE_MAGIC "!<thin>\n"

typedef enum {
    FATBINS_TO_LOAD,
    FATBINS_LINKED_ALREADY, /* only their PTX can still be used */
    FATBINS_AMID_OTHER_DATA,
} Fatbins;

bool binary_is_known(View head)
{
    static const char *const magics[] = {ELFMAG, ARMAG, THIN_ARCHIVE_MAGIC, FATBIN_MAGIC,
                                         WINDOWS_MAGIC};
    FOR_EACH (magic, magics, COUNT_OF(magics))
        if (view_starts_with(head, *magic))
            return true;
    return ptx_is_start(view_past_mark(head));
}

static bool read_fatbins(Reader *reader, View all, Fatbins kind, FoundKernel like)
{
    bool read = true;
    for (View rest = all; read && fatbin_find(&rest, kind == FATBINS_AMID_OTHER_DATA);) {
        Module module = {0};
        read = fatbin_take(&rest, &module, reader->error) &&
               module_read(reader, &module, like, kind == FATBINS_LINKED_ALREADY);
        free(module.images);
        file_forget_pages(reader->mapped);
        if (reader->request->progress)
            reader->request->progress(basename(like.file), all.size - rest.size, all.size);
    }
    return read;
}

static bool read_host_file(Reader *reader, View file, FoundKernel like)
{
    ElfFile elf;
    View loadable = {""};
    View relocatable = {""};
    if (!elf_open(file, &elf, reader->error))
        return false;
    for (size_t i = 0; i < elf.section_count; i++) {
        ElfSection section;
        if (!elf_section(&elf, i, &section, reader->error))
            return false;
        View *contents = text_equal(section.name, ".nv_fatbin")       ? &loadable
                         : text_equal(section.name, "__nv_relfatbin") ? &relocatable
                                                                      : NULL;
        if (contents && !elf_contents(&elf, &section, contents, reader->error))
            return false;
    }
    bool is_linked = loadable.size > 0 && elf.header.e_type != ET_REL;
    return read_fatbins(reader, loadable, FATBINS_TO_LOAD, like) &&
           read_fatbins(reader, relocatable, is_linked ? FATBINS_LINKED_ALREADY : FATBINS_TO_LOAD,
                        like);
}

/* A cubin or PTX on its own is a module of one image. */
static bool read_loose(Reader *reader, View file, FoundKernel like)
{
    PackedImage image = {.bytes = file, .options = {""}};
    if (!elf_is_cubin(file))
        image.target = ptx_target(file);
    else if (!cubin_target(file, &image.target, reader->error))
        return false;
    if (image.target.capability == UNKNOWN)
        return FAIL_INPUT(reader->error, "its PTX has no line such as '.target sm_80'");
    Module module = {&image, 1};
    targets_add(&module.targets, image.target);
    like.is_loose = true;
    return module_read(reader, &module, like, false);
}

static bool read_member(Reader *reader, View file, FoundKernel like)
{
    if (elf_is_cubin(file) || ptx_is_start(view_past_mark(file)))
        return read_loose(reader, view_past_mark(file), like);
    if (elf_is_64_bit(file))
        return read_host_file(reader, file, like);
    return read_fatbins(
        reader, file,
        view_starts_with(file, FATBIN_MAGIC) ? FATBINS_TO_LOAD : FATBINS_AMID_OTHER_DATA, like);
}

static bool read_archive(Reader *reader, View file, FoundKernel like)
{
    for (View rest = view_from(file, SARMAG); rest.size;) {
        struct ar_hdr header;
        View member;
        if (!VIEW_READ(rest, 0, header) ||
            memcmp(header.ar_fmag, ARFMAG, sizeof header.ar_fmag) != 0 ||
            !view_slice(rest, sizeof header,
                        strtoull(phrase("%.10s", header.ar_size).text, NULL, 10), &member))
            return FAIL_INPUT(
                reader->error,
                "it is damaged or cut short: a member runs past the end of the archive");
        if (!read_member(reader, member, like))
            return false;
        rest = view_from(rest, sizeof header + member.size + member.size % 2);
    }
    return true;
}

bool binary_read(Reader *reader, int descriptor, FoundKernel like)
{
    View file;
    if (!file_map(descriptor, &file))
        return FAIL_INPUT(reader->error, "%s", strerror(errno));
    reader->mapped = file;
    bool read = view_starts_with(file, THIN_ARCHIVE_MAGIC)
                    ? FAIL_INPUT(reader->error, "a thin archive only names its objects; give those")
                : view_starts_with(file, ARMAG) ? read_archive(reader, file, like)
                                                : read_member(reader, file, like);
    file_unmap(file);
    return read;
}

bool binary_excuse(Reader *reader, FoundKernel like)
{
    if (!reader->is_one_of_many || reader->error->kind != ERROR_INPUT)
        return false;
    like.unjudged_reason =
        found_keep(reader->kernels, "%s was not read: %s", like.file, reader->error->message);
    *reader->error = (Error){0};
    return found_add(reader->kernels, &like, reader->error);
}
