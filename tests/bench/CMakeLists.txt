add_executable(bench_floor floor.c)
list(TRANSFORM NODEBOOT_PACKAGES PREPEND PkgConfig:: OUTPUT_VARIABLE libraries)
target_link_libraries(bench_floor PRIVATE -Wl,--no-as-needed ${libraries})
