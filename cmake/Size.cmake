# A new cloud disk fetches each block on first use, so a smaller program boots sooner. Our own code
# takes about a millisecond either way.
include(CheckCSourceRuns)

if(NODEBOOT_SANITIZE OR CMAKE_BUILD_TYPE STREQUAL Debug)
  return()
endif()

# A debugger unwinds by the debug information instead.
add_compile_options(-Os -fno-asynchronous-unwind-tables)

# Packed relocations need glibc 2.36, which only running a program shows.
set(CMAKE_REQUIRED_LINK_OPTIONS -Wl,--fatal-warnings,-z,pack-relative-relocs)
if(NOT CMAKE_CROSSCOMPILING)
  check_c_source_runs("const char *text = \"x\"; int main(void) { return *text != 'x'; }" HAVE_RELR)
endif()
unset(CMAKE_REQUIRED_LINK_OPTIONS)
if(HAVE_RELR)
  add_link_options(LINKER:-z,pack-relative-relocs)
endif()
