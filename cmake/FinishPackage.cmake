# Runs on the staged files, just before CPack packs them.
execute_process(
    COMMAND ${CPACK_FRAMEWHY_SOURCE}/scripts/finish-package ${CPACK_GENERATOR} ${CPACK_TEMPORARY_DIRECTORY}
    COMMAND_ERROR_IS_FATAL ANY)
