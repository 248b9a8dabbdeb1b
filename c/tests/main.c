// Runs the C tests. It writes its files into the working folder.
#include "check.h"

// Mesa's drivers keep a table in a global variable, which looks leaked once they are unloaded. Keeping
// them loaded lets the leak check stay on for the GPU.
int dlclose(void *library) {
    (void)library;
    return 0;
}

int main(int count, char **arguments) {
    const char *mode = count == 2 ? arguments[1] : "";
    if (strcmp(mode, "cpu") == 0) {
        test_errors();
        test_pairs(CELLIDE_BACKEND_CPU);
        test_neighbours(CELLIDE_BACKEND_CPU);
        test_broad_phase(CELLIDE_BACKEND_AUTO);
        test_casts();
        test_run();
    } else if (strcmp(mode, "gpu") == 0) {
        test_pairs(CELLIDE_BACKEND_GPU);
        test_neighbours(CELLIDE_BACKEND_GPU);
        test_broad_phase(CELLIDE_BACKEND_GPU);
    } else if (strcmp(mode, "no-adapter") == 0) {
        cellide_finder *finder;
        FAILS(cellide_finder_create(CELLIDE_BACKEND_GPU, &finder), GPU, "no GPU adapter");
        CHECK(finder == NULL);
    } else {
        fprintf(stderr, "usage: %s cpu|gpu|no-adapter\n", arguments[0]);
        return 2;
    }
    printf("cellide %s passed the C tests: %s\n", cellide_version(), mode);
    return 0;
}
