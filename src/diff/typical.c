#include "diff/typical.h"

#include "base/memory.h"
#include "results/sweep.h"

struct CostPool {
    Part part; /* the plan, and in the end the typical samples */
    Phrase cpu;
    Sample *samples; /* of one run after another */
    size_t sample_count;
};

static Phrase cpu_that_matters(const Part *part, const Setup *setup)
{
    return phrase("%s", quantity_is(part->quantity, QUANTITY_HOST_TIME) ? setup->details.cpu : "");
}

static CostPool *find_pool(const Typical *typical, const Part *part, const Setup *setup)
{
    FOR_EACH (pool, typical->pools, typical->count)
        if (pool->part.kind == part->kind && pool->part.quantity == part->quantity &&
            text_equal(label_id(&pool->part.label).text, label_id(&part->label).text) &&
            text_equal(pool->cpu.text, cpu_that_matters(part, setup).text) &&
            part_comparable(&pool->part, part))
            return pool;
    return NULL;
}

void typical_add(Typical *typical, const Results *results)
{
    FOR_EACH (part, results->parts, results->part_count) {
        if (!quantity_is_cost(part->quantity))
            continue;
        CostPool *pool = find_pool(typical, part, &results->setup);
        if (!pool) {
            pool = ARRAY_PUSH(typical->pools, typical->count);
            *pool = (CostPool){part_copy_plan(part), cpu_that_matters(part, &results->setup)};
        }
        for (size_t i = 0; i < sweep_size(part); i++)
            *ARRAY_PUSH(pool->samples, pool->sample_count) = part_sample(part, i);
    }
}

static int by_value(const void *a, const void *b)
{
    double values[] = {((const Sample *)a)->value, ((const Sample *)b)->value};
    return (values[0] > values[1]) - (values[0] < values[1]);
}

/* Of two in the middle, the better. */
static Sample median_at(const CostPool *pool, size_t cell)
{
    size_t size = sweep_size(&pool->part);
    AUTO_FREE Sample *samples = memory_zeroed(pool->sample_count / size, sizeof *samples);
    size_t count = 0;
    for (size_t i = cell; i < pool->sample_count; i += size)
        if (!isnan(pool->samples[i].value))
            samples[count++] = pool->samples[i];
    qsort(samples, count, sizeof *samples, by_value);
    return count < 2 ? NO_SAMPLE : samples[(count - pool->part.quantity->less_is_better) / 2];
}

void typical_conclude(Typical *typical)
{
    FOR_EACH (pool, typical->pools, typical->count) {
        part_clear_samples(&pool->part);
        for (size_t i = 0; i < sweep_size(&pool->part); i++)
            pool->part.samples[i] = median_at(pool, i);
    }
}

void typical_apply(const Typical *typical, Results *reference, const Setup *setup)
{
    FOR_EACH (part, reference->parts, reference->part_count) {
        if (!quantity_is_cost(part->quantity))
            continue;
        const CostPool *pool = find_pool(typical, part, setup);
        part_clear_samples(part);
        for (size_t i = 0; pool && i < sweep_size(part); i++)
            part->samples[i] = pool->part.samples[i];
    }
    SET_TEXT(reference->setup.details.cpu, setup->details.cpu);
}

void typical_release(Typical *typical)
{
    FOR_EACH (pool, typical->pools, typical->count) {
        part_release(&pool->part);
        free(pool->samples);
    }
    free(typical->pools);
}
