pkg_check_modules(cppunit REQUIRED IMPORTED_TARGET cppunit)
find_package(rapidcheck REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(unit_tests ${sources})
target_include_directories(unit_tests PRIVATE .)
target_compile_definitions(unit_tests PRIVATE GRIDGATE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(unit_tests PRIVATE gridgate::forms gridgate::protocol gridgate::runner gridgate::service::daemon gridgate::service::http PkgConfig::cppunit rapidcheck)
gridgate_use_precompiled_header(unit_tests)

# A CTest test for each file. `unit_tests TEXT` runs the cases whose file or name has that text.
foreach(source ${sources})
  if(source MATCHES "/unit/(.*)_test\\.cpp$")
    add_test(NAME ${CMAKE_MATCH_1} COMMAND unit_tests ${CMAKE_MATCH_1}_test)
    set_tests_properties(${CMAKE_MATCH_1} PROPERTIES SKIP_RETURN_CODE 77)
  endif()
endforeach()
