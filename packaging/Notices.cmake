# Writes `copyright`, with the notices of each Debian package whose code ends up in what is installed.
set(linked_packages
  llvm-19-dev libantlr4-runtime-dev libcli11-dev libre2-dev libedit-dev libbsd-dev libmd-dev libncurses-dev
  pybind11-dev libxxhash-dev libfmt-dev libfast-float-dev nlohmann-json3-dev robin-map-dev libutf8proc-dev zlib1g-dev
)
file(READ ${CMAKE_CURRENT_LIST_DIR}/copyright notices)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS copyright)
foreach(package ${linked_packages})
  set(file /usr/share/doc/${package}/copyright)
  if(EXISTS ${file})
    file(READ ${file} text)
  else()
    set(text "The building system had no notice for this library.\n")
    list(APPEND packages_without_notices ${package})
  endif()
  string(APPEND notices "\n\n======== ${package} ========\n\n${text}")
endforeach()
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/copyright "${notices}")

if(packages_without_notices)
  list(JOIN packages_without_notices ", " names)
  message(WARNING "Before you pass this build on, add to share/doc/tlc/copyright the notices of: ${names}")
endif()
