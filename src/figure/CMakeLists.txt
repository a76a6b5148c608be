file(GLOB sources CONFIGURE_DEPENDS *.cpp)
target_sources(lanewise PRIVATE ${sources})
lanewise_embed_bytes(lanewise ${DEJAVU_SANS})
