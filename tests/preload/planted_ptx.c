/* A library for LD_PRELOAD that plants a fault on a real GPU: in any PTX that the driver is to
 * compile, $PLANTED goes before the first $PLANTED_BEFORE. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef int Loader(void *, const char *, void *, void *, unsigned, void *, void *, unsigned);

static Loader *real_load;

static int load(void *library, const char *code, void *options, void *values, unsigned count,
                void *more, void *more_values, unsigned more_count)
{
    const char *marker = getenv("PLANTED_BEFORE");
    const char *place = marker ? strstr(code, marker) : NULL;
    /* The driver may compile it later, so the text is never freed. */
    char *planted = NULL;
    if (place &&
        asprintf(&planted, "%.*s%s\n%s", (int)(place - code), code, getenv("PLANTED"), place) < 0)
        abort();
    return real_load(library, planted ? planted : code, options, values, count, more, more_values,
                     more_count);
}

/* NOLINTNEXTLINE: glibc's names for the parameters are reserved. */
void *dlsym(void *library, const char *name)
{
    void *(*find)(void *, const char *);
    *(void **)&find = dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.34");
    void *address = find(library, name);
    /* The runtime does not ask for it by this name. */
    if (!address || strcmp(name, "cuLibraryLoadData") != 0)
        return address;
    *(void **)&real_load = address;
    return __extension__(void *) load;
}
