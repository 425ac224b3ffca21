/* Finds the device code in a file, and takes from it the images that the driver would. */
#include "base/file.h"
#include "inspect/elf_file.h"
#include "inspect/scan.h"
#include "launch/codes.h"

#include <ar.h>
#include <errno.h>
#include <fnmatch.h>
#include <limits.h>

enum {
    LARGE_BYTES = 1 << 20,
    CONCAT_CUDA = 134,
    DATA_PTX_BYTES = 1 << 19 /* cuFFT has 400 MB, which would take ptxas a quarter of an hour */
};

static bool read_image(Scan *scan, Module *module, const PackedImage *image, FoundKernel like)
{
    View contents;
    if (!module_unpack(module, image, &contents, scan->error))
        return false;
    if (!image->target.is_ptx)
        return cubin_read(contents, &like, scan->kernels, scan->error);
    contents.size = strnlen(contents.data, contents.size);
    return found_has_figures(&like) ? compile_ptx(scan, contents, image, like)
                                    : ptx_add_names(contents, like, scan->kernels, scan->error);
}

/* Toolkit 13.4 brought --concat, and the driver for 13.0 loads nothing that was packed so. */
static bool is_newer_than_driver(const PackedImage *image, const Setup *gpu)
{
    return image->is_concatenated && gpu && gpu->driver_cuda != UNKNOWN &&
           gpu->driver_cuda < CONCAT_CUDA;
}

static bool read_target(Scan *scan, Module *module, Target target, FoundKernel like)
{
    like.target = target;
    like.image = image_of(target);
    FOR_EACH (image, module->images, module->image_count) {
        if (target_order(image->target, target) != 0)
            continue;
        if (is_newer_than_driver(image, like.gpu) && !scan->request->is_for_driver)
            like.unjudged_reason = "it was packed by nvcc --concat, which this driver may be too "
                                   "old to load. --via dry asks the driver";
        if (!read_image(scan, module, image, like))
            return false;
    }
    return true;
}

static bool add_missing(Scan *scan, Module *module, FoundKernel like)
{
    int64_t capability = like.gpu->device.capability;
    like.image = IMAGE_NONE;
    like.unjudged_reason = like.dynamic_shared_bytes == UNKNOWN
                               ? targets_doubt(&module->targets, capability)
                               : "Triton compiles it anew for each kind of GPU, and this cache has "
                                 "no code for that one";
    like.load_error = (LoadError){CAUSE_NONE};
    if (!like.unjudged_reason)
        like.load_error =
            found_keep_load_error(scan->kernels, CODE_NO_KERNEL_IMAGE,
                                  targets_refuse_for_gpu(&module->targets, capability));
    /* Any image has the names, and a cubin is the quickest to read. */
    const PackedImage *named = module->images;
    FOR_EACH (image, module->images, module->image_count)
        if (named->target.is_ptx)
            named = image;
    return read_image(scan, module, named, like);
}

static bool read_for_own_targets(Scan *scan, Module *module, FoundKernel like, bool only_ptx)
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

