#include "launch/value.h"

#include <ctype.h>
#include <errno.h>

static const char suffixes[] = "KMG";

static bool parse_version(const char *text, int64_t *value, Error *error)
{
    size_t digits = strspn(text, "0123456789");
    const char *minor = text + digits;
    if (digits < 1 || digits > 2 || minor[0] != '.' || !isdigit((unsigned char)minor[1]) ||
        minor[2])
        return FAIL_INPUT(error, "'%s' is not a version such as 8.1", text);
    *value = strtoll(text, NULL, 10) * 10 + (minor[1] - '0');
    return true;
}

/* "K", "KB" and "KiB" all mean 1024, as they do in NVIDIA's documents. 0 for no such suffix. */
static int64_t scale_of(const char *suffix)
{
    const char *letter = *suffix ? strchr(suffixes, toupper((unsigned char)*suffix)) : NULL;
    const char *rest = letter ? suffix + 1 : suffix;
    if (*rest && strcasecmp(rest, "B") != 0 && !(letter && strcasecmp(rest, "iB") == 0))
        return 0;
    return letter ? KIB << (10 * (letter - suffixes)) : 1;
}

bool value_parse(const char *text, Unit unit, int64_t *value, Error *error)
{
    if (unit == UNIT_VERSION)
        return parse_version(text, value, error);
    char *end;
    errno = 0;
    int64_t number = strtoll(text, &end, strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
    int64_t scale = scale_of(end);
    if (!isdigit((unsigned char)*text) || scale == 0)
        return FAIL_INPUT(error, "'%s' is not a whole number such as 0, 1024, 48K or 0xC000", text);
    if (errno == ERANGE || __builtin_mul_overflow(number, scale, value))
        return FAIL_INPUT(error, "%s is too large: it overflows 64 bits", text);
    return true;
}

Phrase value_text(int64_t value, Unit unit)
{
    if (unit == UNIT_VERSION)
        return phrase("%ld.%ld", value / 10, value % 10);
    return phrase("%ld", value);
}

Phrase value_text_or(int64_t value, const char *otherwise)
{
    return value == UNKNOWN ? phrase("%s", otherwise) : value_text(value, UNIT_COUNT);
}

Phrase value_short_text(int64_t value, Unit unit)
{
    int64_t smallest = unit == UNIT_BYTES ? KIB : 16 * KIB;
    if (unit == UNIT_VERSION || value < smallest || value % KIB != 0)
        return value_text(value, unit);
    const char *suffix = suffixes;
    for (value /= KIB; value % KIB == 0 && suffix[1]; value /= KIB)
        suffix++;
    return phrase("%ld%c", value, *suffix);
}

/* Drops the blanks and brackets around a word. */
static char *trim(char *text)
{
    static const char around[] = " ()[]{}";
    text += strspn(text, around);
    for (char *end = text + strlen(text); end > text && strchr(around, end[-1]);)
        *--end = '\0';
    return text;
}

bool shape_parse(const char *text, Shape *shape, Error *error)
{
    AUTO_FREE char *copy = text_copy(text_starts_with(text, "dim3") ? text + strlen("dim3") : text);
    char *rest = trim(copy);
    const char *separators = strchr(rest, ',') ? "," : "xX";
    *shape = (Shape){1, 1, 1};
    int64_t *sides[] = {&shape->x, &shape->y, &shape->z};
    for (size_t i = 0; rest && i < COUNT_OF(sides); i++) {
        /* Python writes a shape of one side as (128,). */
        if (i && !*rest && *separators == ',')
            break;
        const char *side = trim(strsep(&rest, separators));
        if (!value_parse(side, UNIT_COUNT, sides[i], error))
            return FAIL_WITHIN(error, "'%s' is not a shape such as 32x8x1", text);
        if (i && *separators == ',' && side[0] == '0' && isdigit((unsigned char)side[1]))
            return FAIL_INPUT(error, "'%s': a comma separates dimensions, not thousands", text);
    }
    return !rest || !*rest || FAIL_INPUT(error, "'%s' has more than three dimensions", text);
}

Phrase shape_text(Shape shape)
{
    if (shape.z != 1)
        return phrase("%ldx%ldx%ld", shape.x, shape.y, shape.z);
    if (shape.y != 1)
        return phrase("%ldx%ld", shape.x, shape.y);
    return phrase("%ld", shape.x);
}
