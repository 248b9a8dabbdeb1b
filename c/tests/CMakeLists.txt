# A project of its own, which knows cellide only as an installed package.
cmake_minimum_required(VERSION 3.16)
project(cellide_tests C CXX)
set(CMAKE_CXX_STANDARD 11)

find_package(cellide 99 QUIET)
if(cellide_FOUND)
    message(FATAL_ERROR "cellide ${cellide_VERSION} was taken for a later version")
endif()
find_package(cellide 0.1 REQUIRED)
find_package(Threads REQUIRED)

foreach(library cellide static)
    add_executable(example-${library} example.c)
    target_link_libraries(example-${library} PRIVATE cellide::${library})
    add_executable(threads-${library} threads.cpp)
    target_link_libraries(threads-${library} PRIVATE cellide::${library} Threads::Threads)
endforeach()
