# Link to framewhy_warnings to get the project's warnings.
add_library(framewhy_warnings INTERFACE)
target_compile_options(framewhy_warnings INTERFACE
    -Wall -Wextra -Wshadow -Wformat=2 -Wno-format-nonliteral -Wvla -Wundef
    -Wno-missing-field-initializers
    $<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes -Wmissing-prototypes>
    $<$<C_COMPILER_ID:GNU>:-Wno-format-truncation>
    $<$<BOOL:${FRAMEWHY_WERROR}>:-Werror>)
