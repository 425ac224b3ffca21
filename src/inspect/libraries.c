#include "inspect/libraries.h"

/* Code that is not the user's, and in no package's folder. */
static const struct {
    const char *mark, *name;
} others[] = {
    {"/lib/python3.", "Python"},
    {"/lib64/python3.", "Python"},
    {"<frozen ", "Python"},
    {"/torchinductor_", "torch.compile"},
};

bool library_is_nvidias(const char *path)
{
    static const char *const starts[] = {"libcublas", "libcudnn",    "libcufft",    "libcurand",
                                         "libnccl",   "libcusolver", "libcusparse", "libcutensor",
                                         "libnpp",    "libnvinfer",  "libnvjpeg"};
    FOR_EACH (start, starts, COUNT_OF(starts))
        if (text_starts_with(basename(path), *start))
            return true;
    return false;
}

const char *library_short_path(const char *path)
{
    static const char *const folders[] = {"/site-packages/", "/dist-packages/"};
    FOR_EACH (folder, folders, COUNT_OF(folders))
        if (strstr(path, *folder))
            return strstr(path, *folder) + strlen(*folder);
    return path;
}

Phrase library_of(const char *path)
{
    const char *name = library_is_nvidias(path) ? basename(path) : library_short_path(path);
    if (name != path)
        return phrase("%.*s", (int)strcspn(name, "/."), name);
    FOR_EACH (other, others, COUNT_OF(others))
        if (strstr(path, other->mark))
            return phrase("%s", other->name);
    return (Phrase){""};
}

bool library_is_cache(const char *path)
{
    return strstr(path, "/torchinductor_") || strstr(path, "/.triton/") || strstr(path, "/.cupy/");
}
