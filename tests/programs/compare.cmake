add_gfx_programs(slowed compare/slowed.c planted/work.c)
