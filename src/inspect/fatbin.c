#include "inspect/fatbin.h"

#include <lz4.h>
#include <zstd.h>

enum {
    KIND_PTX = 1,
    KIND_CUBIN = 2,
    PACKED_OTHERWISE = 0x5000,
    PACKED_LZ4 = 0x2000,
    PACKED_ZSTD = 0x8000,
    FLAG_SPECIFIC = 0x100000,
    FLAG_FAMILY = 0x200000,
    IMAGE_LIMIT_MIB = 1024
};

typedef struct {
    uint32_t magic;
    uint16_t version, header_bytes;
    uint64_t content_bytes;
} FatbinHeader;

typedef struct {
    uint16_t kind, version;
    uint32_t header_bytes;
    uint64_t padded_bytes;
    uint32_t packed_bytes, options_offset;
    uint16_t code_minor, code_major;
    uint32_t capability, name_offset, name_bytes;
    uint64_t flags, obfuscation_key, unpacked_bytes;
} ImageHeader;

bool fatbin_find(View *rest, bool amid_other_data)
{
    static const char head[] = FATBIN_MAGIC "\1\0\x10"; /* with its version and header size */
    const char *start =
        memmem(rest->data, rest->size, head, amid_other_data ? sizeof head : strlen(FATBIN_MAGIC));
    *rest = view_from(*rest, start ? (size_t)(start - rest->data) : rest->size);
    return start != NULL;
}

static bool take_image(View *rest, Module *module, Error *error)
{
    ImageHeader header;
    PackedImage image = {.options = {""}};
    if (!VIEW_READ(*rest, 0, header) || header.header_bytes < sizeof header ||
        !view_slice(*rest, header.header_bytes, header.padded_bytes, &image.bytes) ||
        header.packed_bytes > image.bytes.size)
        return FAIL_INPUT(error, "it is damaged: an image runs past the end of its fatbin");
    uint32_t options[2]; /* an offset and a size */
    if (header.options_offset && VIEW_READ(*rest, header.options_offset, options))
        view_slice(*rest, options[0], options[1], &image.options);
    *rest = view_from(*rest, header.header_bytes + image.bytes.size);
    if ((header.kind != KIND_PTX && header.kind != KIND_CUBIN) || header.obfuscation_key) {
        module->has_other_code = true;
        return true;
    }
    image.target = target_of_digits(phrase("%u", header.capability).text);
    if (image.target.capability == UNKNOWN)
        return FAIL_INPUT(error, "unknown fatbin layout: an image is for target %u",
                          header.capability);
    if (header.flags & (FLAG_SPECIFIC | FLAG_FAMILY))
        image.target.suffix = header.flags & FLAG_SPECIFIC ? 'a' : 'f';
    image.target.is_ptx = header.kind == KIND_PTX;
    image.ptx_isa = image.target.is_ptx ? 10 * header.code_major + header.code_minor : 0;
    image.packing = header.flags & (PACKED_LZ4 | PACKED_ZSTD | PACKED_OTHERWISE);
    image.unpacked_bytes = header.unpacked_bytes;
    if (image.packing)
        image.bytes.size = header.packed_bytes;
    *ARRAY_PUSH(module->images, module->image_count) = image;
    targets_add(&module->targets, image.target);
    return true;
}

bool fatbin_take(View *rest, Module *module, Error *error)
{
    FatbinHeader header = {0};
    View images;
    if (VIEW_READ(*rest, 0, header) && (header.version != 1 || header.header_bytes < sizeof header))
        return FAIL_INPUT(error, "unknown fatbin layout: version %d; update shmoo", header.version);
    if (!header.version || !view_slice(*rest, header.header_bytes, header.content_bytes, &images))
        return FAIL_INPUT(error, "it is damaged or cut short: a fatbin runs past its end");
    *rest = view_from(*rest, header.header_bytes + images.size);
    while (images.size)
        if (!take_image(&images, module, error))
            return false;
    return true;
}

bool image_unpack(const PackedImage *image, View *contents, char **buffer, Error *error)
{
    View packed = *contents = image->bytes;
    size_t size = image->unpacked_bytes;
    *buffer = NULL;
    if (!image->packing)
        return true;
    if (image->packing != PACKED_LZ4 && image->packing != PACKED_ZSTD)
        return FAIL_INPUT(error, "unknown fatbin layout: compression %#lx; update shmoo",
                          image->packing);
    if (size > IMAGE_LIMIT_MIB * MIB || packed.size > IMAGE_LIMIT_MIB * MIB)
        return FAIL_INPUT(error, "an image is larger than the limit of %d MiB", IMAGE_LIMIT_MIB);
    *buffer = memory_take(size + 1);
    *contents = (View){*buffer, size};
    size_t got =
        image->packing == PACKED_ZSTD
            ? ZSTD_decompress(*buffer, size, packed.data, packed.size)
            : (size_t)LZ4_decompress_safe(packed.data, *buffer, (int)packed.size, (int)size);
    return got == size || FAIL_INPUT(error, "it is damaged: its code for %s does not unpack",
                                     target_text(image->target).text);
}
