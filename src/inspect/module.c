/* The driver's choice among a module's images. */
#include "base/memory.h"
#include "inspect/cubin.h"
#include "inspect/ptx_text.h"
#include "inspect/reader.h"
#include "launch/codes.h"

static bool read_image(Reader *reader, const PackedImage *image, FoundKernel like)
{
    View contents;
    AUTO_FREE char *buffer = NULL;
    if (!image_unpack(image, &contents, &buffer, reader->error))
        return false;
    if (!image->target.is_ptx)
        return cubin_read(contents, &like, reader->kernels, reader->error);
    contents.size = strnlen(contents.data, contents.size);
    return found_has_figures(&like) ? compile_ptx(reader, contents, image, like)
                                    : ptx_add_names(contents, like, reader->kernels, reader->error);
}

static bool read_target(Reader *reader, const Module *module, Target target, FoundKernel like)
{
    like.target = target;
    like.image = image_of(target);
    FOR_EACH (image, module->images, module->image_count)
        if (target_order(image->target, target) == 0 && !read_image(reader, image, like))
            return false;
    return true;
}

static bool add_missing(Reader *reader, const Module *module, FoundKernel like)
{
    int64_t capability = like.gpu->device.capability;
    like.image = IMAGE_NONE;
    like.load_error = found_keep_refusal(reader->kernels, CODE_NO_KERNEL_IMAGE,
                                         targets_refuse_for_gpu(&module->targets, capability));
    if (like.dynamic_shared_bytes != UNKNOWN) {
        like.load_error = (LoadError){CAUSE_NONE};
        like.unjudged_reason =
            "Triton compiles it anew for each kind of GPU, and this cache has no code for that one";
    }
    /* Any image has the names, and a cubin is the quickest to read. */
    const PackedImage *named = module->images;
    FOR_EACH (image, module->images, module->image_count)
        named = named->target.is_ptx ? image : named;
    return read_image(reader, named, like);
}

static bool read_for_own_targets(Reader *reader, const Module *module, FoundKernel like,
                                 bool only_ptx)
{
    const Targets *targets = &module->targets;
    bool has_cubins = !targets->list->is_ptx;
    FOR_EACH (target, targets->list, has_cubins && only_ptx ? 0 : targets->count)
        if (target->is_ptx != has_cubins && !read_target(reader, module, *target, like))
            return false;
    return true;
}

bool module_read(Reader *reader, const Module *module, FoundKernel like, bool only_ptx)
{
    const InspectRequest *request = reader->request;
    like.targets = found_keep_targets(reader->kernels, &module->targets);
    if (module->image_count == 0) {
        like.unjudged_reason =
            "some device code is neither a cubin nor PTX, such as LTO IR; give the linked file";
        return !module->has_other_code || only_ptx ||
               found_add(reader->kernels, &like, reader->error);
    }
    if (request->gpu_count == 0)
        return read_for_own_targets(reader, module, like, only_ptx);
    FOR_EACH (gpu, request->gpus, request->gpu_count) {
        Target chosen = targets_choose(&module->targets, gpu->device.capability);
        like.gpu = gpu;
        if (only_ptx && image_of(chosen) != IMAGE_JIT)
            continue;
        if (!(image_of(chosen) == IMAGE_NONE ? add_missing(reader, module, like)
                                             : read_target(reader, module, chosen, like)))
            return false;
    }
    return true;
}
