#include "launch/range.h"

/* Lists are held in memory, unlike a single evenly spaced range. */
enum {
    LIST_LIMIT = 1000000
};

/* One item of a list: "5", "1:39", "32:1024:32" or "1:65536:x2". */
typedef struct {
    int64_t first, last, step;
    bool multiplies;
} RangeItem;

static bool parse_step(const char *text, RangeItem *item, Error *error)
{
    item->multiplies = *text == 'x';
    if (!value_parse(text + item->multiplies, UNIT_COUNT, &item->step, error))
        return false;
    if (item->multiplies && (item->step < 2 || item->first == 0))
        return FAIL_INPUT(error, "a multiplying range needs a start above 0 and a factor above 1");
    return item->step > 0 || FAIL_INPUT(error, "the step is zero");
}

static bool parse_item(char *text, Unit unit, RangeItem *item, Error *error)
{
    const char *first = strsep(&text, ":");
    const char *last = text ? strsep(&text, ":") : first;
    *item = (RangeItem){.step = 1};
    if (!value_parse(first, unit, &item->first, error) ||
        !value_parse(last, unit, &item->last, error))
        return false;
    if (item->last < item->first)
        return FAIL_INPUT(error, "the range is reversed; write %s:%s", last, first);
    if (text && !parse_step(text, item, error))
        return false;
    if (!item->multiplies && (item->last - item->first) / item->step >= CELL_LIMIT)
        return FAIL_INPUT(error, "too many values: the limit is %d cells a sweep; use a step",
                          CELL_LIMIT);
    return true;
}

static bool list_item(Range *range, const RangeItem *item, Error *error)
{
    for (int64_t value = item->first; value <= item->last;) {
        if (range->count == LIST_LIMIT)
            return FAIL_INPUT(error, "too many values: the limit for a list is %d", LIST_LIMIT);
        *ARRAY_PUSH(range->values, range->count) = value;
        if (item->multiplies ? __builtin_mul_overflow(value, item->step, &value)
                             : __builtin_add_overflow(value, item->step, &value))
            break;
    }
    return true;
}

static int compare_values(const void *a, const void *b)
{
    int64_t first = *(const int64_t *)a;
    int64_t second = *(const int64_t *)b;
    return (first > second) - (first < second);
}

static void sort_unique(Range *range)
{
    qsort(range->values, range->count, sizeof *range->values, compare_values);
    size_t kept = 1;
    for (size_t i = 1; i < range->count; i++)
        if (range->values[i] != range->values[kept - 1])
            range->values[kept++] = range->values[i];
    range->count = kept;
}

static Spacing spacing_of(const int64_t *values, size_t count)
{
    bool even = true;
    bool geometric = values[0] > 0;
    for (size_t i = 1; i < count; i++) {
        even = even && values[i] - values[i - 1] == values[1] - values[0];
        geometric = geometric && values[i] == number_multiply(values[i - 1], values[1] / values[0]);
    }
    if (even)
        return SPACING_EVEN;
    return geometric ? SPACING_GEOMETRIC : SPACING_IRREGULAR;
}

static bool parse_values(char *text, Range *range, Error *error)
{
    bool single = !strchr(text, ',');
    do {
        RangeItem item;
        if (!parse_item(strsep(&text, ","), range->axis->unit, &item, error))
            return false;
        if (single && !item.multiplies) {
            range->first = item.first;
            range->step = item.step;
            range->count = (size_t)((item.last - item.first) / item.step) + 1;
            return true;
        }
        if (!list_item(range, &item, error))
            return false;
    } while (text);
    range->listed = range->count;
    sort_unique(range);
    range->spacing = spacing_of(range->values, range->count);
    return true;
}

bool range_parse(const char *text, Range *range, Error *error)
{
    *range = (Range){.text = text_copy(text)};
    AUTO_FREE char *copy = text_copy(text);
    char *values = copy;
    const char *name = strsep(&values, "=");
    if (!values)
        return FAIL_INPUT(error, "'%s' is not AXIS=RANGE, such as threads=32:1024:32", text);
    return axis_parse(name, &range->axis, error) &&
           (parse_values(values, range, error) || FAIL_WITHIN(error, "%.200s", text));
}

void range_release(Range *range)
{
    free(range->text);
    free(range->values);
    *range = (Range){0};
}

Phrase range_value_text(const Range *range, size_t index)
{
    return value_text(range_value(range, index), range->axis->unit);
}

bool range_equal(const Range *a, const Range *b)
{
    bool equal = a->axis->offset == b->axis->offset && a->count == b->count;
    for (size_t i = 0; equal && i < a->count; i++)
        equal = range_value(a, i) == range_value(b, i);
    return equal;
}
