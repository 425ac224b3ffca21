#include "tests/fuzz/fuzz.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

void fuzz_require(bool condition, const char *what)
{
    if (!condition) {
        fprintf(stderr, "not so: %s\n", what);
        abort();
    }
}

const char *fuzz_file(const uint8_t *data, size_t size)
{
    static int descriptor = -1;
    static Phrase path;
    if (descriptor < 0) {
        descriptor = memfd_create("input", 0);
        path = phrase("/proc/self/fd/%d", descriptor);
    }
    fuzz_require(ftruncate(descriptor, 0) == 0 &&
                     pwrite(descriptor, data, size, 0) == (ssize_t)size,
                 "the input can be stored");
    return path.text;
}

FILE *fuzz_sink(void)
{
    static FILE *sink;
    if (!sink)
        sink = fopen("/dev/null", "w");
    return sink;
}

void fuzz_write(Document *document)
{
    static DocumentWriter *const writers[] = {document_write_text, document_write_json,
                                              document_write_junit, document_write_csv};
    document->style.width = 80;
    document_finish(document);
    FOR_EACH (write, writers, COUNT_OF(writers))
        (*write)(fuzz_sink(), document, &(Error){0});
    document_release(document);
}
