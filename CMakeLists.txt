cmake_minimum_required(VERSION 3.22)
project(nodeboot VERSION 0.1.0 LANGUAGES C)

option(NODEBOOT_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
option(NODEBOOT_WERROR "Make warnings in agent/ errors" OFF)
option(BUILD_TESTING "Build the unit tests, which need cmocka" ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_GNU_SOURCE)

include(cmake/Hardening.cmake)
include(cmake/Stage.cmake)

find_package(PkgConfig REQUIRED)
foreach(package expat json-c libcrypto libcurl libmicrohttpd libsystemd yaml-0.1 zlib)
  pkg_check_modules(${package} REQUIRED IMPORTED_TARGET ${package})
endforeach()

# The architecture. A stage sees the headers of the stages under USES, and of theirs, and no others.
add_stage(base LIBRARIES libcrypto)
add_stage(doc USES base LIBRARIES json-c yaml-0.1)
add_stage(userdata USES base LIBRARIES zlib)
add_stage(spec USES doc)
add_stage(dialect USES spec userdata)
add_stage(render USES spec)
add_stage(plan USES dialect render)
add_stage(net USES base LIBRARIES libcurl libsystemd)
add_stage(host USES render LIBRARIES libsystemd)
add_stage(cloud USES host net LIBRARIES expat libcrypto)
add_stage(daemon USES cloud plan LIBRARIES libmicrohttpd libsystemd)
add_stage(cli USES daemon LIBRARIES libsystemd)
target_compile_definitions(base PUBLIC NODEBOOT_VERSION="${PROJECT_VERSION}")

add_executable(nodeboot agent/main.c)
target_compile_options(nodeboot PRIVATE ${NODEBOOT_WARNINGS})
target_link_libraries(nodeboot PRIVATE cli)

include(cmake/Packaging.cmake)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests/unit)
endif()
