#include "inspect/fatbin.h"

#include <lz4.h>
#include <zstd.h>

enum {
    KIND_PTX = 1,
    KIND_CUBIN = 2,
    KIND_CONCATENATED = 0x100,
    IMAGE_VERSION = 0x101,
    SEARCH_BYTES = 16 << 20,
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

/* Compilers and loaders hold a fatbin's header as a constant, with no image after it. */
static bool is_fatbin(View start)
{
    FatbinHeader header;
    ImageHeader first;
    return VIEW_READ(start, 0, header) && header.version == 1 &&
           header.header_bytes == sizeof header && VIEW_READ(start, sizeof header, first) &&
           first.version == IMAGE_VERSION;
}

bool fatbin_find(View *rest, bool amid_other_data)
{
    size_t length = strlen(FATBIN_MAGIC);
    const char *end =
        view_from(*rest, SEARCH_BYTES).size ? rest->data + SEARCH_BYTES : rest->data + rest->size;
    for (const char *at;
         (at = memmem(rest->data, (size_t)(end - rest->data), FATBIN_MAGIC, length));) {
        *rest = view_from(*rest, (size_t)(at - rest->data));
        if (!amid_other_data || is_fatbin(*rest))
            return true;
        rest->data += length;
        rest->size -= length;
    }
    size_t searched = (size_t)(end - rest->data);
    /* The next search overlaps this one, as a header may lie across the end. */
    *rest =
        view_from(*rest, searched < rest->size && searched > length ? searched - length : searched);
    return false;
}

/* `entry` starts with the header, from where its options are counted. */
static bool add_image(Module *module, View entry, PackedImage image, Error *error)
{
    ImageHeader header = {0};
    VIEW_READ(entry, 0, header);
    if ((header.kind != KIND_PTX && header.kind != KIND_CUBIN) || header.obfuscation_key) {
        module->targets.has_unknown = true;
        return true;
    }
    uint32_t options[2]; /* an offset and a size */
    if (header.options_offset && VIEW_READ(entry, header.options_offset, options))
        view_slice(entry, options[0], options[1], &image.options);
    image.target = target_of_digits(phrase("%u", header.capability).text);
    if (image.target.capability == UNKNOWN)
        return FAIL_INPUT(error, "unknown fatbin layout: an image is for target %u",
                          header.capability);
    if (header.flags & (FLAG_SPECIFIC | FLAG_FAMILY))
        image.target.suffix = header.flags & FLAG_SPECIFIC ? 'a' : 'f';
    image.target.is_ptx = header.kind == KIND_PTX;
    image.ptx_isa = image.target.is_ptx ? 10 * header.code_major + header.code_minor : 0;
    *ARRAY_PUSH(module->images, module->image_count) = image;
    targets_add(&module->targets, image.target);
    return true;
}

/* It does not state its size, but ends with its name or its options, a NUL and padding. */
static size_t inner_header_bytes(View entry, const ImageHeader *header)
{
    uint32_t options[2] = {0, 0};
    if (header->options_offset)
        VIEW_READ(entry, header->options_offset, options);
    int64_t end = number_max((int64_t)header->name_offset + header->name_bytes,
                             (int64_t)options[0] + options[1]);
    return (size_t)number_max(number_round_up(end + 1, 8), sizeof *header);
}

/* What `nvcc --concat` writes: the headers of several images, which are then packed as one. */
static bool add_concatenated(Module *module, View headers, PackedImage image, Error *error)
{
    uint32_t table[2] = {0, 0}; /* a count and a size */
    VIEW_READ(headers, 0, table);
    View rest = view_from(headers, sizeof table);
    image.is_concatenated = true;
    for (uint32_t i = 0; i < table[0]; i++) {
        ImageHeader header;
        if (!VIEW_READ(rest, 0, header) || header.version != IMAGE_VERSION)
            break;
        image.offset = header.header_bytes;
        image.size = header.padded_bytes;
        if (!add_image(module, rest, image, error))
            return false;
        rest = view_from(rest, inner_header_bytes(rest, &header));
    }
    module->targets.has_unknown |= rest.size > 0 || table[0] == 0;
    return true;
}

static bool take_entry(View *rest, Module *module, Error *error)
{
    ImageHeader header;
    PackedImage image = {.options = {""}};
    if (!VIEW_READ(*rest, 0, header) || header.header_bytes < sizeof header ||
        !view_slice(*rest, header.header_bytes, header.padded_bytes, &image.bytes) ||
        header.packed_bytes > image.bytes.size)
        return FAIL_INPUT(error, "it is damaged: an image runs past the end of its fatbin");
    View entry = {rest->data, header.header_bytes};
    *rest = view_from(*rest, header.header_bytes + image.bytes.size);
    image.packing = header.flags & (PACKED_LZ4 | PACKED_ZSTD | PACKED_OTHERWISE);
    image.size = image.unpacked_bytes = image.packing ? header.unpacked_bytes : image.bytes.size;
    if (image.packing)
        image.bytes.size = header.packed_bytes;
    return header.kind == KIND_CONCATENATED && !header.obfuscation_key
               ? add_concatenated(module, view_from(entry, sizeof header), image, error)
               : add_image(module, entry, image, error);
}

bool fatbin_take(View *rest, Module *module, Error *error)
{
    FatbinHeader header = {0};
    View images;
    if (VIEW_READ(*rest, 0, header) && (header.version != 1 || header.header_bytes < sizeof header))
        return FAIL_INPUT(error, "unknown fatbin layout: version %d; update shmoo", header.version);
    if (!header.version || !view_slice(*rest, header.header_bytes, header.content_bytes, &images))
        return FAIL_INPUT(error, "it is damaged or cut short: a fatbin runs past its end");
    module->whole = (View){rest->data, header.header_bytes + images.size};
    *rest = view_from(*rest, module->whole.size);
    while (images.size)
        if (!take_entry(&images, module, error))
            return false;
    return true;
}

static bool decompress(Module *module, const PackedImage *image, Error *error)
{
    View packed = image->bytes;
    size_t size = image->unpacked_bytes;
    if (image->packing != PACKED_LZ4 && image->packing != PACKED_ZSTD)
        return FAIL_INPUT(error, "unknown fatbin layout: compression %#lx; update shmoo",
                          image->packing);
    if (size > IMAGE_LIMIT_MIB * MIB || packed.size > IMAGE_LIMIT_MIB * MIB)
        return FAIL_INPUT(error, "an image is larger than the limit of %d MiB", IMAGE_LIMIT_MIB);
    free(module->unpacked);
    char *buffer = module->unpacked = memory_take(size + 1);
    size_t got =
        image->packing == PACKED_ZSTD
            ? ZSTD_decompress(buffer, size, packed.data, packed.size)
            : (size_t)LZ4_decompress_safe(packed.data, buffer, (int)packed.size, (int)size);
    module->packed = got == size ? packed.data : NULL;
    return got == size || FAIL_INPUT(error, "it is damaged: its code for %s does not unpack",
                                     target_text(image->target).text);
}

bool module_unpack(Module *module, const PackedImage *image, View *contents, Error *error)
{
    if (image->packing && module->packed != image->bytes.data && !decompress(module, image, error))
        return false;
    View all = image->packing ? (View){module->unpacked, image->unpacked_bytes} : image->bytes;
    return view_slice(all, image->offset, image->size, contents) ||
           FAIL_INPUT(error, "it is damaged: its code for %s lies outside what is packed",
                      target_text(image->target).text);
}

void module_release(Module *module)
{
    free(module->images);
    free(module->unpacked);
}
