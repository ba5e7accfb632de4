# A new cloud disk fetches each block on first use, so a smaller program boots sooner. Our own code
# takes about a millisecond either way.
include(CheckCSourceRuns)

if(NODEBOOT_SANITIZE OR CMAKE_BUILD_TYPE STREQUAL Debug)
  return()
endif()

# A debugger unwinds by the debug information instead.
set(small -Os -fno-asynchronous-unwind-tables)

if(NODEBOOT_SMALLEST AND NOT NODEBOOT_OFFLINE AND CMAKE_C_COMPILER_ID STREQUAL GNU
   AND CMAKE_C_COMPILER_VERSION VERSION_GREATER_EQUAL 12)
  # -fmerge-all-constants would save more, but the script reader tells equal constants apart by their
  # addresses.
  list(APPEND small -Oz -fno-plt -fno-move-loop-invariants)
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    list(APPEND small -malign-data=abi)
  endif()
  # Only the program of a boot is optimised as a whole. The objects also have plain code, so that
  # each test links at once.
  add_compile_options(-flto -ffat-lto-objects)
  add_link_options(-fno-lto)
  set(NODEBOOT_SMALLEST_LINK ${small} -flto -flto-partition=one)
endif()
add_compile_options(${small})

# Packed relocations need glibc 2.36, which only running a program shows.
set(CMAKE_REQUIRED_LINK_OPTIONS -Wl,--fatal-warnings,-z,pack-relative-relocs)
if(NOT CMAKE_CROSSCOMPILING)
  check_c_source_runs("const char *text = \"x\"; int main(void) { return *text != 'x'; }" HAVE_RELR)
endif()
unset(CMAKE_REQUIRED_LINK_OPTIONS)
if(HAVE_RELR)
  add_link_options(LINKER:-z,pack-relative-relocs)
endif()
