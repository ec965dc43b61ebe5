# What `cmake --install` and `cpack` put under the prefix. Nothing there names the prefix, so all can be moved.
include(CMakePackageConfigHelpers)

set(forms man bash zsh fish)
set(places man/man1/tlc.1 bash-completion/completions/tlc.bash zsh/vendor-completions/_tlc fish/vendor_completions.d/tlc.fish)
foreach(form place IN ZIP_LISTS forms places)
  cmake_path(GET place PARENT_PATH folder)
  add_custom_command(OUTPUT share/${place} COMMAND ${CMAKE_COMMAND} -E make_directory share/${folder}
                     COMMAND tlc describe ${form} > share/${place} DEPENDS tlc)
  list(APPEND described share/${place})
endforeach()
add_custom_target(manual ALL DEPENDS ${described})
install(DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/share DESTINATION .)

set_target_properties(tl_horn_shared PROPERTIES EXPORT_NAME horn
                      INTERFACE_INCLUDE_DIRECTORIES $<BUILD_INTERFACE:${CMAKE_BINARY_DIR}/include>)
install(TARGETS tlc tl_horn_shared EXPORT tlc RUNTIME DESTINATION bin LIBRARY DESTINATION lib INCLUDES DESTINATION include)
install(FILES ${PROJECT_SOURCE_DIR}/runtime/horn/tl_horn.h DESTINATION include)
install(DIRECTORY ${TLC_RUNTIME_FOLDER} DESTINATION lib)

install(EXPORT tlc NAMESPACE tlc:: FILE tlcTargets.cmake DESTINATION lib/cmake/tlc)
write_basic_package_version_file(tlcConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES tlcConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/tlcConfigVersion.cmake DESTINATION lib/cmake/tlc)

install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION share/doc/tlc)
include(Notices.cmake)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/copyright DESTINATION share/doc/tlc)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/editors ${PROJECT_SOURCE_DIR}/examples
        DESTINATION share/doc/tlc PATTERN __pycache__ EXCLUDE)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Compiler for Tensor Logic")
set(CPACK_PACKAGE_DESCRIPTION "Compiles Datalog rules, einsums and their gradients to native code.")
set(CPACK_PACKAGE_CONTACT "The tlc developers")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE zstd)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# `tlc build` links with `c++`. A built library that calls `match` needs RE2's shared library.
string(REPLACE ".so." "-" re2_package ${TLC_RE2_SONAME})
set(CPACK_DEBIAN_PACKAGE_DEPENDS "g++, ${re2_package}")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS lld)
include(CPack)
