#include "check.h"

void check(bool holds, const char *condition, const char *file, int line) {
    if (!holds) {
        fprintf(stderr, "%s:%d: %s\nlast error: %s\n", file, line, condition, cellide_last_error());
        exit(1);
    }
}

uint32_t random_below(uint32_t limit) {
    static uint64_t state = 1;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(state >> 33) % limit;
}

double random_length(double limit) {
    return random_below((uint32_t)(limit * 16)) / 16.0;
}

cellide_shape random_shape(uint32_t kind) {
    cellide_shape shape = {.kind = kind, .radius = random_length(1)};
    for (int axis = 0; axis < 3; axis++) {
        shape.centre[axis] = random_length(9) - 0.5;
        shape.min[axis] = shape.centre[axis] - random_length(1);
        shape.max[axis] = shape.centre[axis] + random_length(1);
    }
    return shape;
}

cellide_filter random_filter(void) {
    cellide_filter filter;
    filter.groups = 1u << random_below(3);
    filter.mask = 1 + random_below(7);
    return filter;
}

cellide_domain domain_number(int number) {
    cellide_domain domain = {.dim = 3 - (uint32_t)number % 2, .min = {0, -0.5, 1}, .max = {8, 7, 8}};
    if (number >= 2) {
        domain.boundaries[0] = domain.boundaries[2] = CELLIDE_BOUNDARY_PERIODIC;
    }
    if (number >= 4) {
        domain.boundaries[1] = CELLIDE_BOUNDARY_PERIODIC;
        domain.tilt[0] = 2;
        domain.tilt[1] = -1;
        domain.tilt[2] = 1.5;
    }
    return domain;
}

bool filters_allow(cellide_filter a, cellide_filter b) {
    return (a.groups & b.mask) && (b.groups & a.mask);
}

static double low(const cellide_shape *shape, uint32_t axis) {
    return shape->kind == CELLIDE_KIND_BOX ? shape->min[axis] : shape->centre[axis];
}

static double high(const cellide_shape *shape, uint32_t axis) {
    return shape->kind == CELLIDE_KIND_BOX ? shape->max[axis] : shape->centre[axis];
}

static double radius(const cellide_shape *shape) {
    return shape->kind == CELLIDE_KIND_SPHERE ? shape->radius : 0;
}

static double squared_gap(const cellide_shape *a, const cellide_shape *b, uint32_t axis, double shift) {
    double above = low(b, axis) + shift - high(a, axis);
    double below = low(a, axis) - shift - high(b, axis);
    return above > 0 ? above * above : below > 0 ? below * below : 0;
}

bool shapes_touch(const cellide_shape *a, const cellide_shape *b, const cellide_domain *domain,
                  double margin) {
    double reach = radius(a) + radius(b) + margin;
    double length[3];
    int images[3];
    for (uint32_t axis = 0; axis < 3; axis++) {
        length[axis] = domain->max[axis] - domain->min[axis];
        images[axis] = axis < domain->dim && domain->boundaries[axis] == CELLIDE_BOUNDARY_PERIODIC ? 2 : 0;
    }
    for (int z = -images[2]; z <= images[2]; z++) {
        double left_by_z = reach * reach - (domain->dim == 3 ? squared_gap(a, b, 2, z * length[2]) : 0);
        for (int y = -images[1]; y <= images[1] && left_by_z >= 0; y++) {
            double left = left_by_z - squared_gap(a, b, 1, y * length[1] + z * domain->tilt[2]);
            for (int x = -images[0]; x <= images[0] && left >= 0; x++) {
                double shift = x * length[0] + y * domain->tilt[0] + z * domain->tilt[1];
                if (squared_gap(a, b, 0, shift) <= left) {
                    return true;
                }
            }
        }
    }
    return false;
}
