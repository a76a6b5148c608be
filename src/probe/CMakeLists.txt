file(GLOB sources CONFIGURE_DEPENDS *.cpp)
target_sources(lanewise PRIVATE ${sources})
lanewise_embed(lanewise probe.cl typed_probe.cl)
