/* Triton keeps how it launches a kernel in NAME.json, beside NAME.cubin. */
#include "base/file.h"
#include "base/json.h"
#include "base/memory.h"
#include "inspect/reader.h"

#include <unistd.h>

enum {
    METADATA_LIMIT_BYTES = 1 << 24,
    TENSOR_MEMORY_COLUMNS = 512
};

static bool read_metadata(Reader *reader, json_t *metadata, FoundKernel *like)
{
    int64_t warps;
    int64_t columns;
    if (!json_read_number(metadata, "num_warps", 1, UINT16_MAX, &warps, reader->error) ||
        !json_read_number(metadata, "shared", 0, UINT32_MAX, &like->dynamic_shared_bytes,
                          reader->error) ||
        !json_read_number(metadata, "tmem_size", 0, UINT32_MAX, &columns, reader->error))
        return false;
    if (warps != UNKNOWN)
        like->needs.required_block = (Shape){warps * WARP_THREADS, 1, 1};
    if (columns > TENSOR_MEMORY_COLUMNS)
        like->load_error = (LoadError){
            CAUSE_TENSOR_MEMORY, 0,
            found_keep(reader->kernels, "It needs %ld columns of tensor memory, and an SM has %d.",
                       columns, TENSOR_MEMORY_COLUMNS),
            "Use a smaller BLOCK_N or BLOCK_M, or fewer accumulators."};
    return true;
}

static bool exists(const Reader *reader, const char *path)
{
    return reader->wheel ? wheel_has(reader->wheel, path)
                         : access(path, F_OK) == 0 && !file_is_special(path);
}

static char *with_ending(const char *path, const char *ending)
{
    return text_format("%.*s%s", (int)(strrchr(path, '.') - path), path, ending);
}

/* False if there is no JSON of Triton's. Another tool may write one of that name too, but not
 * Triton's list of a kernel's files. `text` stays NULL if it cannot be read. */
static bool find_metadata(Reader *reader, const char *path, char **text, Error *error)
{
    Bytes bytes = {0};
    if (!exists(reader, path))
        error_set(error, ERROR_INPUT, "%s is missing", path);
    else if (reader->wheel
                 ? wheel_read_text(reader->wheel, path, METADATA_LIMIT_BYTES, &bytes, error)
                 : file_read_text(path, METADATA_LIMIT_BYTES, &bytes, error))
        *text = bytes.data;
    const char *name = basename(path);
    AUTO_FREE char *list = text_format("%.*s__grp__%s", (int)(name - path), path, name);
    return (*text && strstr(*text, "\"num_warps\"")) || exists(reader, list);
}

bool triton_has_compiled(Reader *reader, const char *path)
{
    if (!text_ends_with(path, ".ptx"))
        return false;
    AUTO_FREE char *cubin = with_ending(path, ".cubin");
    AUTO_FREE char *metadata = with_ending(path, ".json");
    AUTO_FREE char *text = NULL;
    return exists(reader, cubin) && find_metadata(reader, metadata, &text, &(Error){0});
}

bool triton_read(Reader *reader, const char *cubin_path, FoundKernel *like)
{
    if (!text_ends_with(cubin_path, ".cubin"))
        return true;
    AUTO_FREE char *path = with_ending(cubin_path, ".json");
    AUTO_FREE char *text = NULL;
    Error unread = {0};
    if (!find_metadata(reader, path, &text, &unread))
        return true;
    if (!text)
        return FAIL_INPUT(reader->error, "%s", unread.message);
    json_t *metadata = json_parse_text(text, METADATA_LIMIT_BYTES, reader->error);
    bool read = metadata && read_metadata(reader, metadata, like);
    json_decref(metadata);
    return read || FAIL_WITHIN(reader->error, "%s", path);
}
