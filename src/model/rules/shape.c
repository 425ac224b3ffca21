/* The dimensions of the block and the grid. */
#include "model/fixes.h"

static bool has_zero(Case *at)
{
    at->violation.limit = 1;
    return shape_volume(at->launch->block) == 0 || shape_volume(at->launch->grid) == 0;
}

static void fix_zero(const Case *at, FixSteps *steps)
{
    Launch *launch = fix_offer(at, steps,
                               "Make every dimension at least 1: round a count of blocks up, "
                               "and skip the launch if there is no work.");
    launch->block = shape_at_least_one(launch->block);
    launch->grid = shape_at_least_one(launch->grid);
}

static bool has_too_many_threads(Case *at)
{
    return rule_exceeds(at, shape_volume(at->launch->block));
}

static void fix_threads(const Case *at, FixSteps *steps)
{
    fix_offer_block(at, steps, at->violation.limit);
}

/* The rules for the three sides of the block and of the grid follow the order of their limits. */
static bool has_long_side(Case *at)
{
    Shape block = at->launch->block;
    Shape grid = at->launch->grid;
    const int64_t sides[] = {block.x, block.y, block.z, grid.x, grid.y, grid.z};
    return rule_exceeds(at, sides[at->violation.source - LIMIT_BLOCK_X]);
}

static void fix_block_side(const Case *at, FixSteps *steps)
{
    int64_t threads = shape_volume(at->launch->block);
    if (threads <= at->limit[LIMIT_BLOCK_X])
        fix_offer(at, steps, "Put the block's %ld threads along x.", threads)->block =
            (Shape){threads, 1, 1};
    fix_offer_block(at, steps, at->limit[LIMIT_BLOCK_THREADS]);
}

static void fix_grid(const Case *at, FixSteps *steps)
{
    const int64_t *limit = at->limit;
    Shape grid = at->launch->grid;
    Shape largest = {limit[LIMIT_GRID_X], limit[LIMIT_GRID_Y], limit[LIMIT_GRID_Z]};
    int64_t blocks = shape_volume(grid);
    int64_t rows = number_divide_up(blocks, largest.x);
    Shape turned = at->violation.source == LIMIT_GRID_Y ? (Shape){grid.y, grid.x, grid.z}
                                                        : (Shape){grid.z, grid.y, grid.x};
    if (at->violation.source != LIMIT_GRID_X && shape_volume(shape_min(turned, largest)) == blocks)
        fix_offer(at, steps, "Move the large count to grid x, which goes up to %ld.", largest.x)
            ->grid = turned;
    else if (rows == 1)
        fix_offer(at, steps, "Move the whole count to grid x, which goes up to %ld.", largest.x)
            ->grid = (Shape){blocks, 1, 1};
    else if (rows <= largest.y)
        fix_offer(at, steps, "Spread the blocks over grid x and y.")->grid =
            (Shape){number_divide_up(blocks, rows), rows, 1};
    fix_offer(at, steps, "Cap the grid, and loop over the rest in the kernel.")->grid =
        shape_min(grid, largest);
}

#define SHAPE_RULE(order, id, cause, source, is_broken, arithmetic, fix)                           \
    RULE(order, id, cause, STAGE_LAUNCH, CODE_INVALID_VALUE, source, is_broken, arithmetic, fix,   \
         .old_runtime_error = CODE_INVALID_CONFIGURATION)

SHAPE_RULE(300, "zero-dim", CAUSE_ZERO_DIM, LIMIT_NONE, has_zero,
           "A dimension is zero: the block is {{block}}, and the grid {{grid}}.", fix_zero);
SHAPE_RULE(310, "block-threads", CAUSE_BLOCK_THREADS, LIMIT_BLOCK_THREADS, has_too_many_threads,
           "A block of {{block}} is {{asked}} threads, and the most is {{limit}}.", fix_threads);

#define SIDE_RULE(order, id, cause, source, side, fix)                                             \
    SHAPE_RULE(order, id, cause, source, has_long_side, side " can be {{limit}}, not {{asked}}.",  \
               fix)

SIDE_RULE(320, "block-x", CAUSE_BLOCK_DIM, LIMIT_BLOCK_X, "Block x", fix_block_side);
SIDE_RULE(321, "block-y", CAUSE_BLOCK_DIM, LIMIT_BLOCK_Y, "Block y", fix_block_side);
SIDE_RULE(322, "block-z", CAUSE_BLOCK_DIM, LIMIT_BLOCK_Z, "Block z", fix_block_side);
SIDE_RULE(330, "grid-x", CAUSE_GRID_DIM, LIMIT_GRID_X, "Grid x", fix_grid);
SIDE_RULE(331, "grid-y", CAUSE_GRID_DIM, LIMIT_GRID_Y, "Grid y", fix_grid);
SIDE_RULE(332, "grid-z", CAUSE_GRID_DIM, LIMIT_GRID_Z, "Grid z", fix_grid);
