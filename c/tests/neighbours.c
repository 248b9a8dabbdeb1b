// The neighbour finder against brute force over the images of a small, skewed cell.
#include "check.h"

enum { POINTS = 12, MOST_SHIFT = 5 };

typedef struct {
    double position[3];
    float rounded[3];
} Atom;

static bool is_listed(const Atom *atoms, const cellide_neighbour_options *options, size_t i, size_t j,
                      const int32_t shift[3]) {
    int32_t leading = shift[0] ? shift[0] : shift[1] ? shift[1] : shift[2];
    if ((i == j && leading == 0) || (options->half && (j < i || (i == j && leading < 0)))) {
        return false;
    }
    double squared = 0;
    for (uint32_t axis = 0; axis < options->dim; axis++) {
        double along = atoms[j].position[axis] - atoms[i].position[axis];
        for (int edge = 0; edge < 3; edge++) {
            along += shift[edge] * options->edges[edge][axis];
        }
        squared += along * along;
    }
    return squared < options->cutoff * options->cutoff;
}

static void compare(cellide_lists lists, const Atom *atoms, const cellide_neighbour_options *options) {
    int32_t most[3];
    for (uint32_t edge = 0; edge < 3; edge++) {
        most[edge] = edge < options->dim && options->boundaries[edge] ? MOST_SHIFT : 0;
    }
    CHECK(lists.count == POINTS && lists.offsets[0] == 0);
    CHECK((lists.shifts != NULL) == (most[0] + most[1] + most[2] > 0));
    size_t next = 0;
    for (size_t i = 0; i < POINTS; i++) {
        for (size_t j = 0; j < POINTS; j++) {
            int32_t shift[3];
            for (shift[0] = -most[0]; shift[0] <= most[0]; shift[0]++) {
                for (shift[1] = -most[1]; shift[1] <= most[1]; shift[1]++) {
                    for (shift[2] = -most[2]; shift[2] <= most[2]; shift[2]++) {
                        if (is_listed(atoms, options, i, j, shift)) {
                            CHECK(next < lists.offsets[i + 1] && lists.indices[next] == j);
                            CHECK(!lists.shifts || !memcmp(&lists.shifts[3 * next], shift, sizeof shift));
                            next++;
                        }
                    }
                }
            }
        }
        CHECK(next == lists.offsets[i + 1]);
    }
    CHECK(next > 0);
}

void test_neighbours(uint32_t backend) {
    cellide_neighbour_finder *finder;
    OK(cellide_neighbour_finder_create(backend, &finder));
    // The bits of `form` choose the periodic edges, the dimension and half lists.
    for (uint32_t form = 0; form < 32; form++) {
        cellide_neighbour_options options = {
            .struct_size = sizeof options,
            .cutoff = 2.5,
            .dim = form & 8 ? 2 : 3,
            .boundaries = {form & 1, form >> 1 & 1, form >> 2 & 1},
            .edges = {{2, 0.5, 0.25}, {-0.75, 2.25, 0.5}, {0.5, 0, -2}},
            .skin = 0.5 * random_below(2),
            .half = form & 16,
        };
        Atom atoms[POINTS];
        for (size_t atom = 0; atom < POINTS; atom++) {
            for (int axis = 0; axis < 3; axis++) {
                atoms[atom].position[axis] = random_length(3);
            }
        }
        // The second frame's moves are within the skin, so it reuses a Verlet list if there is one.
        for (int frame = 0; frame < 2; frame++) {
            for (size_t atom = 0; atom < POINTS; atom++) {
                for (int axis = 0; axis < 3; axis++) {
                    atoms[atom].position[axis] += random_length(0.125);
                    atoms[atom].rounded[axis] = (float)atoms[atom].position[axis];
                }
            }
            cellide_bodies points = {.struct_size = sizeof points, .count = POINTS,
                                     .kind = CELLIDE_KIND_POINT, .precision = CELLIDE_PRECISION_F64,
                                     .centres = {atoms->position, sizeof(Atom)}};
            if (frame == 1) {
                points.precision = CELLIDE_PRECISION_F32;
                points.centres.data = atoms->rounded;
            }
            cellide_lists lists;
            OK(cellide_neighbour_finder_find(finder, &points, &options, &lists));
            compare(lists, atoms, &options);
        }
    }
    OK(cellide_neighbour_finder_destroy(finder));
}
