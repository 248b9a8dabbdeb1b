# Defines the targets cellide::cellide, which is the shared library, and cellide::static.
if(TARGET cellide::cellide)
    return()
endif()
get_filename_component(_cellide_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

add_library(cellide::cellide SHARED IMPORTED)
set_target_properties(cellide::cellide PROPERTIES
    IMPORTED_LOCATION "${_cellide_prefix}/lib/libcellide.so.1"
    IMPORTED_SONAME libcellide.so.1
    INTERFACE_INCLUDE_DIRECTORIES "${_cellide_prefix}/include")

add_library(cellide::static STATIC IMPORTED)
set_target_properties(cellide::static PROPERTIES
    IMPORTED_LOCATION "${_cellide_prefix}/lib/libcellide.a"
    INTERFACE_INCLUDE_DIRECTORIES "${_cellide_prefix}/include")
set_property(TARGET cellide::static PROPERTY INTERFACE_LINK_LIBRARIES @SYSTEM_LIBRARIES@)

unset(_cellide_prefix)
