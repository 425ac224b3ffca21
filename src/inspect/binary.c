/* Finds the device code in a file, and takes from it the images that the driver would. */
#include "base/file.h"
#include "inspect/elf_file.h"
#include "inspect/scan.h"
#include "launch/codes.h"

#include <ar.h>
#include <errno.h>

static bool read_image(Scan *scan, const PackedImage *image, FoundKernel like)
{
    View contents;
    AUTO_FREE char *buffer = NULL;
    if (!image_unpack(image, &contents, &buffer, scan->error))
        return false;
    if (!image->target.is_ptx)
        return cubin_read(contents, &like, scan->kernels, scan->error);
    contents.size = strnlen(contents.data, contents.size);
    return found_has_figures(&like) ? compile_ptx(scan, contents, image, like)
                                    : ptx_add_names(contents, like, scan->kernels, scan->error);
}

static bool read_target(Scan *scan, const Module *module, Target target, FoundKernel like)
{
    like.target = target;
    like.image = image_of(target);
    FOR_EACH (image, module->images, module->image_count)
        if (target_order(image->target, target) == 0 && !read_image(scan, image, like))
            return false;
    return true;
}

static bool add_missing(Scan *scan, const Module *module, FoundKernel like)
{
    int64_t capability = like.gpu->device.capability;
    like.image = IMAGE_NONE;
    like.load_error = found_keep_load_error(scan->kernels, CODE_NO_KERNEL_IMAGE,
                                            targets_refuse_for_gpu(&module->targets, capability));
    if (like.dynamic_shared_bytes != UNKNOWN) {
        like.load_error = (LoadError){CAUSE_NONE};
        like.unjudged_reason =
            "Triton compiles it anew for each kind of GPU, and this cache has no code for that one";
    }
    /* Any image has the names, and a cubin is the quickest to read. */
    const PackedImage *named = module->images;
    FOR_EACH (image, module->images, module->image_count)
        if (named->target.is_ptx)
            named = image;
    return read_image(scan, named, like);
}

static bool read_for_own_targets(Scan *scan, const Module *module, FoundKernel like, bool only_ptx)
{
    const Targets *targets = &module->targets;
    bool has_cubins = !targets->list->is_ptx;
    if (has_cubins && only_ptx)
        return true;
    FOR_EACH (target, targets->list, targets->count)
        if (target->is_ptx != has_cubins && !read_target(scan, module, *target, like))
            return false;
    return true;
}

/* Takes from a module what each GPU would take. With `only_ptx`, its cubins are known to be
 * superseded. */
static bool module_read(Scan *scan, const Module *module, FoundKernel like, bool only_ptx)
{
    const InspectRequest *request = scan->request;
    like.targets = found_keep_targets(scan->kernels, &module->targets);
    if (module->image_count == 0) {
        like.unjudged_reason =
            "some device code is neither a cubin nor PTX, such as LTO IR; give the linked file";
        return !module->has_other_code || only_ptx || found_add(scan->kernels, &like, scan->error);
    }
    if (request->gpu_count == 0)
        return read_for_own_targets(scan, module, like, only_ptx);
    FOR_EACH (gpu, request->gpus, request->gpu_count) {
        Target chosen = targets_choose(&module->targets, gpu->device.capability);
        like.gpu = gpu;
        if (only_ptx && image_of(chosen) != IMAGE_JIT)
            continue;
        if (!(image_of(chosen) == IMAGE_NONE ? add_missing(scan, module, like)
                                             : read_target(scan, module, chosen, like)))
            return false;
    }
    return true;
}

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

static bool read_fatbins(Scan *scan, View all, Fatbins kind, FoundKernel like)
{
    bool read = true;
    for (View rest = all; read && fatbin_find(&rest, kind == FATBINS_AMID_OTHER_DATA);) {
        Module module = {0};
        read = fatbin_take(&rest, &module, scan->error) &&
               module_read(scan, &module, like, kind == FATBINS_LINKED_ALREADY);
        free(module.images);
        file_forget_pages(scan->mapped);
        if (scan->request->progress)
            scan->request->progress(basename(like.file), all.size - rest.size, all.size);
    }
    return read;
}

static bool read_host_file(Scan *scan, View file, FoundKernel like)
{
    ElfFile elf;
    View loadable;
    View relocatable;
    if (!elf_open(file, &elf, scan->error) ||
        !elf_find(&elf, ".nv_fatbin", &loadable, scan->error) ||
        !elf_find(&elf, "__nv_relfatbin", &relocatable, scan->error))
        return false;
    bool is_linked = loadable.size > 0 && elf.header.e_type != ET_REL;
    return read_fatbins(scan, loadable, FATBINS_TO_LOAD, like) &&
           read_fatbins(scan, relocatable, is_linked ? FATBINS_LINKED_ALREADY : FATBINS_TO_LOAD,
                        like);
}

/* A cubin or PTX on its own is a module of one image. */
static bool read_loose(Scan *scan, View file, FoundKernel like)
{
    PackedImage image = {.bytes = file, .options = {""}};
    if (!elf_is_cubin(file))
        image.target = ptx_target(file);
    else if (!cubin_target(file, &image.target, scan->error))
        return false;
    if (image.target.capability == UNKNOWN)
        return FAIL_INPUT(scan->error, "its PTX has no line such as '.target sm_80'");
    Module module = {&image, 1};
    targets_add(&module.targets, image.target);
    like.is_loose = true;
    return module_read(scan, &module, like, false);
}

static bool read_member(Scan *scan, View file, FoundKernel like)
{
    if (elf_is_cubin(file) || ptx_is_start(view_past_mark(file)))
        return read_loose(scan, view_past_mark(file), like);
    if (elf_is_64_bit(file))
        return read_host_file(scan, file, like);
    return read_fatbins(
        scan, file,
        view_starts_with(file, FATBIN_MAGIC) ? FATBINS_TO_LOAD : FATBINS_AMID_OTHER_DATA, like);
}

static bool read_archive(Scan *scan, View file, FoundKernel like)
{
    for (View rest = view_from(file, SARMAG); rest.size;) {
        struct ar_hdr header;
        View member;
        if (!VIEW_READ(rest, 0, header) ||
            memcmp(header.ar_fmag, ARFMAG, sizeof header.ar_fmag) != 0 ||
            !view_slice(rest, sizeof header,
                        strtoull(phrase("%.10s", header.ar_size).text, NULL, 10), &member))
            return FAIL_INPUT(
                scan->error,
                "it is damaged or cut short: a member runs past the end of the archive");
        if (!read_member(scan, member, like))
            return false;
        rest = view_from(rest, sizeof header + member.size + member.size % 2);
    }
    return true;
}

bool binary_read(Scan *scan, int descriptor, FoundKernel like)
{
    View file;
    if (!file_map(descriptor, &file))
        return FAIL_INPUT(scan->error, "%s", strerror(errno));
    scan->mapped = file;
    bool read;
    if (view_starts_with(file, THIN_ARCHIVE_MAGIC))
        read = FAIL_INPUT(scan->error, "a thin archive only names its objects; give those");
    else if (view_starts_with(file, ARMAG))
        read = read_archive(scan, file, like);
    else
        read = read_member(scan, file, like);
    file_unmap(file);
    return read;
}
