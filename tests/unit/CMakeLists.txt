pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)

add_library(test_support STATIC support.c)
# The daemon's pure parts are tested through its private headers.
target_include_directories(test_support PUBLIC ${PROJECT_SOURCE_DIR}/agent)
target_link_libraries(test_support PUBLIC daemon PkgConfig::cmocka)

file(GLOB tests CONFIGURE_DEPENDS test_*.c)
foreach(source ${tests})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_support)
  add_test(NAME ${name} COMMAND ${name})
endforeach()

# Speaks toml-test's protocol, for tests/conformance.
add_executable(toml_to_json toml_to_json.c)
target_link_libraries(toml_to_json PRIVATE doc)

# Lets tests/cli compare the script reader's text tools with the real programs.
add_executable(run_tools run_tools.c)
target_include_directories(run_tools PRIVATE ${PROJECT_SOURCE_DIR}/agent)
target_link_libraries(run_tools PRIVATE dialect)
