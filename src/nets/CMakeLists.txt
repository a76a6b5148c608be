file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
target_sources(lanewise PRIVATE ${sources})
lanewise_embed(lanewise nets.cl)
