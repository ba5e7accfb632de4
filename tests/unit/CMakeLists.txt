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
target_link_libraries(toml_to_json PRIVATE doc disk)

# These let tests/cli compare the script reader's text tools and its jinja with the real programs.
foreach(name run_jinja run_tools)
  add_executable(${name} ${name}.c)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/agent)
  target_link_libraries(${name} PRIVATE dialect disk)
endforeach()
