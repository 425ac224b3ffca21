#include "model/unchecked.h"

#include "model/rules.h"

static void add_if(Unchecked *unchecked, bool is_open, const char *flag)
{
    if (is_open && unchecked->count < UNCHECKED_LIMIT)
        unchecked->flags[unchecked->count++] = flag;
}

static bool matters(const LaunchField *field, const Model *model, const Launch *launch)
{
    const KernelNeeds *needs = &launch->kernel;
    const bool when[] = {
        [MATTERS_ALWAYS] = true,
        [MATTERS_FOR_FREE_BLOCKS] = !shape_is_given(needs->required_block),
        [MATTERS_WITHOUT_BOUNDS] = needs->launch_bounds <= 0,
        [MATTERS_WITH_CLUSTERS] =
            model->limits.of[LIMIT_CLUSTER] > 0 && !needs_declare_clusters(needs),
        [MATTERS_WHEN_COOPERATIVE] =
            launch->cooperative && model->limits.of[LIMIT_SM_BARRIERS] != UNKNOWN,
    };
    return when[field->matters] && (field->role == ROLE_START || needs->kind != KERNEL_NULL);
}

Unchecked unchecked_find(const Model *model, const Launch *launch, FieldSet given)
{
    Unchecked unchecked = {.count = 0};
    FOR_EACH (field, launch_fields, launch_field_count)
        add_if(&unchecked,
               matters(field, model, launch) && !field_is_given(field, launch) &&
                   !(given & field_set_of(field)),
               field->name);
    add_if(&unchecked, !rules_can_judge(model, launch), "sms");
    add_if(&unchecked,
           launch->kernel.local_bytes > model->stack_bytes &&
               number_or(launch->free_memory_bytes, model->free_memory_bytes) == UNKNOWN,
           "free-memory");
    return unchecked;
}

void unchecked_merge(Unchecked *all, const Unchecked *more)
{
    FOR_EACH (flag, more->flags, more->count)
        add_if(all, text_find(all->flags, all->count, *flag) < 0, *flag);
}

Phrase unchecked_text(const Unchecked *unchecked)
{
    Phrase text = {""};
    for (size_t i = 0; i < unchecked->count; i++)
        text = phrase("%s%s--%s", text.text, i ? ", " : "", unchecked->flags[i]);
    return text;
}

json_t *unchecked_to_json(const Unchecked *unchecked)
{
    json_t *list = json_array();
    FOR_EACH (flag, unchecked->flags, unchecked->count)
        json_array_append_new(list, json_string(*flag));
    return list;
}
