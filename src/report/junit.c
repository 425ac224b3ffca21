/* A test case for each check, in a suite for each device. A failure is <failure>, and what could
 * not be judged <error>. A note, and what is waived, is skipped. */
#include "report/document.h"

#include "base/escape.h"
#include "report/groups.h"

static void write_attribute(FILE *out, const char *name, const char *value)
{
    fprintf(out, " %s=\"", name);
    escape_markup(out, value);
    fputc('"', out);
}

static bool is_skipped(const Check *check)
{
    return check->is_note || check->waived;
}

/* The schema that Jenkins checks has no count of skipped tests at the root. */
static void write_counts(FILE *out, TextGroup *const *suites, size_t count, bool is_root)
{
    size_t by_verdict[VERDICT_COUNT] = {0};
    size_t tests = 0;
    size_t skipped = 0;
    FOR_EACH (suite, suites, count) {
        tests += (*suite)->count;
        FOR_EACH (check, (*suite)->items, (*suite)->count) {
            by_verdict[check_counts_as(*check)]++;
            skipped += is_skipped(*check);
        }
    }
    fprintf(out, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\"", tests, by_verdict[VERDICT_FAIL],
            by_verdict[VERDICT_INCOMPLETE]);
    if (!is_root)
        fprintf(out, " skipped=\"%zu\"", skipped);
    fputs(">\n", out);
}

/* GitLab counts only the first case of a name, and two symbols can demangle alike. */
static char *case_name(const Check *check, json_t *taken)
{
    AUTO_FREE char *subject = check->symbol ? check_title(check) : text_copy(check->id);
    char *name = text_format("%s %s", check->kind, subject);
    if (check->device)
        text_append(&name, " on %s", check->device->label.text);
    json_int_t count = json_integer_value(json_object_get(taken, name)) + 1;
    json_object_set_new_nocheck(taken, name, json_integer(count));
    if (count > 1)
        text_append(&name, " (%lld)", count);
    return name;
}

static void write_case(FILE *out, const Check *check, const char *suite, json_t *taken)
{
    static const char *const elements[] = {
        [VERDICT_PASS] = "system-out", [VERDICT_INCOMPLETE] = "error", [VERDICT_FAIL] = "failure"};
    const char *element = is_skipped(check) ? "skipped" : elements[check->verdict];
    AUTO_FREE char *name = case_name(check, taken);
    AUTO_FREE char *message = check_sentence(check);
    fputs("    <testcase", out);
    write_attribute(out, "classname", suite);
    write_attribute(out, "name", name);
    fprintf(out, "><%s", element);
    if (is_skipped(check) || check->verdict != VERDICT_PASS)
        write_attribute(out, "message", phrase("%s", message).text);
    fputc('>', out);
    const char *lines[] = {check->details, check->repro};
    FOR_EACH (line, lines, COUNT_OF(lines))
        if (*line)
            text_append(&message, "\n%s", *line);
    escape_markup(out, message);
    fprintf(out, "</%s></testcase>\n", element);
}

bool document_write_junit(FILE *out, const Document *document, Error *error UNUSED)
{
    SCOPED(TextGroups, groups) suites = {0};
    FOR_EACH (check, document->checks.list, document->checks.count) {
        const ListedGpu *device = (*check)->device;
        if (!(*check)->is_superseded)
            groups_add(&suites, *check, "%s%s", device ? device->label.text : "shmoo",
                       device && device->is_predicted ? " (predicted)" : "");
    }
    json_auto_t *taken = json_object();
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites", out);
    write_attribute(out, "name", document->title.text);
    write_counts(out, suites.list, suites.count, true);
    FOR_EACH (suite, suites.list, suites.count) {
        fputs("  <testsuite", out);
        write_attribute(out, "name", (*suite)->text);
        write_counts(out, suite, 1, false);
        FOR_EACH (check, (*suite)->items, (*suite)->count)
            write_case(out, *check, (*suite)->text, taken);
        fputs("  </testsuite>\n", out);
    }
    fputs("</testsuites>\n", out);
    return true;
}
