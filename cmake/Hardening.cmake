include(CheckCCompilerFlag)
include(CheckPIESupported)

check_pie_supported()
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

add_compile_options(-fstack-protector-strong -ffunction-sections -fdata-sections)
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  add_compile_options(-fstack-clash-protection)
  add_link_options(LINKER:-z,relro,-z,now,-z,noexecstack,--as-needed,--gc-sections)
endif()

# Control-flow protection has one spelling on x86-64 and another on arm64.
foreach(flag -fcf-protection=full -mbranch-protection=standard)
  string(MAKE_C_IDENTIFIER "HAVE${flag}" supported)
  check_c_compiler_flag("${flag} -Werror" ${supported})
  if(${supported})
    add_compile_options(${flag})
  endif()
endforeach()

if(NODEBOOT_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()
if(NODEBOOT_SANITIZE)
  add_compile_definitions(NODEBOOT_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
elseif(NOT CMAKE_BUILD_TYPE STREQUAL Debug)
  if(CMAKE_C_COMPILER_VERSION VERSION_LESS 12)
    add_compile_options(-U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2)
  else()
    add_compile_options(-U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=3)
  endif()
endif()

set(NODEBOOT_WARNINGS -Wall -Wextra -Wconversion -Wformat=2 -Wshadow -Wvla -Wmissing-prototypes
                      -Wstrict-prototypes -Wno-missing-field-initializers
                      -Werror=implicit-function-declaration)
if(NODEBOOT_WERROR)
  list(APPEND NODEBOOT_WARNINGS -Werror)
endif()
