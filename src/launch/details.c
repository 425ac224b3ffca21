#include "launch/details.h"

#include "base/template.h"

EMBED(attributes_table, "src/launch/attributes.tsv");

#define VARIABLE_NAME(name) #name,
const char *const variable_names[VARIABLE_COUNT] = {VARIABLES(VARIABLE_NAME)};

static const char unnamed[] = "attribute_";
static struct {
    char name[80];
    AttributeRole role;
} rows[ATTRIBUTE_LIMIT];

/* Before main(), so that threads only ever read the table. */
__attribute__((constructor)) static void read_table(void)
{
    static const char *const roles[] = {
        [ATTRIBUTE_SHOWS] = "shows",   [ATTRIBUTE_CAPABILITY] = "capability",
        [ATTRIBUTE_HOSTED] = "hosted", [ATTRIBUTE_SPEED] = "speed",
        [ATTRIBUTE_PLACE] = "place",   [ATTRIBUTE_ELSEWHERE] = "elsewhere"};
    AUTO_FREE char *copy = text_copy(strchr(attributes_table, '\n') + 1);
    for (char *rest = copy; rest && *rest;) {
        long number = strtol(strsep(&rest, "\t"), NULL, 10);
        snprintf(rows[number].name, sizeof rows[number].name, "%s", strsep(&rest, "\t"));
        rows[number].role = (AttributeRole)text_find(roles, COUNT_OF(roles), strsep(&rest, "\n"));
    }
}

Phrase attribute_name(int number)
{
    return *rows[number].name ? phrase("%s", rows[number].name) : phrase("%s%d", unnamed, number);
}

int attribute_number(const char *name)
{
    long number = text_starts_with(name, unnamed) ? strtol(name + strlen(unnamed), NULL, 10) : -1;
    for (int i = 0; *name && number < 0 && i < ATTRIBUTE_LIMIT; i++)
        if (*rows[i].name == *name && text_equal(rows[i].name, name))
            number = i;
    return number >= 0 && number < ATTRIBUTE_LIMIT ? (int)number : -1;
}

AttributeRole attribute_role(int number)
{
    return rows[number].role;
}

int64_t details_attribute(const Details *details, const char *name)
{
    int number = details->were_recorded ? attribute_number(name) : -1;
    return number >= 0 && details->has_attribute[number] && details->attributes[number] >= 0
               ? details->attributes[number]
               : UNKNOWN;
}
