# CPack reads this once for each kind of package.
set(CPACK_PRE_BUILD_SCRIPTS ${CPACK_FRAMEWHY_SOURCE}/cmake/FinishPackage.cmake)
if(CPACK_GENERATOR STREQUAL DEB)
    # Only what the program itself links: a 32-bit probe must not make multilib a dependency.
    execute_process(COMMAND ${CPACK_FRAMEWHY_SOURCE}/scripts/debian-dependencies ${CPACK_PACKAGE_DIRECTORY}
        OUTPUT_VARIABLE CPACK_DEBIAN_PACKAGE_DEPENDS OUTPUT_STRIP_TRAILING_WHITESPACE
        COMMAND_ERROR_IS_FATAL ANY)
endif()
