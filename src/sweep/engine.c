#include "sweep/engine.h"

#include "base/interrupt.h"
#include "base/memory.h"
#include "base/random.h"
#include "sweep/search.h"

/* What the progress display counts an edge as. */
enum {
    EDGE_WEIGHT = 1000
};

typedef struct {
    Backend *backend;
    const EngineOptions *options;
    Model model;
    Launch *launches;
    size_t done, total;
    Error *error;
} Engine;

static bool carry_on(Engine *engine, const Label *label, size_t advance)
{
    if (engine->options->progress)
        engine->options->progress(label->probe, engine->done, engine->total);
    engine->done += advance;
    return interrupt_check(engine->error);
}

static size_t kernel_extent(const Sweep *sweep, size_t axis)
{
    bool builds = axis < sweep->range_count && sweep->ranges[axis].axis->role != ROLE_START;
    return builds ? sweep_extent(sweep, axis) : 1;
}

size_t engine_kernel_count(const Sweep *sweep)
{
    return kernel_extent(sweep, 0) * kernel_extent(sweep, 1) * kernel_extent(sweep, 2);
}

static void announce_sweep(Backend *backend, const Sweep *sweep)
{
    for (size_t kernel = 0; kernel < engine_kernel_count(sweep); kernel++) {
        size_t index = 0;
        size_t stride = 1;
        for (size_t axis = 0, rest = kernel; axis < SWEEP_AXES; axis++) {
            index += stride * (rest % kernel_extent(sweep, axis));
            rest /= kernel_extent(sweep, axis);
            stride *= sweep_extent(sweep, axis);
        }
        Launch launch = sweep_launch(sweep, index);
        backend->expect(backend, &launch);
    }
}

static void announce(const Engine *engine, const Results *results)
{
    Backend *backend = engine->backend;
    for (size_t i = 0; i < results->sweep_count; i++)
        announce_sweep(backend, &results->sweeps[i]);
    for (size_t i = 0; i < results->edge_count; i++) {
        int64_t values[SEARCH_ROUND_LIMIT];
        for (size_t left = search_opening(&results->edges[i], &engine->model, values); left--;) {
            Launch launch = edge_launch(&results->edges[i], values[left]);
            backend->expect(backend, &launch);
        }
    }
    for (size_t i = 0; i < results->observation_count; i++)
        backend->expect(backend, &results->observations[i].launch);
}

/* Runs the cells from `first` on, taking their places from `order` if there is one. */
static bool run_batch(Engine *engine, const Sweep *sweep, const uint32_t *order, size_t first,
                      Cell *cells, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        engine->launches[i] = sweep_launch(sweep, order ? order[first + i] : first + i);
        cells[i] = cell_skipped(REMARK_NOT_REACHED);
    }
    Batch batch = {engine->launches, cells, count, sweep->budget};
    return carry_on(engine, &sweep->label, count) &&
           engine->backend->run(engine->backend, &batch, engine->error);
}

static uint32_t *random_order(size_t size, uint64_t seed)
{
    uint32_t *order = memory_zeroed(size, sizeof *order);
    for (size_t i = 0; i < size; i++) {
        size_t other = random_below(&seed, i + 1);
        order[i] = order[other];
        order[other] = (uint32_t)i;
    }
    return order;
}

static bool run_sweep(Engine *engine, Sweep *sweep)
{
    size_t size = sweep_size(sweep);
    bool shuffles = engine->options->shuffles;
    AUTO_FREE uint32_t *order = shuffles ? random_order(size, engine->options->seed) : NULL;
    AUTO_FREE Cell *placed = shuffles ? memory_zeroed(size, sizeof *placed) : NULL;
    for (size_t i = 0; shuffles && i < size; i++)
        placed[i] = cell_skipped(REMARK_NOT_REACHED);

    AUTO_FREE Cell *cells = memory_zeroed(BATCH_LIMIT, sizeof *cells);
    bool running = true;
    for (size_t first = 0; running && first < size; first += BATCH_LIMIT) {
        size_t count = size - first < BATCH_LIMIT ? size - first : BATCH_LIMIT;
        running = run_batch(engine, sweep, order, first, cells, count);
        for (size_t i = 0; i < count; i++) {
            if (shuffles)
                placed[order[first + i]] = cells[i];
            else
                cells_append(&sweep->cells, cells[i], 1);
        }
    }
    for (size_t i = 0; shuffles && i < size; i++)
        cells_append(&sweep->cells, placed[i], 1);
    return running;
}

static bool run_edge(Engine *engine, Edge *edge)
{
    Backend *backend = engine->backend;
    if (!carry_on(engine, &edge->label, EDGE_WEIGHT) ||
        !search_edge(edge, &engine->model, backend, engine->error))
        return false;
    if (edge->ask == FACT_NONE)
        return true;
    Launch launch = edge_launch(edge, edge->low);
    Detail detail;
    bool asked = backend->inspect(backend, &launch, backend->setup.api, &detail, engine->error);
    edge->reported = detail.facts[edge->ask];
    return asked;
}

static bool run_observation(Engine *engine, Observation *observation)
{
    Backend *backend = engine->backend;
    Api api = observation_api(observation, &backend->setup);
    return carry_on(engine, &observation->label, 0) &&
           backend->inspect(backend, &observation->launch, api, &observation->detail,
                            engine->error);
}

static void close_results(Results *results, const Backend *backend, bool finished)
{
    for (size_t i = 0; i < results->sweep_count; i++) {
        Sweep *sweep = &results->sweeps[i];
        cells_append(&sweep->cells, cell_skipped(REMARK_NOT_REACHED),
                     sweep_size(sweep) - cells_count(&sweep->cells));
    }
    for (size_t i = 0; i < backend->note_count; i++)
        *ARRAY_PUSH(results->notes, results->note_count) = text_copy(backend->notes[i]);
    results->setup = backend->setup;
    results->complete = finished && results_tally(results).missing == 0;
}

bool engine_run(Results *results, Backend *backend, const EngineOptions *options, Error *error)
{
    AUTO_FREE Launch *launches = memory_zeroed(BATCH_LIMIT, sizeof *launches);
    Engine engine = {.backend = backend,
                     .options = options,
                     .model = model_for_setup(&backend->setup),
                     .launches = launches,
                     .total = results->edge_count * EDGE_WEIGHT,
                     .error = error};
    for (size_t i = 0; i < results->sweep_count; i++)
        engine.total += sweep_size(&results->sweeps[i]);
    if (backend->expect)
        announce(&engine, results);

    bool running = true;
    for (size_t i = 0; running && i < results->sweep_count; i++)
        running = run_sweep(&engine, &results->sweeps[i]);
    for (size_t i = 0; running && i < results->edge_count; i++)
        running = run_edge(&engine, &results->edges[i]);
    for (size_t i = 0; running && i < results->observation_count; i++)
        running = run_observation(&engine, &results->observations[i]);
    close_results(results, backend, running);
    return running;
}
