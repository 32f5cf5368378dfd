# Programs with known faults and bounds, to judge the diagnosis by.
enable_language(CXX)
add_gfx_programs(planted planted/planted.c planted/outsiders.c planted/plan.c planted/work.c)
target_sources(planted_gl PRIVATE planted/first_draw_gl.c)
add_gfx_programs(steady planted/steady.c planted/work.c)
add_gfx_programs(engine planted/engine.cpp planted/plan.c planted/work.c)
target_compile_features(engine PRIVATE cxx_std_17)
set_target_properties(engine_gl engine_vulkan PROPERTIES LINKER_LANGUAGE CXX)
