#include "gpu/query.h"

#include "launch/value.h"

static const char variable[] = "CUDA_VISIBLE_DEVICES";

size_t visible_instance_count(void)
{
    const char *list = getenv(variable);
    if (!list || !strstr(list, "MIG-"))
        return 0;
    size_t count = 1;
    for (; *list; list++)
        count += *list == ',';
    return count;
}

int64_t visible_narrow(const char *selector)
{
    const char *list = getenv(variable);
    AUTO_FREE char *entries = list && visible_instance_count() ? text_copy(list) : NULL;
    char *rest = entries;
    for (int64_t position = 0; rest; position++) {
        const char *entry = strsep(&rest, ",");
        bool by_uuid =
            strchr(selector, '-') && *entry &&
            strncasecmp(entry, selector,
                        (size_t)number_min((int64_t)strlen(entry), (int64_t)strlen(selector))) == 0;
        if (by_uuid || text_equal(value_text(position, UNIT_COUNT).text, selector)) {
            setenv(variable, entry, 1);
            return position;
        }
    }
    return UNKNOWN;
}