static bool read_for_gpus(Scan *scan, Module *module, FoundKernel like, bool only_ptx)
{
    const InspectRequest *request = scan->request;
    if (module->image_count == 0) {
        like.unjudged_reason =
            "some device code is neither a cubin nor PTX; for LTO IR give the linked file, and for "
            "other code --via dry asks the driver";
        return !module->targets.has_unknown || only_ptx ||
               found_add(scan->kernels, &like, scan->error);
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

/* Takes from a module what each GPU would take. With `only_ptx`, its cubins are known to be
 * superseded. */
static bool module_read(Scan *scan, Module *module, FoundKernel like, bool only_ptx)
{
    like.targets = found_keep_targets(scan->kernels, &module->targets);
    if (!scan_take_module(scan, module->whole, &like))
        return false;
    if (read_for_gpus(scan, module, like, only_ptx))
        return true;
    /* The driver may know a layout that is too new for this reader. */
    return scan->request->is_for_driver && scan_add_unread(scan, like);
}

typedef enum {
    FATBINS_TO_LOAD,
    FATBINS_LINKED_ALREADY, /* only their PTX can still be used */
    FATBINS_AMID_OTHER_DATA,
} Fatbins;

/* Whether it is PTX alone, beyond what is compiled unasked of a file's data. */
static bool is_left_uncompiled(Scan *scan, const Module *module)
{
    const InspectRequest *request = scan->request;
    if (!module->image_count || !module->targets.list->is_ptx || request->name_part ||
        request->names)
        return false;
    bool is_beyond = scan->data_ptx_bytes > DATA_PTX_BYTES;
    scan->data_ptx_bytes += module->images->size;
    return is_beyond;
}

static bool read_fatbin(Scan *scan, View *rest, Fatbins kind, FoundKernel like)
{
    SCOPED(Module, module) module = {0};
    if (!fatbin_take(rest, &module, scan->error))
        return false;
    if (kind != FATBINS_AMID_OTHER_DATA || !is_left_uncompiled(scan, &module))
        return module_read(scan, &module, like, kind == FATBINS_LINKED_ALREADY);
    like.unjudged_reason = "it keeps much PTX among its data, and only the first was compiled; "
                           "--kernel chooses what is, and --kernel '' chooses all";
    return found_add(scan->kernels, &like, scan->error);
}

static bool read_fatbins(Scan *scan, View all, Fatbins kind, FoundKernel like)
{
    bool read = true;
    for (View rest = all; read && rest.size;) {
        if (fatbin_find(&rest, kind == FATBINS_AMID_OTHER_DATA))
            read = read_fatbin(scan, &rest, kind, like);
        if (all.size > LARGE_BYTES)
            file_forget_pages(scan->mapped);
        if (all.size > LARGE_BYTES && scan->request->progress)
            scan->request->progress(basename(like.file), all.size - rest.size, all.size);
    }
    return read;
}

/* Libraries such as cuFFT keep fatbins among their data, and hand them to the driver themselves. */
static bool read_host_file(Scan *scan, View file, FoundKernel like)
{
    ElfFile elf;
    View loadable;
    if (!elf_open(file, &elf, scan->error) || !elf_find(&elf, ".nv_fatbin", &loadable, scan->error))
        return false;
    bool is_linked = loadable.size > 0 && elf.header.e_type != ET_REL;
    bool read = elf.section_count > 0 || read_fatbins(scan, file, FATBINS_AMID_OTHER_DATA, like);
    for (size_t i = 0; read && i < elf.section_count; i++) {
        ElfSection section;
        View contents;
        if (!elf_section(&elf, i, &section, scan->error))
            return false;
        if (section.header.sh_type != SHT_PROGBITS || text_starts_with(section.name, ".debug"))
            continue;
        Fatbins kind = FATBINS_AMID_OTHER_DATA;
        if (text_equal(section.name, ".nv_fatbin"))
            kind = FATBINS_TO_LOAD;
        else if (text_equal(section.name, "__nv_relfatbin"))
            kind = is_linked ? FATBINS_LINKED_ALREADY : FATBINS_TO_LOAD;
        read = elf_contents(&elf, &section, &contents, scan->error) &&
               read_fatbins(scan, contents, kind, like);
    }
    return read;
}

/* A cubin or PTX on its own is a module of one image. */
static bool read_loose(Scan *scan, View file, FoundKernel like)
{
    PackedImage image = {.bytes = file, .size = file.size, .options = {""}};
    if (!elf_is_cubin(file))
        image.target = ptx_target(file);
    else if (!cubin_target(file, &image.target, scan->error))
        return scan->request->is_for_driver && scan_take_module(scan, file, &like) &&
               scan_add_unread(scan, like);
    if (image.target.capability == UNKNOWN)
        return FAIL_INPUT(scan->error, "its PTX has no line such as '.target sm_80'");
    Module module = {file, &image, 1};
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
    if (fnmatch("*.ptx", like.file, FNM_CASEFOLD) == 0)
        return FAIL_INPUT(scan->error, "its PTX does not start with a line such as '.version 8.0'");
    return read_fatbins(
        scan, file,
        view_starts_with(file, FATBIN_MAGIC) ? FATBINS_TO_LOAD : FATBINS_AMID_OTHER_DATA, like);
}

/* A long one is an offset in the member "//". Each ends with a slash. */
static View member_name(const struct ar_hdr *header, View long_names)
{
    View name = {header->ar_name, sizeof header->ar_name};
    if (*name.data == '/')
        name = view_from(long_names, strtoul(phrase("%.15s", name.data + 1).text, NULL, 10));
    const char *end = memchr(name.data, '/', name.size);
    return (View){name.data, end ? (size_t)(end - name.data) : 0};
}

static bool read_archive(Scan *scan, View file, FoundKernel like)
{
    const char *archive = like.file;
    View long_names = {""};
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
        long_names = memcmp(header.ar_name, "//", 2) == 0 ? member : long_names;
        View name = member_name(&header, long_names);
        like.file = found_keep(scan->kernels, "%s:%.*s", archive,
                               (int)number_min((int64_t)name.size, NAME_MAX), name.data);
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
    scan->data_ptx_bytes = 0;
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
