# Programs that the tests record or drive. They land in build/tests/programs.
file(GLOB groups CONFIGURE_DEPENDS *.cmake)
foreach(group ${groups})
    include(${group})
endforeach()
