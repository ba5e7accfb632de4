add_executable(bench_floor floor.c)
set(libraries expat json-c libcrypto libcurl libmicrohttpd libsystemd yaml-0.1 zlib)
list(TRANSFORM libraries PREPEND PkgConfig::)
target_link_libraries(bench_floor PRIVATE -Wl,--no-as-needed ${libraries})
