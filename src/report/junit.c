#include "report/document.h"

#include "base/escape.h"

#include <string.h>

static void write_attribute(FILE *out, const char *name, const char *value)
{
    fprintf(out, " %s=\"", name);
    escape_markup(out, value);
    fputc('"', out);
}

/* The schema that Jenkins checks has no count of skipped tests at the root. */
static void write_counts(FILE *out, const TestCase *tests, size_t count, bool is_root)
{
    size_t by_conclusion[VERDICT_FAIL + 1] = {0};
    size_t skipped = 0;
    for (size_t i = 0; i < count; i++) {
        by_conclusion[tests[i].conclusion]++;
        skipped += tests[i].skipped;
    }
    fprintf(out, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\"", count,
            by_conclusion[VERDICT_FAIL], by_conclusion[VERDICT_INCOMPLETE]);
    if (!is_root)
        fprintf(out, " skipped=\"%zu\"", skipped);
    fputs(">\n", out);
}

static void write_case(FILE *out, const TestCase *test)
{
    static const char *const elements[] = {
        [VERDICT_PASS] = "system-out", [VERDICT_INCOMPLETE] = "error", [VERDICT_FAIL] = "failure"};
    const char *element = test->skipped ? "skipped" : elements[test->conclusion];
    fputs("    <testcase", out);
    write_attribute(out, "classname", test->suite);
    write_attribute(out, "name", test->name);
    fprintf(out, "><%s", element);
    if (test->skipped || test->conclusion != VERDICT_PASS)
        write_attribute(out, "message",
                        phrase("%.*s", (int)strcspn(test->message, "\n"), test->message).text);
    fputc('>', out);
    escape_markup(out, test->message);
    fprintf(out, "</%s></testcase>\n", element);
}

void document_write_junit(FILE *out, const Document *document)
{
    const TestCase *tests = document->cases;
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites", out);
    write_attribute(out, "name", document->title.text);
    write_counts(out, tests, document->case_count, true);
    for (size_t first = 0, end = 0; first < document->case_count; first = end) {
        while (end < document->case_count && text_equal(tests[end].suite, tests[first].suite))
            end++;
        fputs("  <testsuite", out);
        write_attribute(out, "name", tests[first].suite);
        write_counts(out, tests + first, end - first, false);
        for (size_t i = first; i < end; i++)
            write_case(out, &tests[i]);
        fputs("  </testsuite>\n", out);
    }
    fputs("</testsuites>\n", out);
}
