# add_stage(NAME [USES stage...] [LIBRARIES pkg-config-name...]) builds agent/NAME as a library.
#
# include/ itself is on no search path. Each stage exports a directory that holds a link to its own
# headers alone, so an include that points the wrong way finds no file.
function(add_stage name)
  cmake_parse_arguments(PARSE_ARGV 1 stage "" "" "USES;LIBRARIES")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/agent/${name}/*.c)
  add_library(${name} STATIC ${sources})

  set(exported ${PROJECT_BINARY_DIR}/headers/${name})
  file(MAKE_DIRECTORY ${exported}/nodeboot)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include/nodeboot/${name} ${exported}/nodeboot/${name}
       SYMBOLIC)
  target_include_directories(${name} PUBLIC ${exported})
  target_compile_options(${name} PRIVATE ${NODEBOOT_WARNINGS})

  foreach(package ${stage_LIBRARIES})
    if(NOT TARGET PkgConfig::${package})
      pkg_check_modules(${package} REQUIRED IMPORTED_TARGET ${package})
    endif()
  endforeach()
  list(TRANSFORM stage_LIBRARIES PREPEND PkgConfig::)
  target_link_libraries(${name} PUBLIC ${stage_USES} PRIVATE ${stage_LIBRARIES})
endfunction()

function(add_program name source stage)
  add_executable(${name} ${source})
  target_compile_options(${name} PRIVATE ${NODEBOOT_WARNINGS})
  target_link_libraries(${name} PRIVATE ${stage})
endfunction()

# embed_file(STAGE FILE NAME): lets the stage include the file's bytes, as a list of numbers.
function(embed_file stage file name)
  file(READ ${file} bytes HEX)
  string(REGEX REPLACE ".." "0x\\0," bytes ${bytes})
  file(CONFIGURE OUTPUT generated/${name} CONTENT "${bytes}\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  target_include_directories(${stage} PRIVATE ${PROJECT_BINARY_DIR}/generated)
endfunction()
