# A newer compiler finds new things to warn of, so warnings are errors only in the presets that developers and CI use.
option(GRIDGATE_WERROR "Make the compiler's warnings errors" OFF)
add_compile_options(-Wall -Wextra $<$<BOOL:${GRIDGATE_WERROR}>:-Werror>)

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # When it optimises, GCC 12 sees overlapping copies inside std::string that are not there (its bug 105329).
  add_compile_options($<$<CONFIG:Release>:-Wno-restrict>)
endif()
