add_subdirectory(unit)
add_subdirectory(stress/fuzz)
