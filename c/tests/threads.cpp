// A C++ program: pairs against brute force, and what the manual promises about threads.
#include <cellide.h>

#include <cstdlib>
#include <iostream>
#include <memory>
#include <random>
#include <string>
#include <thread>
#include <vector>

#define CHECK(condition) check((condition), #condition, __LINE__)
#define OK(call) CHECK((call) == CELLIDE_STATUS_OK)

namespace {

void check(bool holds, const char *condition, int line) {
    if (!holds) {
        std::cerr << "line " << line << ": " << condition << "\nlast error: " << cellide_last_error() << '\n';
        std::_Exit(1);
    }
}

using Finder = std::unique_ptr<cellide_finder, decltype(&cellide_finder_destroy)>;

struct Particle {
    std::string name;
    double radius;
    double position[3];
};

std::vector<Particle> scatter(unsigned seed) {
    std::mt19937 random(seed);
    std::uniform_real_distribution<double> unit;
    std::vector<Particle> particles(1500);
    for (Particle &particle : particles) {
        particle.radius = unit(random);
        for (double &coordinate : particle.position) {
            coordinate = 20 * unit(random);
        }
    }
    return particles;
}

bool touch(const Particle &a, const Particle &b) {
    double squared = 0;
    for (int axis = 0; axis < 3; axis++) {
        squared += (a.position[axis] - b.position[axis]) * (a.position[axis] - b.position[axis]);
    }
    return squared <= (a.radius + b.radius) * (a.radius + b.radius);
}

void compare_pairs(cellide_finder *finder, const std::vector<Particle> &particles) {
    cellide_bodies bodies{};
    bodies.struct_size = sizeof bodies;
    bodies.count = particles.size();
    bodies.kind = CELLIDE_KIND_SPHERE;
    bodies.precision = CELLIDE_PRECISION_F64;
    bodies.centres = {particles[0].position, sizeof(Particle)};
    bodies.radii = {&particles[0].radius, sizeof(Particle)};
    const cellide_pair *pairs;
    size_t count;
    OK(cellide_finder_find(finder, &bodies, &pairs, &count));
    size_t next = 0;
    for (size_t i = 0; i < particles.size(); i++) {
        for (size_t j = i + 1; j < particles.size(); j++) {
            if (touch(particles[i], particles[j])) {
                CHECK(next < count && pairs[next].i == i && pairs[next].j == j);
                next++;
            }
        }
    }
    CHECK(next == count && count > 0);
}

cellide_shape shape_of(const Particle &particle) {
    cellide_shape shape{};
    shape.kind = CELLIDE_KIND_SPHERE;
    shape.radius = particle.radius;
    for (int axis = 0; axis < 3; axis++) {
        shape.centre[axis] = particle.position[axis];
    }
    return shape;
}

void compare_queries(const cellide_broad_phase *phase, const std::vector<Particle> &particles,
                     const std::vector<Particle> &probes) {
    for (const Particle &probe : probes) {
        std::vector<int> visits(particles.size());
        auto visit = [](void *counts, uint64_t id) {
            static_cast<int *>(counts)[id]++;
            return true;
        };
        cellide_shape shape = shape_of(probe);
        OK(cellide_broad_phase_query(phase, &shape, nullptr, visit, visits.data()));
        for (size_t id = 0; id < particles.size(); id++) {
            CHECK(visits[id] == int{touch(probe, particles[id])});
        }
    }
}

// Its destructor runs after the main thread's own storage is gone, and a call must still fail cleanly.
struct CallAtExit {
    ~CallAtExit() {
        CHECK(cellide_finder_set_margin(nullptr, 0) == CELLIDE_STATUS_INVALID_ARGUMENT);
        CHECK(!std::string(cellide_last_error()).empty());
    }
} call_at_exit;

}  // namespace

int main() {
    const std::vector<Particle> particles = scatter(0);
    cellide_domain open{};
    open.dim = 3;
    cellide_broad_phase *phase;
    OK(cellide_broad_phase_create(CELLIDE_BACKEND_CPU, &open, &phase));
    for (size_t id = 0; id < particles.size(); id++) {
        cellide_shape shape = shape_of(particles[id]);
        cellide_body_handle body;
        OK(cellide_broad_phase_insert(phase, &shape, nullptr, id, &body));
    }
    CHECK(cellide_broad_phase_update(phase, nullptr) == CELLIDE_STATUS_INVALID_ARGUMENT);

    // Each thread is handed a finder of its own, and all share the broad phase.
    std::vector<std::thread> threads;
    for (unsigned seed = 1; seed <= 4; seed++) {
        cellide_finder *created;
        OK(cellide_finder_create(CELLIDE_BACKEND_AUTO, &created));
        threads.emplace_back([&particles, phase, created, seed] {
            Finder finder(created, cellide_finder_destroy);
            const std::vector<Particle> own = scatter(seed);
            compare_pairs(finder.get(), own);
            compare_queries(phase, particles, own);
            CHECK(std::string(cellide_last_error()).empty());
            CHECK(cellide_finder_set_margin(finder.get(), -1) == CELLIDE_STATUS_INVALID_ARGUMENT);
        });
    }
    for (std::thread &thread : threads) {
        thread.join();
    }
    CHECK(std::string(cellide_last_error()) == "events: is NULL");
    OK(cellide_broad_phase_destroy(phase));
    std::cout << "cellide " << cellide_version() << " passed the C++ tests\n";
}
